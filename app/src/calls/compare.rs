//! What the comparison asks of the server.

use leptos::prelude::*;
use leptos::server_fn::codec::Json;
use medladder_core::compare::{Cell, ComparisonDetail, Contender};
use medladder_core::run::RunId;
use medladder_core::view::Page;
use serde::{Deserialize, Serialize};

use super::Answer;

/// A comparison, as the URL describes it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Choices {
    pub runs: [Option<String>; 2],
    pub strategies: [Option<String>; 2],
    pub benchmark: Option<String>,
    pub cell: Cell,
    /// Among the runs, while one is still to be chosen.
    pub search: String,
    pub page: u32,
}

/// A run to choose, in words.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Offer {
    pub run: RunId,
    pub title: String,
    pub details: String,
    /// Only while neither side is chosen.
    pub suggestions: Vec<Suggestion>,
}

/// A complete comparison that opens with one click.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Suggestion {
    pub label: String,
    /// The baseline and the candidate.
    pub runs: [RunId; 2],
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct CompareData {
    pub sides: [Option<Contender>; 2],
    /// While a side has no run.
    pub offers: Option<Page<Offer>>,
    pub detail: Option<ComparisonDetail>,
    /// Why two chosen runs cannot be compared.
    pub refusal: Option<String>,
}

#[server(prefix = "/ui", endpoint = "compare", input = Json)]
pub async fn load_comparison(choices: Choices) -> Result<Answer<CompareData>, ServerFnError> {
    super::with_gate(|gate| on_server::load(gate, choices)).await
}

#[cfg(feature = "ssr")]
mod on_server {
    use medladder_core::access::Role;
    use medladder_core::compare::{Request, Side};
    use medladder_core::format::{moment, rate, run_title};
    use medladder_core::labels::RunFilter;
    use medladder_core::view::RunSummary;
    use medladder_runner::{Gate, LabError, Result};

    use super::{Choices, CompareData, Offer, Suggestion};
    use crate::calls::number;

    pub async fn load(gate: Gate, choices: Choices) -> Result<CompareData> {
        let [a, b] = choices
            .runs
            .map(|run| run.map(|run| number("run", &run)).transpose());
        let runs = [a?, b?];
        let mut data = CompareData::default();
        let lab = if let [Some(a), Some(b)] = runs {
            let [of_a, of_b] = choices.strategies;
            let mut request = Request {
                sides: [(a, of_a), (b, of_b)].map(|(run, strategy)| Side { run, strategy }),
                benchmark: choices.benchmark,
            };
            let lab = gate.open_comparison(&mut request)?;
            match lab.comparison(&request, choices.cell, choices.page).await {
                Err(LabError::Refused(why)) => data.refusal = Some(why),
                detail => data.detail = Some(detail?),
            }
            lab
        } else {
            let lab = gate.open(Role::Reviewer)?;
            let filter = RunFilter {
                search: choices.search,
                ..RunFilter::default()
            };
            let found = lab.runs(&filter, choices.page).await?;
            let offers = found.items.iter().enumerate().map(|(index, run)| {
                let suggestions = match runs {
                    [None, None] => suggest_comparisons(run, &found.items[index + 1..]),
                    _ => Vec::new(),
                };
                offer(run, suggestions)
            });
            data.offers = Some(found.with_items(offers.collect()));
            lab
        };
        for (side, run) in runs.into_iter().enumerate() {
            if let Some(run) = run {
                data.sides[side] = Some(lab.contender(run).await?);
            }
        }
        Ok(data)
    }

    /// The run's last strategy against its first, and the run against the latest of `older_runs`
    /// that has results on the same benchmark and split.
    fn suggest_comparisons(run: &RunSummary, older_runs: &[RunSummary]) -> Vec<Suggestion> {
        let mut suggestions = Vec::new();
        if let ([first, .., last], [_, ..]) = (&run.strategies[..], &run.headlines[..]) {
            suggestions.push(Suggestion {
                label: format!("Compare {last} with {first}"),
                runs: [run.id; 2],
            });
        }
        let shares_benchmark = |other: &&RunSummary| {
            let has_results =
                |name: &String| other.headlines.iter().any(|own| own.benchmark == *name);
            other.split == run.split && run.headlines.iter().any(|own| has_results(&own.benchmark))
        };
        suggestions.extend(
            older_runs
                .iter()
                .find(shares_benchmark)
                .map(|other| Suggestion {
                    label: format!(
                        "Compare with {} (run {})",
                        run_title(other.name.as_deref(), &other.model),
                        other.id
                    ),
                    runs: [other.id, run.id],
                }),
        );
        suggestions
    }

    fn offer(run: &RunSummary, suggestions: Vec<Suggestion>) -> Offer {
        let describe_benchmark =
            |name: &String| match run.headlines.iter().find(|own| own.benchmark == *name) {
                Some(own) => format!("{name} {} ({})", rate(own.correct, own.total), own.strategy),
                None => name.clone(),
            };
        let details = [
            Vec::from_iter(run.benchmarks.iter().map(describe_benchmark)).join(", "),
            run.strategies.join(", "),
            run.status.to_string(),
            moment(run.created_at),
        ];
        Offer {
            run: run.id,
            title: run_title(run.name.as_deref(), &run.model),
            details: details.join(" · "),
            suggestions,
        }
    }
}
