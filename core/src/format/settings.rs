//! A run's settings in words.

use super::{count, counted, moment, money, sampling};
use crate::model::ModelIdentity;
use crate::run::EmbedderIdentity;
use crate::spec::Teacher;
use crate::strategy::{ExampleSource, Reasoning, Scoring, Strategy};
use crate::view::RunReport;

/// A run's name, or else its model's.
pub fn run_title(name: Option<&str>, model: &str) -> String {
    let model = model.trim_end_matches('/');
    name.or(model.rsplit('/').next())
        .unwrap_or(model)
        .to_owned()
}

/// Its knobs, such as "5 nearest examples, explained, 5 shuffled votes".
pub fn describe_strategy(strategy: &Strategy) -> String {
    if strategy.scoring == Scoring::Loglik {
        return "Likeliest option, no generation".to_owned();
    }
    let examples = match strategy.examples {
        ExampleSource::None => "No examples".to_owned(),
        source => counted(strategy.shots, &format!("{source} example")),
    };
    let votes = match (strategy.votes, strategy.shuffle) {
        (1, false) => None,
        (1, true) => Some("shuffled".to_owned()),
        (votes, shuffle) => Some(counted(
            votes,
            if shuffle { "shuffled vote" } else { "vote" },
        )),
    };
    let knobs = [
        Some(examples),
        (strategy.reasoning == Reasoning::Explained).then(|| "explained".to_owned()),
        votes,
        strategy.sampling.as_ref().map(sampling),
        strategy
            .instruction
            .as_ref()
            .map(|_| "own instruction".to_owned()),
        strategy.thinking.map(|mode| format!("thinking {mode}")),
        strategy
            .system_prompt
            .as_ref()
            .map(|text| match text.trim() {
                "" => "no system prompt".to_owned(),
                _ => "own system prompt".to_owned(),
            }),
    ];
    Vec::from_iter(knobs.into_iter().flatten()).join(", ")
}

/// All that is known of a model but its name and revision.
pub fn describe_model(model: &ModelIdentity) -> String {
    let known = [
        Some(format!("{} format", model.format)),
        model.precision.map(|precision| precision.to_string()),
        model
            .context_length
            .map(|length| counted(length, "position")),
        model.thinking.map(|mode| format!("thinking {mode}")),
        model.endpoint.as_ref().map(|endpoint| {
            format!(
                "at {}",
                [std::slice::from_ref(endpoint), &model.replicas]
                    .concat()
                    .join(" and ")
            )
        }),
    ];
    Vec::from_iter(known.into_iter().flatten()).join(", ")
}

pub fn model_in_full(model: &ModelIdentity) -> String {
    let lines = [
        Some(model.id.clone()),
        Some(describe_model(model)),
        (model.revision.as_ref()).map(|revision| format!("Revision {revision}")),
        (model.system_prompt.as_ref()).map(|text| format!("System prompt: {text}")),
        (model.extra_body.clone()).map(|fields| {
            format!(
                "Extra request fields: {}",
                serde_json::Value::Object(fields)
            )
        }),
    ];
    Vec::from_iter(lines.into_iter().flatten()).join("\n")
}

pub fn embedder_in_full(embedder: &EmbedderIdentity) -> String {
    format!("{}\nRevision {}", embedder.id, embedder.revision)
}

/// All that is needed to repeat a run, but its templates.
pub fn protocol(report: &RunReport) -> Vec<(&'static str, String)> {
    let RunReport {
        spec,
        provenance,
        summary,
        ..
    } = report;
    let tokens = |prompt: u64, generated: u64| {
        format!(
            "{} in prompts, {} generated",
            count(prompt),
            count(generated)
        )
    };
    let teacher = match (&provenance.teacher, &spec.teacher) {
        (_, Teacher::Pool) => Some("The explanations that came with the pool".to_owned()),
        (teacher, _) => teacher.as_ref().map(model_in_full),
    };
    let data = report.benchmarks.iter().map(|benchmark| {
        let credit = benchmark
            .credit
            .as_ref()
            .map(|credit| format!("\n{credit}"))
            .unwrap_or_default();
        (
            "Benchmark",
            Some(format!(
                "{}, {} split{credit}\nSHA-256 {}",
                benchmark.name, spec.split, benchmark.data_hash
            )),
        )
    });
    let models = [
        ("Model", Some(model_in_full(&provenance.model))),
        ("Teacher", teacher.filter(|_| spec.needs_explanations())),
        (
            "Embedder",
            provenance.embedder.as_ref().map(embedder_in_full),
        ),
        ("Device", Some(provenance.devices.join("\n"))),
    ];
    let settings = [
        ("Seed", Some(spec.seed.to_string())),
        ("Profile", Some(spec.profile.to_string())),
        ("Votes and retries", Some(sampling(&spec.sampling))),
        (
            "A single vote's first attempt",
            Some(sampling(&spec.lone_sampling(0))),
        ),
        (
            "Limits",
            Some(format!(
                "{} for a reply, {} for thinking, {}",
                counted(spec.max_tokens, "token"),
                count(spec.thinking_tokens),
                counted(spec.tries, "attempt")
            )),
        ),
        (
            "Spending cap",
            spec.spending_cap.map(|cap| money(cap, spec.get_currency())),
        ),
        (
            "Reuse",
            Some(if spec.reuse { "On" } else { "Off" }.to_owned()),
        ),
        (
            "Teacher's tokens, including reused replies",
            report
                .teaching
                .map(|teaching| tokens(teaching.prompt_tokens, teaching.completion_tokens)),
        ),
        ("Created", Some(moment(summary.created_at))),
        ("Finished", summary.finished_at.map(moment)),
        ("MedLadder version", Some(provenance.versions.join(", "))),
    ];
    let all = models.into_iter().chain(data).chain(settings);
    all.filter_map(|(name, value)| Some((name, value.filter(|value| !value.is_empty())?)))
        .collect()
}
