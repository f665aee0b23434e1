-- Copies run 1 as run $run, with a teacher, prompts and replies of its own. Their ids are the originals' plus $base.
-- Five runs in a row are one model's seeds. Results move on by four questions a run, which keeps their keys.

INSERT INTO settings (json) VALUES (json_object('teacher of', $run));
INSERT OR IGNORE INTO settings (json) VALUES (json_object('series', $model));
INSERT INTO runs (id, status, finished_at, spec, provenance, teacher_id, series_id)
SELECT $run, status, finished_at,
       json_set(spec, '$.model.id', 'model-$model', '$.seed', ($run - 1) % 5),
       json_set(provenance, '$.model.id', 'model-$model', '$.teacher.id', 'model-$model'),
       (SELECT id FROM settings WHERE json = json_object('teacher of', $run)),
       CASE $model WHEN 0 THEN series_id ELSE (SELECT id FROM settings WHERE json = json_object('series', $model)) END
FROM runs WHERE id = 1;

INSERT INTO segments (id, hash, text)
SELECT id + $base, randomblob(16), replace(text, '$marker', '$word') FROM segments WHERE id IN explanations;
INSERT INTO prompts (id, hash, segment_ids)
SELECT id + $base, randomblob(16), replace(pattern, '@', $block) FROM patterns;
INSERT INTO generations (id, run_id, prompt_id, text, $generation_columns)
SELECT id + $base, $run, prompt_id + $base, replace(text, '$marker', '$word'), $generation_columns
FROM generations WHERE id < $base / $block;
INSERT INTO teacher_tries
SELECT (SELECT teacher_id FROM runs WHERE id = $run), question_id, attempt, generation_id + $base, verdict,
       shown_answer, span_start, span_end, explanation_start, explanation_end
FROM teacher_tries WHERE teacher_id = (SELECT teacher_id FROM runs WHERE id = 1);

INSERT INTO run_benchmarks SELECT $run, benchmark, bank_id, chance, long_scored_stems, long_pool_stems FROM run_benchmarks WHERE run_id = 1;
INSERT INTO run_questions SELECT $run, benchmark, question_id FROM run_questions WHERE run_id = 1;
INSERT INTO run_lessons SELECT $run, question_id FROM run_lessons WHERE run_id = 1;
INSERT INTO results (run_id, benchmark, question_id, strategy, $result_columns)
SELECT $run, benchmark, $question, strategy, $result_columns FROM results WHERE run_id = 1;
INSERT INTO votes SELECT $run, benchmark, $question, strategy, vote, option_order, prompt_id + $base FROM votes WHERE run_id = 1;
INSERT INTO attempts
SELECT $run, benchmark, $question, strategy, vote, attempt, generation_id + $base, shown_answer, span_start, span_end
FROM attempts WHERE run_id = 1;

INSERT INTO probes (run_id, kind, status, beginning_percent, embedder, finished_at)
SELECT $run, kind, status, beginning_percent, embedder, finished_at FROM probes WHERE run_id = 1;
INSERT INTO probe_results SELECT $run, kind, benchmark, $question, variant, failure, finding, first_attempt FROM probe_results WHERE run_id = 1;
INSERT INTO probe_replies
SELECT $run, kind, benchmark, $question, variant, attempt, prompt_id + $base, prompt_tokens, completion_tokens, cost, reply, continuation
FROM probe_replies WHERE run_id = 1;
