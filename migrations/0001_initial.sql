-- Only syntax that SQLite 3.31 knows, so that users' own tools can open the file.
-- Times are seconds since 1970, UTC. Positions count from 0. Spans are UTF-8 byte offsets.

-- One version of a benchmark. The newest row of a name is its current version; none is ever changed.
CREATE TABLE banks (
    id INTEGER PRIMARY KEY,
    name TEXT NOT NULL,
    family TEXT NOT NULL,
    data_hash TEXT NOT NULL,
    credit TEXT,
    scored_count INTEGER NOT NULL,
    pool_count INTEGER NOT NULL,
    created_at INTEGER NOT NULL DEFAULT (strftime('%s', 'now'))
);
CREATE INDEX banks_by_name ON banks (name, id);

CREATE TABLE questions (
    id INTEGER PRIMARY KEY,
    bank_id INTEGER NOT NULL REFERENCES banks,
    part TEXT NOT NULL CHECK (part IN ('scored', 'pool')),
    row INTEGER NOT NULL,
    source_id TEXT,
    topic TEXT,
    thinking_order TEXT CHECK (thinking_order IN ('lower', 'higher')),
    difficulty TEXT,
    human_percent REAL,
    gold TEXT NOT NULL,
    options TEXT NOT NULL, -- JSON array
    tags TEXT NOT NULL, -- JSON object
    stem TEXT NOT NULL,
    context TEXT,
    explanation TEXT,
    UNIQUE (bank_id, part, row)
);

-- JSON that many rows share: a model's identity, an embedder's, a teacher's, how a reply was decoded, and so on.
CREATE TABLE settings (
    id INTEGER PRIMARY KEY,
    json TEXT NOT NULL UNIQUE
);

CREATE TABLE registered_models (
    name TEXT PRIMARY KEY,
    spec TEXT NOT NULL -- JSON
);

CREATE TABLE embeddings (
    embedder_id INTEGER NOT NULL REFERENCES settings,
    question_id INTEGER NOT NULL REFERENCES questions,
    truncated INTEGER NOT NULL,
    vector BLOB NOT NULL, -- little-endian f32, unit length
    PRIMARY KEY (embedder_id, question_id)
);

-- Prompts mostly repeat each other's examples, so each piece of text is stored once.
CREATE TABLE segments (
    id INTEGER PRIMARY KEY,
    hash BLOB NOT NULL UNIQUE,
    text TEXT NOT NULL
);

CREATE TABLE prompts (
    id INTEGER PRIMARY KEY,
    hash BLOB NOT NULL UNIQUE,
    segment_ids TEXT NOT NULL -- JSON array
);

-- Shared by all runs that make the same request.
CREATE TABLE generations (
    id INTEGER PRIMARY KEY,
    run_id INTEGER NOT NULL, -- the run that paid for it
    model_id INTEGER NOT NULL REFERENCES settings,
    prompt_id INTEGER NOT NULL REFERENCES prompts,
    decoding_id INTEGER NOT NULL REFERENCES settings, -- all but the seed
    seed INTEGER NOT NULL,
    finish_reason TEXT NOT NULL,
    prompt_tokens INTEGER,
    completion_tokens INTEGER,
    cost REAL,
    sent_id INTEGER REFERENCES settings, -- an endpoint's request without the prompt, and with null for the seed
    created_at INTEGER NOT NULL DEFAULT (strftime('%s', 'now')),
    text TEXT NOT NULL,
    thinking TEXT
);
CREATE INDEX generations_by_request ON generations (prompt_id, seed);
CREATE INDEX generations_by_run ON generations (run_id, prompt_tokens, completion_tokens, cost);

-- Shared by all runs that have the same teacher.
CREATE TABLE teacher_tries (
    teacher_id INTEGER NOT NULL REFERENCES settings,
    question_id INTEGER NOT NULL REFERENCES questions,
    attempt INTEGER NOT NULL,
    generation_id INTEGER NOT NULL REFERENCES generations,
    verdict TEXT NOT NULL,
    shown_answer TEXT,
    span_start INTEGER,
    span_end INTEGER,
    explanation_start INTEGER,
    explanation_end INTEGER,
    PRIMARY KEY (teacher_id, question_id, attempt)
) WITHOUT ROWID;

