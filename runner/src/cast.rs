//! The models that a run uses: its subject, its teacher and its embedder.

use medladder_core::model::{ModelIdentity, ModelSpec};
use medladder_core::run::Provenance;
use medladder_core::spec::RunSpec;
use medladder_models::{ModelError, ResolvedEmbedder, ResolvedModel};
use serde_json::{Value, json};

use crate::{LabError, Result};

/// No weights are downloaded or loaded yet.
pub struct Cast {
    pub subject: ResolvedModel,
    pub teacher: Option<ResolvedModel>,
    pub embedder: Option<ResolvedEmbedder>,
}

/// Asks for the very model that was there at launch, whatever the hub's branch points to now.
pub fn pinned(spec: &ModelSpec, identity: Option<&ModelIdentity>) -> ModelSpec {
    let Some(identity) = identity else {
        return spec.clone();
    };
    ModelSpec {
        id: identity.id.clone(),
        revision: identity.revision.clone(),
        precision: identity.precision,
        format: Some(identity.format),
        ..spec.clone()
    }
}

/// The key under which a model's replies are stored. Runs with the same key reuse each other's.
pub fn build_reuse_key(provenance: &Provenance, model: &ModelIdentity) -> Value {
    match provenance.get_launch_scope(model) {
        Some(launch_id) => json!({ "model": model, "launch_id": launch_id }),
        None => json!(model),
    }
}

impl Cast {
    /// Checks a specification as far as can be done without running it.
    pub async fn for_launch(spec: &RunSpec) -> Result<Self> {
        spec.validate()?;
        let cast = Self::resolve(spec, None).await?;
        for strategy in &spec.strategies {
            cast.subject.for_strategy(strategy).map_err(|error| {
                LabError::Refused(format!(
                    "The strategy {} cannot run. {error}",
                    strategy.name
                ))
            })?;
        }
        Ok(cast)
    }

    pub async fn resolve(
        spec: &RunSpec,
        launched: Option<&Provenance>,
    ) -> Result<Self, ModelError> {
        let subject = ResolvedModel::resolve(&pinned(
            &spec.model,
            launched.map(|launched| &launched.model),
        ))
        .await?;
        let teacher = match spec.teacher_model() {
            None => None,
            Some(teacher) if *teacher == spec.model => Some(subject.clone()),
            Some(teacher) => Some(
                ResolvedModel::resolve(&pinned(
                    teacher,
                    launched.and_then(|launched| launched.teacher.as_ref()),
                ))
                .await?,
            ),
        };
        let embedder = if spec.needs_neighbours() {
            let launched = launched.and_then(|launched| launched.embedder.as_ref());
            let id = launched.map_or(&spec.embedder, |embedder| &embedder.id);
            let revision = launched
                .map(|embedder| embedder.revision.as_str())
                .or(spec.embedder_revision.as_deref());
            Some(ResolvedEmbedder::resolve(id, revision, spec.model.device.as_deref()).await?)
        } else {
            None
        };
        Ok(Self {
            subject,
            teacher,
            embedder,
        })
    }

    /// Before any device or version has worked on the run.
    pub fn provenance(&self) -> Provenance {
        Provenance {
            model: self.subject.identity().clone(),
            teacher: self
                .teacher
                .as_ref()
                .map(|teacher| teacher.identity().clone()),
            embedder: self.embedder.as_ref().map(ResolvedEmbedder::identity),
            devices: Vec::new(),
            versions: Vec::new(),
            reparsed_from: None,
            launch_id: None,
        }
    }

    /// All but the seed that decides the scores. Runs that agree on it show their spread together.
    pub fn series_settings(&self, spec: &RunSpec) -> Value {
        let method = RunSpec {
            name: None,
            seed: 0,
            reuse: true,
            spending_cap: None,
            model: ModelSpec::default(),
            teacher: Default::default(),
            embedder: String::new(),
            embedder_revision: None,
            benchmark_versions: Default::default(),
            ..spec.clone()
        };
        json!({ "method": method, "models": self.provenance() })
    }

    pub fn destinations(&self) -> Vec<String> {
        let hosts: std::collections::BTreeSet<_> = [&self.subject]
            .into_iter()
            .chain(&self.teacher)
            .flat_map(ResolvedModel::destinations)
            .collect();
        hosts.into_iter().collect()
    }

    pub fn download_bytes(&self) -> u64 {
        let place = |model: &ResolvedModel| {
            (
                model.identity().id.clone(),
                model.identity().revision.clone(),
            )
        };
        let teacher = self
            .teacher
            .as_ref()
            .filter(|teacher| place(teacher) != place(&self.subject));
        self.subject.download_bytes()
            + teacher.map_or(0, ResolvedModel::download_bytes)
            + self
                .embedder
                .as_ref()
                .map_or(0, ResolvedEmbedder::download_bytes)
    }
}
