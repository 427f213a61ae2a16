-- The clock's revision when a tenant was last removed.
ALTER TABLE clock ADD COLUMN last_removal BIGINT NOT NULL DEFAULT 0;

-- JSON.
ALTER TABLE tenants ADD COLUMN webhook TEXT;

CREATE INDEX keys_by_id ON api_keys (id);

-- Of a question: equal for the same call with the same objections.
ALTER TABLE records ADD COLUMN likeness TEXT;
-- Of a question in the inbox: equal when one caller sends it again.
ALTER TABLE records ADD COLUMN occasion TEXT;
-- Of a question: the outcome that a person chose, until a record of its own stands for that.
ALTER TABLE records ADD COLUMN uncollected TEXT;
-- Of that record: the question.
ALTER TABLE records ADD COLUMN question_id TEXT;
-- Of a laptop's record: its id in the laptop's own store.
ALTER TABLE records ADD COLUMN reported_id TEXT;

CREATE UNIQUE INDEX open_questions ON records (tenant, occasion) WHERE status = 'pending';
CREATE UNIQUE INDEX reported_records ON records (tenant, key_id, reported_id)
    WHERE reported_id IS NOT NULL;
CREATE INDEX questions ON records (tenant, id, outcome, call_digest, likeness, door, status, answered_at)
    WHERE outcome = 'asked';

-- What a search reads: the call, its code and its reason, in lower case.
CREATE TABLE call_words (
    of_tenant TEXT NOT NULL,
    of_record TEXT COLLATE "C" NOT NULL,
    words TEXT NOT NULL,
    PRIMARY KEY (of_tenant, of_record),
    FOREIGN KEY (of_tenant, of_record) REFERENCES records ON DELETE CASCADE ON UPDATE CASCADE
);

-- The questions of which a tenant's webhook has yet to hear.
CREATE TABLE announcements (
    of_tenant TEXT NOT NULL,
    of_record TEXT COLLATE "C" NOT NULL,
    due_at BIGINT NOT NULL,
    attempts BIGINT NOT NULL,
    PRIMARY KEY (of_tenant, of_record),
    FOREIGN KEY (of_tenant, of_record) REFERENCES records ON DELETE CASCADE ON UPDATE CASCADE
);

-- On a laptop: the service to whose log a record belongs. The edition rises when the record changes.
CREATE TABLE outbox (
    of_tenant TEXT NOT NULL,
    of_record TEXT COLLATE "C" NOT NULL,
    service TEXT NOT NULL,
    service_tenant TEXT,
    edition BIGINT NOT NULL,
    is_due BIGINT NOT NULL,
    PRIMARY KEY (of_tenant, of_record),
    FOREIGN KEY (of_tenant, of_record) REFERENCES records ON DELETE CASCADE ON UPDATE CASCADE
);
CREATE INDEX due_records ON outbox (service, of_record) WHERE is_due = 1;
