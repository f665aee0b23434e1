-- Counts and lists a bank's topics without reading its text.
CREATE INDEX questions_by_topic ON questions (bank_id, part, topic);
