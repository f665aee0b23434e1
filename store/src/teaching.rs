//! A teacher's tries at explaining pool questions.

use medladder_core::generation::{Decoding, Generation};
use medladder_core::run::RunId;
use medladder_core::teaching::{Assessment, TEACHER_TRIES, Verdict};
use medladder_core::view::{TeacherTry, TeachingReport};
use sqlx::Row;

use crate::columns::{Bindings, Columns};
use crate::generations::{generation, save_generation, save_prompt};
use crate::{Result, SettingsId, Source, Store};

/// All that one teacher has said about one pool question.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Lesson {
    pub tries: Vec<TeacherTry>,
    /// From the accepted try.
    pub explanation: Option<String>,
}

impl Lesson {
    /// The number of the next attempt, unless none is owed. A refusal or an outage does not use one up.
    pub fn get_next_attempt(&self) -> Option<u8> {
        let is_judged = |attempt: &&TeacherTry| {
            attempt.verdict != Verdict::Blocked && !attempt.generation.is_outage()
        };
        let judged_count = self.tries.iter().filter(is_judged).count();
        (self.explanation.is_none() && judged_count < usize::from(TEACHER_TRIES))
            .then_some(judged_count as u8)
    }
}

impl Store {
    pub async fn lesson(&self, teacher: SettingsId, question_id: i64) -> Result<Lesson> {
        let rows = sqlx::query(
            "SELECT * FROM teacher_tries JOIN generation_details USING (generation_id)
             WHERE teacher_id = ? AND question_id = ? ORDER BY attempt",
        );
        let mut lesson = Lesson::default();
        for row in rows
            .bind(teacher)
            .bind(question_id)
            .fetch_all(&self.reader)
            .await?
        {
            let generation = generation(&row)?;
            let span = row.span("explanation_start", "explanation_end")?;
            lesson.explanation = span
                .and_then(|span| generation.text.get(span))
                .map(str::to_owned);
            lesson.tries.push(TeacherTry {
                prompt_id: row.try_get("prompt_id")?,
                generation,
                reading: row.reading()?,
                verdict: row.parsed("verdict")?,
            });
        }
        Ok(lesson)
    }

    /// `index` counts all of the lesson's attempts. Stores nothing if that attempt is there already, or if
    /// a reused reply has been deleted meanwhile.
    pub async fn save_teacher_try(
        &self,
        (teacher, question_id, index): (SettingsId, i64, u32),
        source: Source,
        prompt: &[&str],
        decoding: &Decoding,
        generation: &Generation,
        assessment: &Assessment,
    ) -> Result<()> {
        let mut transaction = self.write().await?;
        let generation_id = match source {
            Source::New(receipt) => {
                let prompt = save_prompt(&mut transaction, prompt).await?;
                save_generation(&mut transaction, receipt, prompt, decoding, generation).await?
            }
            Source::Stored { generation_id, .. } => generation_id,
        };
        sqlx::query(
            "INSERT INTO teacher_tries (teacher_id, question_id, attempt, generation_id, verdict, shown_answer, span_start, span_end,
                                        explanation_start, explanation_end)
             SELECT ?1, ?2, ?3, ?4, ?5, ?6, ?7, ?8, ?9, ?10 FROM generations WHERE id = ?4 AND seed = ?11 ON CONFLICT DO NOTHING",
        )
        .bind(teacher)
        .bind(question_id)
        .bind(index)
        .bind(generation_id)
        .bind(assessment.verdict.to_string())
        .bind_reading(assessment.reading.as_ref())
        .bind_span(assessment.explanation.as_ref())
        .bind(decoding.seed)
        .execute(&mut *transaction)
        .await?;
        Ok(transaction.commit().await?)
    }

    /// Records that a run drew on the teacher's lesson for this pool question.
    pub async fn use_lesson(&self, run: RunId, question_id: i64) -> Result<()> {
        let insert =
            sqlx::query("INSERT OR IGNORE INTO run_lessons (run_id, question_id) VALUES (?, ?)");
        insert
            .bind(run)
            .bind(question_id)
            .execute(&self.writer)
            .await?;
        Ok(())
    }

    pub async fn teaching_report(&self, run: RunId) -> Result<Option<TeachingReport>> {
        let query = sqlx::query("SELECT * FROM teaching_tallies WHERE run_id = ?");
        let Some(row) = query.bind(run).fetch_optional(&self.reader).await? else {
            return Ok(None);
        };
        Ok(Some(TeachingReport {
            examples: row.try_get("examples")?,
            right_first_try: row.try_get("right_first_try")?,
            accepted: row.try_get("accepted")?,
            tries: row.try_get("tries")?,
            prompt_tokens: row.try_get("prompt_tokens")?,
            completion_tokens: row.try_get("completion_tokens")?,
        }))
    }
}
