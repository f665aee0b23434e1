//! Comments, and people's reviews of replies.

use medladder_core::access::PersonId;
use medladder_core::review::{
    Comment, NewComment, NewReview, QuestionPlace, ReplyPlace, ReplyReview,
};
use medladder_core::run::RunId;
use sqlx::Row;
use sqlx::sqlite::SqliteRow;
use sqlx::types::Json;

use crate::banks::stored_question;
use crate::columns::Columns;
use crate::{Result, Store, StoredQuestion};

/// Whether the row is that of the person who asks.
pub(super) fn is_own(row: &SqliteRow, reader: Option<PersonId>) -> sqlx::Result<bool> {
    let author: Option<PersonId> = row.try_get("person_id")?;
    Ok(reader.is_some() && author == reader)
}

impl Store {
    /// The question in this row, if the run scores it.
    pub async fn question_in_run(
        &self,
        run: RunId,
        benchmark: u32,
        row: u32,
    ) -> Result<Option<StoredQuestion>> {
        let query = sqlx::query(
            "SELECT questions.* FROM run_benchmarks AS bound
             CROSS JOIN questions ON questions.bank_id = bound.bank_id AND part IN ('scored', 'pool') AND row = ?3
             CROSS JOIN run_questions AS asked ON (asked.run_id, asked.benchmark, asked.question_id) = (?1, ?2, questions.id)
             WHERE bound.run_id = ?1 AND bound.benchmark = ?2",
        );
        let query = query.bind(run).bind(benchmark).bind(row);
        Ok(query
            .try_map(stored_question)
            .fetch_optional(&self.reader)
            .await?)
    }

    /// On a question, or else on the run itself. Oldest first.
    pub async fn comments(
        &self,
        run: RunId,
        question: Option<&QuestionPlace>,
        reader: Option<PersonId>,
    ) -> Result<Vec<Comment>> {
        let comment = |row: SqliteRow| {
            let strategy: Option<String> = row.try_get("strategy")?;
            let vote: Option<u32> = row.try_get("vote")?;
            Ok(Comment {
                id: row.try_get("id")?,
                author: row.try_get("name")?,
                is_own: is_own(&row, reader)?,
                created_at: row.try_get("created_at")?,
                text: row.try_get("text")?,
                reply: strategy
                    .zip(vote)
                    .map(|(strategy, vote)| ReplyPlace { strategy, vote }),
            })
        };
        let query = sqlx::query(
            "SELECT comments.*, name FROM comments JOIN people ON people.id = person_id
             WHERE run_id = ? AND benchmark IS ? AND row IS ? ORDER BY comments.id",
        );
        Ok(query
            .bind(run)
            .bind(question.map(|place| &place.benchmark))
            .bind(question.map(|place| place.row))
            .try_map(comment)
            .fetch_all(&self.reader)
            .await?)
    }

    pub async fn add_comment(
        &self,
        run: RunId,
        question: Option<&QuestionPlace>,
        author: PersonId,
        comment: &NewComment,
    ) -> Result<i64> {
        let insert = sqlx::query(
            "INSERT INTO comments (run_id, benchmark, row, strategy, vote, person_id, text) VALUES (?, ?, ?, ?, ?, ?, ?)",
        );
        Ok(self
            .execute_durably(
                insert
                    .bind(run)
                    .bind(question.map(|place| &place.benchmark))
                    .bind(question.map(|place| place.row))
                    .bind(comment.reply.as_ref().map(|reply| &reply.strategy))
                    .bind(comment.reply.as_ref().map(|reply| reply.vote))
                    .bind(author)
                    .bind(&comment.text),
            )
            .await?
            .last_insert_rowid())
    }

    pub async fn comment_author(&self, id: i64) -> Result<Option<PersonId>> {
        let query = sqlx::query_scalar("SELECT person_id FROM comments WHERE id = ?");
        Ok(query.bind(id).fetch_optional(&self.reader).await?)
    }

    pub async fn delete_comment(&self, id: i64) -> Result<()> {
        let delete = sqlx::query("DELETE FROM comments WHERE id = ?");
        self.execute_durably(delete.bind(id)).await?;
        Ok(())
    }

    /// With a strategy, comments on other strategies' votes are left out.
    pub async fn commented_rows(
        &self,
        run: RunId,
        benchmark: &str,
        strategy: Option<&str>,
    ) -> Result<Vec<u32>> {
        let query = sqlx::query_scalar(
            "SELECT DISTINCT row FROM comments WHERE run_id = ? AND benchmark = ? AND coalesce(strategy = ?, 1)",
        );
        let query = query.bind(run).bind(benchmark).bind(strategy);
        Ok(query.fetch_all(&self.reader).await?)
    }

    /// Of one row, or of all.
    pub async fn reviews(
        &self,
        run: RunId,
        benchmark: &str,
        row: Option<u32>,
        reader: Option<PersonId>,
    ) -> Result<Vec<ReplyReview>> {
        let review = |row: SqliteRow| {
            Ok(ReplyReview {
                row: row.try_get("row")?,
                reply: ReplyPlace {
                    strategy: row.try_get("strategy")?,
                    vote: row.try_get("vote")?,
                },
                reviewer: row.try_get("name")?,
                is_own: is_own(&row, reader)?,
                tags: row.json("tags")?,
            })
        };
        let query = sqlx::query(
            "SELECT row, strategy, vote, person_id, tags, name FROM reviews JOIN people ON people.id = person_id
             WHERE run_id = ? AND benchmark = ? AND row BETWEEN ? AND ? ORDER BY reviews.created_at, person_id",
        );
        Ok(query
            .bind(run)
            .bind(benchmark)
            .bind(row.unwrap_or(0))
            .bind(row.unwrap_or(u32::MAX))
            .try_map(review)
            .fetch_all(&self.reader)
            .await?)
    }

    /// Replaces or removes this person's review of the reply.
    pub async fn save_review(
        &self,
        place: &QuestionPlace,
        reviewer: PersonId,
        review: &NewReview,
    ) -> Result<()> {
        let statement = sqlx::query(match review.tags {
            Some(_) => {
                "REPLACE INTO reviews (run_id, benchmark, row, strategy, vote, person_id, tags) VALUES (?, ?, ?, ?, ?, ?, ?)"
            }
            None => {
                "DELETE FROM reviews WHERE (run_id, benchmark, row, strategy, vote, person_id) = (?, ?, ?, ?, ?, ?)"
            }
        });
        let mut statement = statement
            .bind(place.run)
            .bind(&place.benchmark)
            .bind(place.row)
            .bind(&review.reply.strategy)
            .bind(review.reply.vote)
            .bind(reviewer);
        if let Some(tags) = &review.tags {
            statement = statement.bind(Json(tags));
        }
        self.execute_durably(statement).await?;
        Ok(())
    }
}
