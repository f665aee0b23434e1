//! The server function behind a run's page.

use leptos::prelude::*;
use leptos::server_fn::codec::Json;
use medladder_core::view::{BenchmarkReport, Page, QuestionRow, RunReport};
use serde::{Deserialize, Serialize};

use super::{Answer, Selection};
use crate::address::Section;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct RunData {
    pub section: Section,
    /// It has scores only in the overview.
    pub report: RunReport,
    pub benchmark: String,
    /// Only in the questions section, once the benchmark is loaded.
    pub questions: Option<Page<QuestionRow>>,
    /// The topics to filter `questions` by.
    pub topics: Vec<String>,
}

impl RunData {
    /// Absent until the benchmark is loaded.
    pub fn find_benchmark(&self) -> Option<&BenchmarkReport> {
        let mut benchmarks = self.report.benchmarks.iter();
        benchmarks.find(|benchmark| benchmark.name == self.benchmark)
    }
}

/// Without `section`, it loads the overview.
#[server(prefix = "/ui", endpoint = "run", input = Json)]
pub async fn load_run(
    selection: Selection,
    section: Option<String>,
    page: u32,
) -> Result<Answer<RunData>, ServerFnError> {
    use medladder_core::access::Subject;
    use medladder_runner::LabError;

    use super::{number, with_gate};

    with_gate(|gate| async move {
        let run = number("run", &selection.run)?;
        let lab = gate.open(Subject::Run(run))?;
        let section = section.map_or(Ok(Section::Overview), |name| number("section", &name))?;
        let baseline = selection.filter.baseline.as_deref();
        let report = match section {
            Section::Overview => lab.get_report_with_baseline(run, baseline).await?,
            _ => lab.get_report_without_scores(run, baseline).await?,
        };
        let names = &report.spec.benchmarks;
        let benchmark = selection.benchmark.unwrap_or_else(|| names[0].clone());
        if !names.contains(&benchmark) {
            let message = format!("Run {run} has no benchmark named {benchmark:?}.");
            return Err(LabError::NotFound(message));
        }
        let mut data = RunData {
            section,
            report,
            benchmark,
            questions: None,
            topics: Vec::new(),
        };
        if section == Section::Questions && data.find_benchmark().is_some() {
            let (questions, topics) = lab
                .list_questions_and_topics(run, &data.benchmark, &selection.filter, page)
                .await?;
            (data.questions, data.topics) = (Some(questions), topics);
        }
        Ok(data)
    })
    .await
}
