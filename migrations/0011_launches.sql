-- Questions whose requests failed while the run went on with the others. A row is a scored question, or a pool
-- question that the teacher was asked to explain.
CREATE TABLE failed_questions (
    run_id INTEGER NOT NULL REFERENCES runs ON DELETE CASCADE,
    question_id INTEGER NOT NULL REFERENCES questions,
    record_as_blocked INTEGER NOT NULL DEFAULT 0, -- a user's decision, which applies if the request fails again
    PRIMARY KEY (run_id, question_id)
) WITHOUT ROWID;

-- The number of the first attempt since the result was last opened. Earlier attempts ended in a failure.
ALTER TABLE probe_results ADD COLUMN first_attempt INTEGER NOT NULL DEFAULT 0;

-- An endpoint without a declared revision is known to be one model only within one launch. No stored run has declared
-- one. Seeds that were launched together share a series, and were created within seconds of each other.
UPDATE runs SET provenance = json_set(provenance, '$.launch_id', 'run-' || coalesce((
    SELECT min(sibling.id) FROM runs AS sibling
    WHERE sibling.series_id = runs.series_id AND sibling.created_at BETWEEN runs.created_at - 10 AND runs.created_at
      AND (sibling.id = runs.id OR json_extract(sibling.spec, '$.seed') != json_extract(runs.spec, '$.seed'))
), id))
WHERE json_extract(provenance, '$.model.endpoint') IS NOT NULL OR json_extract(provenance, '$.teacher.endpoint') IS NOT NULL;
