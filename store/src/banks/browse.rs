//! Banks' versions, and searching their questions.

use medladder_core::bank::Family;
use medladder_core::filter::parse_row_reference;
use medladder_core::view::banks::{BankPart, BankVersion, TopicCount};
use sqlx::sqlite::SqliteRow;
use sqlx::types::Json;
use sqlx::{QueryBuilder, Row};

use crate::columns::Columns;
use crate::{Result, Store};

const SEARCHED: [&str; 5] = ["stem", "options", "context", "source_id", "tags"];

pub struct StoredVersion {
    pub bank_id: i64,
    pub name: String,
    pub family: Family,
    pub version: BankVersion,
}

fn stored_version(row: SqliteRow) -> sqlx::Result<StoredVersion> {
    Ok(StoredVersion {
        bank_id: row.try_get("id")?,
        name: row.try_get("name")?,
        family: row.parsed("family")?,
        version: BankVersion {
            number: row.try_get("number")?,
            data_hash: row.try_get("data_hash")?,
            credit: row.try_get("credit")?,
            scored: row.try_get("scored_count")?,
            pool: row.try_get("pool_count")?,
            created_at: row.try_get("created_at")?,
            runs: row.try_get("runs")?,
        },
    })
}

impl Store {
    /// Every version of every bank, newest first.
    pub async fn bank_versions(&self) -> Result<Vec<StoredVersion>> {
        let query = sqlx::query(
            "SELECT *, row_number() OVER (PARTITION BY name ORDER BY id) AS number,
                (SELECT count(DISTINCT run_id) FROM run_benchmarks WHERE bank_id = banks.id) AS runs
            FROM banks ORDER BY id DESC",
        );
        Ok(query
            .try_map(stored_version)
            .fetch_all(&self.reader)
            .await?)
    }

    pub async fn bank_topics(&self, bank_id: i64, part: BankPart) -> Result<Vec<TopicCount>> {
        let query = sqlx::query_as(
            "SELECT topic, count(*) FROM questions WHERE bank_id = ? AND part = ? AND topic IS NOT NULL GROUP BY topic ORDER BY topic COLLATE NOCASE",
        );
        let counts = query
            .bind(bank_id)
            .bind(part.to_string())
            .fetch_all(&self.reader)
            .await?;
        let count = |(topic, questions)| TopicCount { topic, questions };
        Ok(counts.into_iter().map(count).collect())
    }

    /// The ids of the questions that have the topic and all the words, in the order of their rows.
    /// A word such as `#17` matches only that row.
    pub async fn find_questions(
        &self,
        bank_id: i64,
        part: BankPart,
        topic: Option<&str>,
        words: &[&str],
    ) -> Result<Vec<i64>> {
        // Ids first: straight from the topics' index, SQLite would read the text out of order.
        let mut query = QueryBuilder::new(
            "SELECT json_group_array(id) FROM questions WHERE id IN (SELECT id FROM questions WHERE bank_id = ",
        );
        query
            .push_bind(bank_id)
            .push(" AND part = ")
            .push_bind(part.to_string());
        if let Some(topic) = topic {
            query.push(" AND topic = ").push_bind(topic);
        }
        query.push(")");
        for word in words {
            let (test, pattern, escape) = containing(word);
            query.push(" AND (0");
            for column in SEARCHED {
                query
                    .push(format!(" OR {column} {test} "))
                    .push_bind(&pattern)
                    .push(escape);
            }
            if let Some(row) = parse_row_reference(word) {
                query.push(" OR row = ").push_bind(row);
            }
            query.push(")");
        }
        let Json(mut ids): Json<Vec<i64>> =
            query.build_query_scalar().fetch_one(&self.reader).await?;
        ids.sort_unstable();
        Ok(ids)
    }
}

/// LIKE is the faster, but it ignores the case of ASCII letters only.
fn containing(word: &str) -> (&'static str, String, &'static str) {
    if word.is_ascii() {
        let literal = word
            .replace('\\', r"\\")
            .replace('%', r"\%")
            .replace('_', r"\_");
        return ("LIKE", format!("%{literal}%"), r" ESCAPE '\'");
    }
    let either_case = |sign: char| match sign {
        '*' | '?' | '[' => format!("[{sign}]"),
        _ if sign.is_alphabetic() => {
            format!("[{sign}{}{}]", sign.to_lowercase(), sign.to_uppercase())
        }
        _ => sign.to_string(),
    };
    (
        "GLOB",
        format!("*{}*", String::from_iter(word.chars().map(either_case))),
        "",
    )
}
