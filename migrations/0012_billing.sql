-- What a run or one of its probes was billed, including the requests that left no stored reply.
CREATE TABLE billing (
    run_id INTEGER NOT NULL REFERENCES runs ON DELETE CASCADE,
    task TEXT NOT NULL, -- 'run', or a probe's kind
    cost REAL, -- of all requests that have ended; replies stored since the last update are not yet in it
    pending_cost REAL NOT NULL, -- the maximum of the open requests, which a crash leaves to be added to `cost`
    unstored_prompt_tokens INTEGER NOT NULL, -- reported by the endpoint, and in no stored reply
    unstored_completion_tokens INTEGER NOT NULL,
    PRIMARY KEY (run_id, task)
) WITHOUT ROWID;
