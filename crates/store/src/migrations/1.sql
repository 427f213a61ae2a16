-- Runs on SQLite and on PostgreSQL. Times are milliseconds since 1970.

-- One row. Raising it orders the changes to tenants, so that a replica can ask what is new.
CREATE TABLE clock (revision BIGINT NOT NULL);
INSERT INTO clock VALUES (0);

CREATE TABLE tenants (
    id TEXT PRIMARY KEY,
    revision BIGINT NOT NULL,
    settings TEXT NOT NULL,
    component_digest TEXT,
    component BYTEA
);
CREATE INDEX tenants_by_revision ON tenants (revision);

CREATE TABLE api_keys (
    hash TEXT PRIMARY KEY,
    id TEXT NOT NULL,
    tenant TEXT NOT NULL,
    role TEXT NOT NULL,
    name TEXT NOT NULL,
    created_at BIGINT NOT NULL,
    revoked_at BIGINT
);

CREATE TABLE policies (
    tenant TEXT NOT NULL,
    version BIGINT NOT NULL,
    created_at BIGINT NOT NULL,
    author TEXT NOT NULL,
    flags_digest TEXT NOT NULL,
    sources TEXT NOT NULL,
    PRIMARY KEY (tenant, version)
);

-- A decision and, if it has a status, its approval. The long columns come last, so that a search
-- of the others does not read them.
CREATE TABLE records (
    tenant TEXT NOT NULL,
    id TEXT COLLATE "C" NOT NULL,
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
CREATE INDEX pending_records ON records (tenant, expires_at) WHERE status = 'pending';
