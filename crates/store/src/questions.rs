//! All of a tenant's questions in brief, from an index, for learning from their answers.

use std::collections::HashMap;

use anyhow::Result;

use crate::approvals::Answer;
use crate::filter::Filter;
use crate::sql::Row;
use crate::{Store, WATCH_SUFFIX};

/// Questions about one call, with the same objections and the same answer.
pub struct Alike {
    /// The id of the latest.
    pub id: String,
    pub count: usize,
    pub call_digest: String,
    pub answer: Option<Answer>,
    /// Whether a hook only recorded that it would have asked.
    pub is_watched: bool,
    /// What a search looks at. Left out where the answer was yes.
    pub words: Option<String>,
}

impl Store {
    /// The latest come first.
    pub async fn questions(&self, tenant: &str, filter: &Filter) -> Result<Vec<Alike>> {
        let columns = "likeness, door, status, answered_at, id, call_digest,
            CASE WHEN answered_at IS NULL OR status = 'denied' THEN
                (SELECT words FROM call_words WHERE of_tenant = $1 AND of_record = id) END";
        let mut select = filter.select(columns, tenant);
        select.push(&format!(
            " AND outcome = 'asked' AND likeness IS NOT NULL ORDER BY {} DESC",
            filter.id_column()
        ));
        let read = |row: &mut Row| {
            let (likeness, door): (String, String) = (row.take()?, row.take()?);
            let answer = Answer::stored_as(row.take()?, row.take()?);
            let (id, call_digest, words) = (row.take()?, row.take()?, row.take()?);
            let is_watched = door.ends_with(WATCH_SUFFIX);
            Ok((
                (likeness, door, answer),
                Alike { id, count: 0, call_digest, answer, is_watched, words },
            ))
        };
        let (mut groups, mut places) = (Vec::new(), HashMap::new());
        for (kind, first) in self.query(select, read).await? {
            let place = *places.entry(kind).or_insert_with(|| {
                groups.push(first);
                groups.len() - 1
            });
            groups[place].count += 1;
        }
        Ok(groups)
    }
}