CREATE TABLE runs (
    id INTEGER PRIMARY KEY AUTOINCREMENT, -- a link never comes to mean another run
    status TEXT NOT NULL,
    note TEXT,
    progress TEXT, -- JSON
    cut_offs_accepted INTEGER NOT NULL DEFAULT 0,
    series_id INTEGER REFERENCES settings, -- shared by runs that differ only in their seed
    teacher_id INTEGER REFERENCES settings,
    created_at INTEGER NOT NULL DEFAULT (strftime('%s', 'now')),
    finished_at INTEGER,
    provenance TEXT NOT NULL, -- JSON
    spec TEXT NOT NULL -- JSON
);
CREATE INDEX runs_by_status ON runs (status, id);
CREATE INDEX runs_by_series ON runs (series_id);

-- `benchmark` and `strategy` below are positions in the lists of the run's spec.
CREATE TABLE run_benchmarks (
    run_id INTEGER NOT NULL REFERENCES runs ON DELETE CASCADE,
    benchmark INTEGER NOT NULL,
    bank_id INTEGER NOT NULL REFERENCES banks,
    chance REAL NOT NULL, -- the accuracy expected of guessing, on the run's questions
    long_scored_stems INTEGER,
    long_pool_stems INTEGER,
    PRIMARY KEY (run_id, benchmark)
) WITHOUT ROWID;

CREATE TABLE run_questions (
    run_id INTEGER NOT NULL,
    benchmark INTEGER NOT NULL,
    question_id INTEGER NOT NULL REFERENCES questions,
    PRIMARY KEY (run_id, benchmark, question_id),
    FOREIGN KEY (run_id, benchmark) REFERENCES run_benchmarks ON DELETE CASCADE
) WITHOUT ROWID;

-- The pool questions whose teacher tries a run drew on.
CREATE TABLE run_lessons (
    run_id INTEGER NOT NULL REFERENCES runs ON DELETE CASCADE,
    question_id INTEGER NOT NULL REFERENCES questions,
    PRIMARY KEY (run_id, question_id)
) WITHOUT ROWID;

-- One question under one strategy. `outcome` is null until it is finished.
CREATE TABLE results (
    run_id INTEGER NOT NULL,
    benchmark INTEGER NOT NULL,
    question_id INTEGER NOT NULL,
    strategy INTEGER NOT NULL,
    outcome TEXT,
    answer TEXT,
    tie INTEGER NOT NULL DEFAULT 0,
    split INTEGER NOT NULL DEFAULT 0,
    replies INTEGER NOT NULL DEFAULT 0,
    unreadable_replies INTEGER NOT NULL DEFAULT 0,
    cut_off_replies INTEGER NOT NULL DEFAULT 0,
    blocked_replies INTEGER NOT NULL DEFAULT 0,
    first_tries INTEGER NOT NULL DEFAULT 0,
    unreadable_first_tries INTEGER NOT NULL DEFAULT 0,
    cut_off_first_tries INTEGER NOT NULL DEFAULT 0,
    blocked_first_tries INTEGER NOT NULL DEFAULT 0,
    prompt_tokens INTEGER NOT NULL DEFAULT 0,
    completion_tokens INTEGER NOT NULL DEFAULT 0,
    replaced_examples INTEGER NOT NULL DEFAULT 0,
    missing_examples INTEGER NOT NULL DEFAULT 0,
    dropped_examples INTEGER NOT NULL DEFAULT 0,
    examples TEXT NOT NULL DEFAULT '[]', -- JSON array of {question_id, row, similarity}, in prompt order
    loglik_prompt_id INTEGER REFERENCES prompts,
    loglikelihoods TEXT, -- JSON array
    PRIMARY KEY (run_id, benchmark, question_id, strategy),
    FOREIGN KEY (run_id, benchmark, question_id) REFERENCES run_questions ON DELETE CASCADE
) WITHOUT ROWID;

