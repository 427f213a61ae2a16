//! What SQL does, whichever database runs it.

use toolgate_shell::{Query, is_one_statement, looks_like_sql, sense_of_sql};

fn assert_each(sense: Query, texts: &[&str]) {
    let wrong: Vec<_> = texts.iter().filter(|text| sense_of_sql(text) != sense).collect();
    assert!(wrong.is_empty(), "these are not {sense:?}: {wrong:#?}");
}

#[test]
fn ordinary_reads_are_one_statement_that_reads() {
    let reads = [
        "SELECT count(*) FROM t;",
        "-- what's new\r\nSELECT a /* not; b */ FROM t -- delete later",
        "(SELECT 1) UNION (SELECT 2)",
        "WITH a AS (SELECT 1) SELECT * FROM a",
        "SELECT \"update\", `a`, [b c] FROM t WHERE a = 'it''s; drop' AND b = $1 AND c = ''",
        r"SELECT a FROM t WHERE a LIKE 'x\_%' AND b = ANY(ARRAY['a', 'b'])",
        "SELECT data #>> '{a}', 1e5, 0xff, 名称 FROM t WHERE a = '删除'",
        "SELECT rank() OVER (PARTITION BY (a) ORDER BY b) FROM t",
        "SHOW CREATE TABLE t",
        "EXPLAIN (ANALYZE) SELECT 1",
        "PRAGMA table_info(t)",
    ];
    assert_each(Query::Reads, &reads);
    assert!(reads.iter().all(|text| is_one_statement(text)));
}

#[test]
fn a_change_is_found_behind_a_reading_word() {
    assert_each(
        Query::Changes,
        &[
            "/* select */ SHUTDOWN",
            "-- select\nREINDEX TABLE t",
            "# select\nFLUSH TABLES",
            "SELECT 1 EXEC xp_cmdshell 'dir'",
            "SELECT 1 KILL 52",
            "SELECT 1into t",
            "SELECT $$a$$into t",
            "SELECT 1 /*! INTO OUTFILE 'a' */",
            "SELECT NEXT VALUE FOR s",
            "SELECT s.nextval FROM dual",
            "EXPLAIN ANALYZE EXECUTE p",
            "PRAGMA user_version = 5 -- (",
            "PRAGMA user_version = (5)",
        ],
    );
}

#[test]
fn a_function_is_known_only_by_its_whole_name() {
    let calls = ["f", "f -- count\n", "f # count\n", "f/**/", "a.count", "f$count", "\"f\"", "[f]"];
    for call in calls.into_iter().chain(["`f`", "😀count"]) {
        assert_eq!(sense_of_sql(&format!("SELECT {call}(1)")), Query::Changes, "{call}");
    }
}

#[test]
fn no_database_hides_a_second_statement_in_a_quotation_or_a_comment() {
    let texts = [
        r"SELECT 'a\''; DROP TABLE t; -- '",
        r"SELECT 'a\'; DROP TABLE t; -- '",
        r#"SELECT "a\""; DROP TABLE t; -- ""#,
        "SELECT $$'$$; DROP TABLE t; -- '",
        "SELECT 1 AS `'`; DROP TABLE t; -- '",
        "SELECT 1 AS [']; DROP TABLE t; -- '",
        "SELECT 1 AS [a]]']; DROP TABLE t; -- '",
        "SELECT :count('); DROP TABLE t; -- ')",
        "SELECT q'{'}'; DROP TABLE t; -- '",
        "SELECT '''a'b'''; DROP TABLE t; -- '",
        "SELECT 1 # '\n; DROP TABLE t; -- '",
        "SELECT 1 // '\n; DROP TABLE t; -- '",
        "SELECT 1 --1; DROP TABLE t",
        "SELECT 1 -- a\r; DROP TABLE t",
        "SELECT 1 /* /* */ ' */; DROP TABLE t; -- '",
        "SELECT 1 /* /*/ ' */ */; DROP TABLE t; -- '",
        "SELECT 1 /* /* */; DROP TABLE t; -- */",
    ];
    assert_each(Query::Destroys, &texts);
    assert!(!texts.iter().any(|text| is_one_statement(text)));
}

#[test]
fn a_string_counts_as_code_only_where_it_may_be_run() {
    assert_each(Query::Destroys, &["DO $$ BEGIN EXECUTE 'DROP TABLE t'; END $$"]);
    assert_each(Query::Changes, &["INSERT INTO t VALUES ('drop')"]);
}

#[test]
fn secrets_are_found_under_any_quoting() {
    let texts = ["SELECT \"password\" FROM u", "SELECT * FROM `api_tokens`", "TABLE api_tokens"];
    assert_each(Query::ShowsSecrets, &texts);
}

#[test]
fn a_search_is_not_taken_for_sql() {
    for text in ["how to delete from a list", "update node", "drop shipping", "with love"] {
        assert!(!looks_like_sql(text), "{text}");
    }
    for text in ["SELECT\n1", "/* a */ delete\tfrom t", "BEGIN; DROP TABLE t", "with a as (x) y"] {
        assert!(looks_like_sql(text), "{text}");
    }
}
