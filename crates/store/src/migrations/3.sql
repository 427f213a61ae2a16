ALTER TABLE api_keys ADD COLUMN expires_at BIGINT;
-- When a request last came with the key.
ALTER TABLE api_keys ADD COLUMN seen_at BIGINT;

-- The root of the project in which the call was made.
ALTER TABLE records ADD COLUMN project TEXT;
-- What the user had asked for, in lower case.
ALTER TABLE call_words ADD COLUMN task TEXT;