CREATE TABLE votes (
    run_id INTEGER NOT NULL,
    benchmark INTEGER NOT NULL,
    question_id INTEGER NOT NULL,
    strategy INTEGER NOT NULL,
    vote INTEGER NOT NULL,
    option_order TEXT NOT NULL, -- JSON array of the original letters, as shown
    prompt_id INTEGER NOT NULL REFERENCES prompts,
    PRIMARY KEY (run_id, benchmark, question_id, strategy, vote),
    FOREIGN KEY (run_id, benchmark, question_id, strategy) REFERENCES results ON DELETE CASCADE
) WITHOUT ROWID;

CREATE TABLE attempts (
    run_id INTEGER NOT NULL,
    benchmark INTEGER NOT NULL,
    question_id INTEGER NOT NULL,
    strategy INTEGER NOT NULL,
    vote INTEGER NOT NULL,
    attempt INTEGER NOT NULL,
    generation_id INTEGER NOT NULL REFERENCES generations,
    shown_answer TEXT, -- the letter that was read, before the vote's order is undone
    span_start INTEGER,
    span_end INTEGER,
    PRIMARY KEY (run_id, benchmark, question_id, strategy, vote, attempt),
    FOREIGN KEY (run_id, benchmark, question_id, strategy, vote) REFERENCES votes ON DELETE CASCADE
) WITHOUT ROWID;

CREATE VIEW prompt_texts AS
SELECT prompts.id, (
    SELECT group_concat(text, '') FROM (
        SELECT segments.text FROM json_each(prompts.segment_ids) AS piece
        JOIN segments ON segments.id = piece.value ORDER BY piece.key
    )
) AS text
FROM prompts;

CREATE VIEW generation_details AS
SELECT
    id AS generation_id, run_id AS paid_by, model_id, prompt_id, seed,
    (SELECT json FROM settings WHERE id = decoding_id) AS decoding,
    (SELECT json FROM settings WHERE id = sent_id) AS sent,
    finish_reason, prompt_tokens, completion_tokens, cost, text, thinking
FROM generations;

CREATE VIEW run_teacher_tries AS
SELECT runs.id AS run_id, teacher_tries.*, generation_details.paid_by, prompt_id, prompt_tokens, completion_tokens
FROM runs
JOIN run_lessons ON run_lessons.run_id = runs.id
CROSS JOIN teacher_tries USING (teacher_id, question_id)
JOIN generation_details USING (generation_id);

CREATE VIEW result_details AS
SELECT
    results.run_id,
    json_extract(runs.spec, '$.benchmarks[' || results.benchmark || ']') AS benchmark,
    questions.row,
    json_extract(runs.spec, '$.strategies[' || results.strategy || '].name') AS strategy,
    questions.topic, questions.gold, results.answer, results.outcome = 'right' AS correct,
    results.outcome, results.tie, results.split, results.prompt_tokens, results.completion_tokens
FROM results
JOIN runs ON runs.id = results.run_id
JOIN questions ON questions.id = results.question_id
WHERE results.outcome IS NOT NULL;

CREATE VIEW attempt_details AS
SELECT
    attempts.run_id,
    json_extract(runs.spec, '$.benchmarks[' || attempts.benchmark || ']') AS benchmark,
    questions.row,
    json_extract(runs.spec, '$.strategies[' || attempts.strategy || '].name') AS strategy,
    attempts.vote, attempts.attempt, votes.option_order, attempts.shown_answer,
    json_extract(votes.option_order, '$[' || (unicode(attempts.shown_answer) - unicode('A')) || ']') AS answer,
    (SELECT text FROM prompt_texts WHERE prompt_texts.id = generations.prompt_id) AS prompt,
    generations.text, generations.thinking, generations.finish_reason, generations.seed,
    generations.prompt_tokens, generations.completion_tokens,
    nullif(generations.run_id, attempts.run_id) AS reused_from
FROM attempts
JOIN votes USING (run_id, benchmark, question_id, strategy, vote)
JOIN runs ON runs.id = attempts.run_id
JOIN questions ON questions.id = attempts.question_id
JOIN generations ON generations.id = attempts.generation_id;
