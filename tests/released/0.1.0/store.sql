BEGIN TRANSACTION;
CREATE TABLE api_keys (
    hash TEXT PRIMARY KEY,
    id TEXT NOT NULL,
    tenant TEXT NOT NULL,
    role TEXT NOT NULL,
    name TEXT NOT NULL,
    created_at BIGINT NOT NULL,
    revoked_at BIGINT
);
INSERT INTO "api_keys" VALUES('7e3dbba129176e4c8d2ac647a5c903bd0034b338a43566e594f61a873d8bd1d7','06d654b5d5635335','default','operator','TOOLGATE_API_KEY',1798215833851,NULL);
INSERT INTO "api_keys" VALUES('d629208229da22ff836e484ba37fc1a85451bcc466feca8c95ff3d090703c559','9d48cec521d67e00','team','admin','admin',1798215833869,NULL);
CREATE TABLE clock (revision BIGINT NOT NULL);
INSERT INTO "clock" VALUES(1);
CREATE TABLE policies (
    tenant TEXT NOT NULL,
    version BIGINT NOT NULL,
    created_at BIGINT NOT NULL,
    author TEXT NOT NULL,
    flags_digest TEXT NOT NULL,
    sources TEXT NOT NULL,
    PRIMARY KEY (tenant, version)
);
INSERT INTO "policies" VALUES('team',1,1798215833872,'admin (9d48cec521d67e00)','e3b0c44298fc1c14','[{"kind":"policy","name":"policy.toml","text":"version = 1\nextends = \"coding\"\ndelegation_mode = true\nmax_auto_risk = \"medium\"\ndeny_when_uncertain = true\nnever_auto = [\"deploy\"]\ndisabled_tools = [\"drop_*\"]\nauto_approve_hints = [\"local git\"]\n\n[loop_guard]\nmax_identical_calls = 4\nmax_consecutive_failures = 6\n\n[judge]\nreversible_with_note = true\nunknown_commands = false\ncontext_tokens = 8192\n\n[shell]\ntrust_project_code = true\n\n[manifest]\ntrust_server_annotations = false\nwrite_protocol = false\n\n[scope]\nroot = \"/srv/app\"\npaths = [\"src/\", \"docs/*.md\"]\nbranches = [\"feat/*\"]\nremotes = [\"origin\"]\nsecrets = [\"*.token\"]\nnot_secrets = [\"sample.token\"]\nprotected = [\"src/generated\"]\n\n[tools]\nlook = { effect = \"read\", paths = \"file\" }\ndeploy = { effect = \"write\", remote_impact = true }\nquery = { effect = \"write\", description = \"Runs SQL.\" }\n\n[[note]]\ntext = \"Commit only when the tests pass.\"\nabout = [\"commit\"]\n\n[[rule]]\naction = \"deny\"\ntools = \"query\"\nparams = { table = \"prod_*\" }\nreason = \"Production data is off limits.\"\n\n[[rule]]\naction = \"ask\"\nurls = [\"https://*.example.com/*\"]\nreason = \"A person checks these.\"\n\n[[rule]]\naction = \"allow\"\ncommands = [\"npm ci\"]\nrisk = \"medium\"\nreason = \"The lock file pins every package.\"\nmatch = [\"npm ci\"]\nnot_match = [\"npm ci && rm -rf src\"]\n"}]');
CREATE TABLE records (
    tenant TEXT NOT NULL,
    id TEXT NOT NULL,
    at BIGINT NOT NULL,
    door TEXT NOT NULL,
    key_id TEXT,
    tighten_only BIGINT NOT NULL,
    tool TEXT NOT NULL,
    summary TEXT NOT NULL,
    outcome TEXT NOT NULL,
    code TEXT NOT NULL,
    call_digest TEXT NOT NULL,
    policy_version BIGINT,
    policy_digest TEXT NOT NULL,
    masked BIGINT NOT NULL,
    status TEXT,
    expires_at BIGINT,
    answered_at BIGINT,
    answered_by TEXT,
    comment TEXT,
    decision TEXT NOT NULL,
    model_reply TEXT,
    request TEXT NOT NULL,
    PRIMARY KEY (tenant, id)
);
INSERT INTO "records" VALUES('team','066377c0022868373e64a434fba50f3b',1798215833888,'http','9d48cec521d67e00',0,'look','{"file":"src/a.rs"}','approved','no_approval_needed','bea35aa375baa3fb3beffd5c94f7cd49235bbdea1350e519ec727f711f1e4b9c',1,'f89ba2f85e5a8ecf',0,NULL,NULL,NULL,NULL,NULL,'{"schema_version":"tinadec.approval_decision.v1","request_id":null,"decision":"approve","needs_human":false,"decided_by":"rule","code":"no_approval_needed","reason":"The call is local, changes nothing and needs no approval.","risk":"low","trace":[{"check":"request","outcome":"pass"},{"check":"availability","outcome":"pass"},{"check":"hard_deny","outcome":"pass"},{"check":"loop_guard","outcome":"pass"},{"check":"never_auto","outcome":"pass"},{"check":"scope","outcome":"pass"},{"check":"no_approval_needed","outcome":"approve"}],"decision_id":"b1090b07b4208d9e9f25db22d5804af9","call_digest":"bea35aa375baa3fb3beffd5c94f7cd49235bbdea1350e519ec727f711f1e4b9c"}',NULL,'{"tool_call": {"tool_id": "look", "params": {"file": "src/a.rs"}}}');
INSERT INTO "records" VALUES('team','066377c002334a4909955a6c21198dc3',1798215833891,'http','9d48cec521d67e00',0,'query','{"table":"prod_users"}','denied','hard_deny','15b833527235e5b9d1e59a9f26ec6322eb2fa5b38b53fc7f348af20b473098d1',1,'f89ba2f85e5a8ecf',0,NULL,NULL,NULL,NULL,NULL,'{"schema_version":"tinadec.approval_decision.v1","request_id":null,"decision":"deny","needs_human":false,"decided_by":"rule","code":"hard_deny","reason":"The policy denies `query`: Production data is off limits.","risk":"medium","trace":[{"check":"request","outcome":"pass"},{"check":"availability","outcome":"pass"},{"check":"hard_deny","outcome":"deny"}],"decision_id":"a49a6022b8cad24af137971e896751d7","call_digest":"15b833527235e5b9d1e59a9f26ec6322eb2fa5b38b53fc7f348af20b473098d1"}',NULL,'{"tool_call": {"tool_id": "query", "params": {"table": "prod_users"}}}');
INSERT INTO "records" VALUES('team','066377c0023e4882f04c2f0d251982bc',1798215833894,'http','9d48cec521d67e00',0,'deploy','{}','asked','never_auto','3ecfdf7de377091533b2693971e21a340e08fa2f16a8a3da0a9d0f68e3d0970d',1,'f89ba2f85e5a8ecf',0,'denied',1798216733894,1798215833899,'admin (9d48cec521d67e00)','Not today.','{"schema_version":"tinadec.approval_decision.v1","request_id":null,"decision":"deny","needs_human":true,"decided_by":"rule","code":"never_auto","reason":"`deploy` always needs a person: `never_auto` has `deploy`.","risk":"medium","trace":[{"check":"request","outcome":"pass"},{"check":"availability","outcome":"pass"},{"check":"hard_deny","outcome":"pass"},{"check":"loop_guard","outcome":"pass"},{"check":"never_auto","outcome":"person"}],"decision_id":"afaa2778da92ccb61f267f44e5530288","call_digest":"3ecfdf7de377091533b2693971e21a340e08fa2f16a8a3da0a9d0f68e3d0970d"}',NULL,'{"tool_call": {"tool_id": "deploy", "params": {}}}');
CREATE TABLE tenants (
    id TEXT PRIMARY KEY,
    revision BIGINT NOT NULL,
    settings TEXT NOT NULL,
    component_digest TEXT,
    component BLOB
);
INSERT INTO "tenants" VALUES('default',0,'{}',NULL,NULL);
INSERT INTO "tenants" VALUES('team',1,'{"model":null,"limits":{"requests_per_second":100,"requests_in_flight":null,"request_bytes":null,"guest_memory_bytes":null,"guest_time_ms":null,"approval_seconds":null}}',NULL,NULL);
CREATE INDEX tenants_by_revision ON tenants (revision);
CREATE INDEX pending_records ON records (tenant, expires_at) WHERE status = 'pending';
COMMIT;
PRAGMA user_version = 1;
PRAGMA journal_mode = WAL;
