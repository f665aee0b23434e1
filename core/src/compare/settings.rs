//! The settings in which two sides differ. One that cannot touch a side's results is not its setting.

use super::{Entrant, Setting};
use crate::format::{self, count, counted};
use crate::leaderboard::templates_in_use;
use crate::model::ModelIdentity;
use crate::spec::Teacher;
use crate::strategy::{ExampleSource, Scoring};

pub(super) fn differences(sides: [Entrant<'_>; 2]) -> Vec<Setting> {
    let known =
        |side: Entrant<'_>| [model(side), data(side), strategy(side), templates(side)].concat();
    let [shown_a, shown_b] = sides.map(known);
    let [real_a, real_b] = sides.map(|side| {
        known(Entrant {
            provenance: side.unscreened,
            ..side
        })
    });
    let difference = |position: usize| {
        let (name, a) = shown_a[position].clone();
        let (name, (a, mut b)) = (name.to_owned(), a.zip(shown_b[position].1.clone())?);
        if a == b {
            b += " (another one)";
        }
        (real_a[position] != real_b[position]).then_some(Setting { name, a, b })
    };
    (0..shown_a.len()).filter_map(difference).collect()
}

/// Every side has the same names in the same order, without a value where the setting has no effect.
type Known = (&'static str, Option<String>);

fn said(value: impl ToString) -> Option<String> {
    Some(value.to_string())
}

fn yes_or_no(is_so: bool) -> Option<String> {
    said(if is_so { "yes" } else { "no" })
}

fn or(value: Option<impl ToString>, otherwise: &str) -> Option<String> {
    Some(value.map_or_else(|| otherwise.to_owned(), |value| value.to_string()))
}

fn listed(items: &[String], otherwise: &str) -> Option<String> {
    or((!items.is_empty()).then(|| items.join(", ")), otherwise)
}

fn model(side: Entrant<'_>) -> Vec<Known> {
    let ModelIdentity {
        id,
        revision,
        endpoint,
        replicas,
        precision,
        format,
        context_length,
        thinking: _,
        system_prompt: _,
        extra_body,
    } = &side.provenance.model;
    let (model, strategy) = (&side.provenance.model, side.knobs());
    let extra_body = extra_body.clone().map(serde_json::Value::Object);
    // Two launches of an endpoint without a declared revision may have met other weights.
    let revision = match side.provenance.get_launch_scope(model) {
        Some(launch_id) => said(format!("not declared (launch {launch_id})")),
        None => or(revision.as_ref(), "unknown"),
    };
    let endpoints = Vec::from_iter(endpoint.iter().chain(replicas).cloned());
    let generates = side.knobs().scoring == Scoring::Generate;
    vec![
        ("Model", said(id)),
        ("Revision", revision),
        ("Precision", or(*precision, "unknown")),
        ("Endpoint", listed(&endpoints, "none")),
        ("Prompt format", said(format).filter(|_| generates)),
        (
            "Thinking",
            or(model.get_thinking_for(strategy), "the model's default").filter(|_| generates),
        ),
        (
            "System prompt",
            or(model.get_system_prompt_for(strategy), "none").filter(|_| generates),
        ),
        ("Extra request fields", or(extra_body, "none")),
        ("Context length", or(context_length.map(count), "unknown")),
        ("Device", listed(&side.provenance.devices, "unknown")),
        (
            "MedLadder version",
            listed(&side.provenance.versions, "unknown"),
        ),
        (
            "Parsed again",
            yes_or_no(side.unscreened.reparsed_from.is_some()),
        ),
    ]
}

fn data(side: Entrant<'_>) -> Vec<Known> {
    let sample = side.spec.limit.map(|limit| counted(limit, "question"));
    vec![
        ("Benchmark", said(side.benchmark)),
        ("Benchmark version (SHA-256)", said(side.data_hash)),
        ("Benchmark's prompts", said(side.family)),
        ("Split", said(side.spec.split)),
        ("Sample", or(sample, "all questions")),
        ("Seed", said(side.spec.seed)),
    ]
}

fn strategy(side: Entrant<'_>) -> Vec<Known> {
    let (spec, knobs) = (side.spec, side.knobs());
    let examples = (knobs.examples != ExampleSource::None)
        .then(|| format!("{} {}", knobs.shots, knobs.examples));
    let teacher = match (&spec.teacher, &side.provenance.teacher) {
        _ if !knobs.needs_explanations() => None,
        (Teacher::Pool, _) => said("the explanations that came with the pool"),
        (_, teacher) => teacher.as_ref().map(format::model_in_full),
    };
    let embedder = side.provenance.embedder.as_ref();
    let embedder = embedder.filter(|_| knobs.examples == ExampleSource::Nearest);
    let sampling = |attempt| format::sampling(&spec.sampling_for(knobs, attempt));
    let teacher_sampling = || {
        let [first, later] = [0, 1].map(|attempt| format::sampling(&spec.lone_sampling(attempt)));
        format!("{first}; then {later}")
    };
    let generating = [
        ("Examples", or(examples, "none")),
        ("Reasoning", said(knobs.reasoning)),
        ("Votes", said(knobs.votes)),
        ("Shuffled options", yes_or_no(knobs.shuffle)),
        ("Sampling, first attempt", said(sampling(0))),
        ("Sampling, retries", (spec.tries > 1).then(|| sampling(1))),
        (
            "Sampling settings that the endpoint refused",
            listed(side.unsent_settings, "none"),
        ),
        ("Attempts", said(spec.tries)),
        ("Tokens for a reply", said(count(spec.max_tokens))),
        ("Tokens for thinking", said(count(spec.thinking_tokens))),
        ("Teacher", or(teacher, "none")),
        (
            "Teacher's sampling",
            has_teacher(side).then(teacher_sampling),
        ),
        (
            "Embedder",
            or(embedder.map(format::embedder_in_full), "none"),
        ),
    ];
    [
        vec![("Scoring", said(knobs.scoring))],
        if_generating(side, generating),
    ]
    .concat()
}

fn templates(side: Entrant<'_>) -> Vec<Known> {
    let names = [
        "Instruction",
        "Question template",
        "Answer template",
        "Request to the teacher",
        "Teacher's heading",
    ];
    let used = templates_in_use(&side.spec.templates, side.knobs(), has_teacher(side));
    let texts = used.map(|template| template.map(str::to_owned));
    if_generating(side, names.into_iter().zip(texts))
}

fn has_teacher(side: Entrant<'_>) -> bool {
    side.knobs().needs_explanations() && side.spec.teacher != Teacher::Pool
}

fn if_generating(side: Entrant<'_>, settings: impl IntoIterator<Item = Known>) -> Vec<Known> {
    let generates = side.knobs().scoring == Scoring::Generate;
    let settings = settings.into_iter();
    settings
        .map(|(name, value)| (name, value.filter(|_| generates)))
        .collect()
}
