//! All but the seed that decides one strategy's score.

use medladder_core::format::{self, count};
use medladder_core::generation::Sampling;
use medladder_core::leaderboard::{ScoreProtocol, templates_in_use};
use medladder_core::model::{ExtraBody, ModelIdentity, Precision, PromptFormat};
use medladder_core::run::{EmbedderIdentity, Provenance};
use medladder_core::spec::{Profile, RunSpec, Teacher};
use medladder_core::strategy::{ExampleSource, Scoring, Strategy};
use medladder_core::thinking::ThinkingMode;

use medladder_store::StoredRun;

/// Enough of a commit or a digest to tell it from others.
const REVISION_LENGTH: usize = 8;

/// Runs that agree on it repeat each other, whatever other strategies and benchmarks they have.
#[derive(Clone, Copy, PartialEq)]
pub struct Protocol<'a> {
    pub strategy: &'a Strategy,
    pub model: Model<'a>,
    teacher: Option<Model<'a>>,
    embedder: Option<&'a EmbedderIdentity>,
    profile: Profile,
    /// Absent for log-likelihoods.
    generating: Option<Generating<'a>>,
}

#[derive(Clone, Copy, PartialEq)]
struct Generating<'a> {
    sampling: Sampling,
    max_tokens: u32,
    thinking_tokens: u32,
    tries: u8,
    is_reparsed: bool,
    templates: [Option<&'a str>; 5],
}

/// Without its replicas, which serve the same model.
#[derive(Clone, Copy, PartialEq)]
pub struct Model<'a> {
    pub id: &'a str,
    revision: Option<&'a str>,
    endpoint: Option<&'a str>,
    precision: Option<Precision>,
    format: PromptFormat,
    context_length: Option<u32>,
    thinking: Option<ThinkingMode>,
    system_prompt: Option<&'a str>,
    extra_body: Option<&'a ExtraBody>,
    /// Runs of other launches are not repeats, since an endpoint without a declared revision may have had other weights.
    launch_scope: Option<&'a str>,
}

impl<'a> Model<'a> {
    fn of(provenance: &'a Provenance, identity: &'a ModelIdentity) -> Self {
        let ModelIdentity {
            id,
            revision,
            endpoint,
            replicas: _,
            precision,
            format,
            context_length,
            thinking,
            system_prompt,
            extra_body,
        } = identity;
        Self {
            id,
            revision: revision.as_deref(),
            endpoint: endpoint.as_deref(),
            precision: *precision,
            format: *format,
            context_length: *context_length,
            thinking: *thinking,
            system_prompt: system_prompt.as_deref(),
            extra_body: extra_body.as_ref(),
            launch_scope: provenance.get_launch_scope(identity),
        }
    }

    /// All but its name and precision.
    fn details(self) -> [Option<String>; 8] {
        // A declared revision is a label, which is shown whole.
        let length = self.endpoint.map_or(REVISION_LENGTH, |_| usize::MAX);
        let short = |revision: &str| String::from_iter(revision.chars().take(length));
        [
            Some(format!("{} format", self.format)),
            self.revision
                .map(|revision| format!("revision {}", short(revision))),
            self.launch_scope.map(|_| "no declared revision".to_owned()),
            self.thinking.map(|mode| format!("thinking {mode}")),
            self.system_prompt
                .map(|_| "with a system prompt".to_owned()),
            self.extra_body.map(|fields| {
                format!(
                    "extra request fields {}",
                    Vec::from_iter(fields.keys().map(String::as_str)).join(" and ")
                )
            }),
            self.endpoint.map(|endpoint| format!("at {endpoint}")),
            self.context_length
                .map(|length| format!("{} positions", count(length))),
        ]
    }
}

impl<'a> Protocol<'a> {
    pub fn of(run: &'a StoredRun, strategy: usize) -> Self {
        let (spec, provenance) = (&run.spec, &run.provenance);
        let strategy = &spec.strategies[strategy];
        let teacher = provenance
            .teacher
            .as_ref()
            .filter(|_| strategy.needs_explanations())
            .map(|teacher| Model::of(provenance, teacher));
        let generates = strategy.scoring == Scoring::Generate;
        Self {
            strategy,
            model: Model {
                thinking: provenance
                    .model
                    .get_thinking_for(strategy)
                    .filter(|_| generates),
                system_prompt: provenance
                    .model
                    .get_system_prompt_for(strategy)
                    .filter(|_| generates),
                ..Model::of(provenance, &provenance.model)
            },
            teacher,
            embedder: provenance
                .embedder
                .as_ref()
                .filter(|_| strategy.examples == ExampleSource::Nearest),
            profile: spec.profile,
            generating: generates.then_some(Generating {
                sampling: spec.sampling,
                max_tokens: spec.max_tokens,
                thinking_tokens: spec.thinking_tokens,
                tries: spec.tries,
                is_reparsed: provenance.reparsed_from.is_some(),
                templates: templates_in_use(&spec.templates, strategy, teacher.is_some()),
            }),
        }
    }

    pub fn shown(self) -> ScoreProtocol {
        let (model, usual) = (self.model, RunSpec::default());
        let teacher = self
            .teacher
            .map_or(Teacher::POOL_NAME, |teacher| teacher.id);
        let mut details = Vec::from(model.details());
        details.extend([
            self.teacher
                .filter(|teacher| *teacher != model)
                .map(|teacher| {
                    let precision = teacher.precision.map(|precision| precision.to_string());
                    let known = Vec::from_iter(
                        precision
                            .into_iter()
                            .chain(teacher.details().into_iter().flatten()),
                    );
                    format!("the teacher in {}", known.join(", "))
                }),
            self.embedder
                .filter(|embedder| embedder.id != usual.embedder)
                .map(|embedder| format!("embedder {}", embedder.id)),
        ]);
        let usual_templates =
            templates_in_use(&usual.templates, self.strategy, self.teacher.is_some());
        if let Some(own) = self.generating {
            details.extend([
                (own.sampling != usual.sampling).then(|| format::sampling(&own.sampling)),
                (own.max_tokens != usual.max_tokens)
                    .then(|| format!("reply limit {}", count(own.max_tokens))),
                (own.thinking_tokens != usual.thinking_tokens)
                    .then(|| format!("thinking limit {}", count(own.thinking_tokens))),
                (own.tries != usual.tries).then(|| format::counted(own.tries, "attempt")),
                (own.templates != usual_templates).then(|| "non-default templates".to_owned()),
                own.is_reparsed.then(|| "parsed again".to_owned()),
            ]);
        }
        ScoreProtocol {
            strategy: self.strategy.clone(),
            teacher: self
                .strategy
                .needs_explanations()
                .then(|| teacher.to_owned()),
            precision: model.precision,
            profile: self.profile,
            details: details.into_iter().flatten().collect(),
        }
    }
}
