//! A run's questions: the filtered list, and one in full.

use std::collections::HashSet;

use futures::future::try_join_all;
use medladder_core::filter::{QuestionFilter, matches_question_search};
use medladder_core::question::Question;
use medladder_core::run::RunId;
use medladder_core::score::{MarkedQuestion, list_topics};
use medladder_core::shuffle::names_other_options;
use medladder_core::strategy::Strategy;
use medladder_core::view::{Example, Page, QUESTIONS_PER_PAGE, QuestionDetail, QuestionRow, Rung};
use medladder_store::{Lesson, PromptId, ResultKey, StoredRun};

use crate::{Lab, LabError, Result, benchmark_position};

fn searchable(question: &Question) -> String {
    format!(
        "{} {} {}",
        question.context.as_deref().unwrap_or_default(),
        question.stem,
        question.options.join(" ")
    )
}

impl Lab {
    pub async fn questions(
        &self,
        id: RunId,
        benchmark: &str,
        filter: &QuestionFilter,
        page: u32,
    ) -> Result<Page<QuestionRow>> {
        let listed = self.list_questions_and_topics(id, benchmark, filter, page);
        Ok(listed.await?.0)
    }

    /// A page of the filtered questions, and the topics of all the benchmark's questions.
    pub async fn list_questions_and_topics(
        &self,
        id: RunId,
        benchmark: &str,
        filter: &QuestionFilter,
        page: u32,
    ) -> Result<(Page<QuestionRow>, Vec<String>)> {
        let run = self.run(id).await?;
        let benchmark = benchmark_position(&run, benchmark)?;
        let all = self
            .store
            .marked_questions(id, benchmark, run.spec.strategies.len())
            .await?;
        let marked = Page::of(
            self.admitted(&run, benchmark, &all, filter).await?,
            page,
            QUESTIONS_PER_PAGE,
        );
        let ids: Vec<i64> = marked.items.iter().map(|question| question.id).collect();
        let rows = self
            .store
            .questions(&ids)
            .await?
            .into_iter()
            .zip(&marked.items)
            .map(|(stored, marked)| {
                let Question {
                    row,
                    stem,
                    topic,
                    options,
                    gold,
                    ..
                } = stored.question;
                QuestionRow {
                    row,
                    stem,
                    topic,
                    options,
                    gold,
                    decisions: marked
                        .marks
                        .iter()
                        .map(|mark| mark.map(|mark| mark.decision))
                        .collect(),
                }
            });
        Ok((marked.with_items(rows.collect()), list_topics(&all)))
    }

    pub async fn question(
        &self,
        id: RunId,
        benchmark: &str,
        row: u32,
        filter: &QuestionFilter,
    ) -> Result<QuestionDetail> {
        let run = self.run(id).await?;
        let missing =
            || LabError::NotFound(format!("Run {id} has no question {row} in {benchmark}."));
        let benchmark = benchmark_position(&run, benchmark)?;
        let all = self
            .store
            .marked_questions(id, benchmark, run.spec.strategies.len())
            .await?;
        let question_id = all
            .iter()
            .find(|question| question.row == row)
            .ok_or_else(missing)?
            .id;
        let question = self
            .store
            .questions(&[question_id])
            .await?
            .pop()
            .ok_or_else(missing)?
            .question;
        let rows: Vec<u32> = self
            .admitted(&run, benchmark, &all, filter)
            .await?
            .iter()
            .map(|question| question.row)
            .collect();
        let rungs = (0..).zip(&run.spec.strategies).map(|(strategy, knobs)| {
            self.rung(
                &run,
                ResultKey {
                    run: id,
                    benchmark,
                    question_id,
                    strategy,
                },
                knobs,
            )
        });
        let rungs = try_join_all(Vec::from_iter(rungs)).await?;
        Ok(self.screened(QuestionDetail {
            run_is_active: run.status.is_active(),
            run_name: run.spec.name,
            model: run.spec.model.id,
            thinking: run.spec.model.thinking,
            system_prompt: run.spec.model.system_prompt,
            cannot_shuffle: names_other_options(&question.options),
            question,
            rungs,
            previous: rows.iter().copied().rfind(|&other| other < row),
            next: rows.iter().copied().find(|&other| other > row),
            position: rows.binary_search(&row).ok().map(|index| index as u32 + 1),
            matching: rows.len() as u32,
        }))
    }

    /// The exact text of a prompt that this run sent.
    pub async fn prompt(&self, id: RunId, prompt: PromptId) -> Result<String> {
        let text = if self.store.run_has_prompt(id, prompt).await? {
            self.store.prompt(prompt).await?
        } else {
            None
        };
        text.ok_or_else(|| LabError::NotFound(format!("Run {id} has no prompt {prompt}.")))
    }

    pub(crate) async fn admitted<'a>(
        &self,
        run: &StoredRun,
        benchmark: u32,
        all: &'a [MarkedQuestion],
        filter: &QuestionFilter,
    ) -> Result<Vec<&'a MarkedQuestion>> {
        if let Some(name) = &filter.strategy {
            crate::strategy_position(run, name)?;
        }
        let strategies = run.spec.strategy_names();
        let baseline = crate::resolve_baseline(run, filter.baseline.as_deref())?;
        let mut questions = Vec::from_iter(all);
        questions.retain(|question| filter.admits(question, &strategies, baseline));
        if let Some(rows) = self.rows_among(run, benchmark, filter).await? {
            questions.retain(|question| rows.contains(&question.row));
        }
        if !filter.search.trim().is_empty() {
            let texts = self.store.run_questions(run.id, benchmark).await?;
            let found: HashSet<i64> = texts
                .iter()
                .filter(|stored| {
                    matches_question_search(
                        &filter.search,
                        stored.question.row,
                        &searchable(&stored.question),
                    )
                })
                .map(|stored| stored.id)
                .collect();
            questions.retain(|question| found.contains(&question.id));
        }
        Ok(questions)
    }

    async fn rung(&self, run: &StoredRun, key: ResultKey, strategy: &Strategy) -> Result<Rung> {
        let result = self.store.result(key).await?;
        let ids: Vec<i64> = result
            .examples
            .iter()
            .map(|example| example.question_id)
            .collect();
        let mut examples = Vec::new();
        for (stored, reference) in self
            .store
            .questions(&ids)
            .await?
            .into_iter()
            .zip(&result.examples)
        {
            let lesson = match run.teacher {
                _ if !strategy.needs_explanations() => Lesson::default(),
                Some(teacher) => self.store.lesson(teacher, stored.id).await?,
                None => Lesson {
                    tries: Vec::new(),
                    explanation: stored.question.explanation.clone(),
                },
            };
            examples.push(Example {
                question: stored.question,
                similarity: reference.similarity,
                explanation: lesson.explanation,
                teacher_tries: lesson.tries,
            });
        }
        Ok(Rung {
            strategy: strategy.clone(),
            decision: result.decision,
            examples,
            shortfall: result.shortfall,
            votes: result.votes,
            loglik: result.loglik,
        })
    }
}
