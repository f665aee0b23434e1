//! Models under short names. A run copies a model's settings at launch, so later changes leave it alone.

use medladder_core::model::ModelSpec;
use medladder_core::run::RunId;
use medladder_core::spec::{RunSpec, Teacher, validate_model, validate_name};
use medladder_core::view::{ModelTest, RegisteredModel};
use medladder_models::ResolvedModel;

use crate::{Lab, LabError, Result};

impl Lab {
    pub async fn models(&self) -> Result<Vec<RegisteredModel>> {
        Ok(self.store.models().await?)
    }

    /// Replaces a model of the same name.
    pub async fn register_model(&self, model: RegisteredModel) -> Result<RegisteredModel> {
        let model = prepare_registration(model).await?;
        self.store.save_model(&model).await?;
        Ok(model)
    }

    /// Adds a model, or changes and perhaps renames the one named `original_name`. It never replaces another.
    pub async fn save_model(
        &self,
        model: RegisteredModel,
        original_name: Option<&str>,
    ) -> Result<RegisteredModel> {
        let model = prepare_registration(model).await?;
        if !self
            .store
            .save_model_if_name_is_free(&model, original_name)
            .await?
        {
            return Err(LabError::Refused(format!(
                "A model named {} is already registered. Choose another short name, or edit that model.",
                model.name
            )));
        }
        Ok(model)
    }

    pub async fn remove_model(&self, name: &str) -> Result<()> {
        let was_there = self.store.remove_model(name).await?;
        was_there.then_some(()).ok_or_else(|| {
            LabError::NotFound(format!("There is no registered model named {name:?}."))
        })
    }

    /// Like `test_model_settings`, but `spec.id` may be a registered name.
    pub async fn test_model(&self, spec: ModelSpec) -> Result<ModelTest> {
        self.test_model_settings(&expand(spec, &self.models().await?))
            .await
    }

    /// Asks each of an endpoint's URLs a short question, or checks that a local model can run here.
    pub async fn test_model_settings(&self, spec: &ModelSpec) -> Result<ModelTest> {
        let model = resolve_model(spec).await?;
        Ok(ModelTest {
            replies: model.test_replies().await?,
            device: model.device_description(),
            download_bytes: model.download_bytes(),
            identity: model.identity().clone(),
        })
    }

    /// A run's specification as the start of a new one, with registered names instead of their settings.
    pub async fn get_spec_for_clone(&self, id: RunId) -> Result<RunSpec> {
        let (mut spec, registered) = (self.run(id).await?.spec, self.models().await?);
        spec.model = collapse(spec.model, &registered);
        if let Teacher::Model(teacher) = spec.teacher {
            spec.teacher = Teacher::Model(collapse(teacher, &registered));
        }
        Ok(spec)
    }

    pub(crate) async fn with_registered_models(&self, mut spec: RunSpec) -> Result<RunSpec> {
        let registered = self.models().await?;
        spec.model = expand(spec.model, &registered);
        if let Teacher::Model(teacher) = spec.teacher {
            spec.teacher = Teacher::Model(expand(teacher, &registered));
        }
        self.check_reach(&spec, &registered)?;
        Ok(spec)
    }
}

async fn resolve_model(spec: &ModelSpec) -> Result<ResolvedModel> {
    if spec.id.trim().is_empty() {
        return Err(LabError::Refused("Enter a model.".to_owned()));
    }
    validate_model(spec)?;
    Ok(ResolvedModel::resolve(spec).await?)
}

/// An endpoint is not contacted, since it may be started later.
async fn prepare_registration(mut model: RegisteredModel) -> Result<RegisteredModel> {
    validate_name("a model", &model.name)?;
    if model.name == Teacher::POOL_NAME {
        return Err(LabError::Refused(format!(
            "The name {} is reserved for the pool's own explanations. Choose another.",
            model.name
        )));
    }
    // A folder is kept by its absolute path, so that it means the same to every process.
    model.spec.id = resolve_model(&model.spec).await?.identity().id.clone();
    model.spec.registered_name = None;
    Ok(model)
}

fn is_same_deployment(left: &ModelSpec, right: &ModelSpec) -> bool {
    (&left.id, &left.endpoint) == (&right.id, &right.endpoint)
}

/// Replaces a registered name with its settings.
fn expand(mut spec: ModelSpec, registered: &[RegisteredModel]) -> ModelSpec {
    if let Some(model) = RegisteredModel::find(registered, &spec.id, spec.endpoint.is_some()) {
        return ModelSpec {
            registered_name: Some(model.name.clone()),
            ..spec.over(model.spec.clone())
        };
    }
    // A saved specification keeps the name only while the name still means that model.
    spec.registered_name = spec.registered_name.take().filter(|name| {
        (registered.iter())
            .any(|model| model.name == *name && is_same_deployment(&model.spec, &spec))
    });
    spec
}

/// The inverse of `expand`. It leaves the settings as they are if no registered name means that model now.
fn collapse(mut used: ModelSpec, registered: &[RegisteredModel]) -> ModelSpec {
    let name = used.registered_name.take();
    let by_name = registered.iter().find(|model| {
        Some(&model.name) == name.as_ref()
            && model.spec.id == used.id
            && model.spec.endpoint.is_some() == used.endpoint.is_some()
    });
    // The model may have been renamed, or the run may predate `registered_name`.
    let by_settings = || {
        let mut candidates =
            (registered.iter()).filter(|_| name.is_some() || used.endpoint.is_some());
        candidates.find(|model| find_overrides(&used, model).over(model.spec.clone()) == used)
    };
    match by_name.or_else(by_settings) {
        Some(model) => find_overrides(&used, model),
        None => used,
    }
}

/// The registered name, with the settings in which the run differed from the registration.
///
/// Where the registration describes the server, it is the newer source: under the run's old
/// revision, a server's new weights would reuse the old weights' replies.
fn find_overrides(used: &ModelSpec, model: &RegisteredModel) -> ModelSpec {
    fn keep_if_different<T: Clone + PartialEq>(
        used: &Option<T>,
        registered: &Option<T>,
    ) -> Option<T> {
        used.clone().filter(|_| used != registered)
    }
    let current = &model.spec;
    let is_same_server = is_same_deployment(used, current);
    ModelSpec {
        revision: match current.endpoint {
            Some(_) => {
                (used.revision.clone()).filter(|_| is_same_server && current.revision.is_none())
            }
            None => keep_if_different(&used.revision, &current.revision),
        },
        prices: used
            .prices
            .filter(|_| is_same_server && current.prices.is_none()),
        concurrency: used.concurrency.filter(|_| current.concurrency.is_none()),
        timeout_seconds: (used.timeout_seconds).filter(|_| current.timeout_seconds.is_none()),
        precision: keep_if_different(&used.precision, &current.precision),
        device: keep_if_different(&used.device, &current.device),
        format: keep_if_different(&used.format, &current.format),
        context_length: keep_if_different(&used.context_length, &current.context_length),
        thinking: keep_if_different(&used.thinking, &current.thinking),
        system_prompt: keep_if_different(&used.system_prompt, &current.system_prompt),
        extra_body: keep_if_different(&used.extra_body, &current.extra_body),
        ..ModelSpec::named(&model.name)
    }
}

#[cfg(test)]
mod tests {
    use medladder_core::thinking::ThinkingMode;

    use super::*;

    fn register(name: &str, id: &str, revision: &str) -> [RegisteredModel; 1] {
        let spec = ModelSpec {
            endpoint: Some("http://localhost/v1".to_owned()),
            key_variable: Some("OUR_API_KEY".to_owned()),
            revision: Some(revision.to_owned()),
            ..ModelSpec::named(id)
        };
        let name = name.to_owned();
        [RegisteredModel { name, spec }]
    }

    fn request_with_thinking(name: &str) -> ModelSpec {
        ModelSpec {
            thinking: Some(ThinkingMode::High),
            ..ModelSpec::named(name)
        }
    }

    #[test]
    fn a_clone_keeps_the_name_and_overrides_but_not_an_outdated_revision() {
        let requested = request_with_thinking("ours");
        let used = expand(requested.clone(), &register("ours", "served", "v1"));
        assert_eq!(used.registered_name.as_deref(), Some("ours"));
        for revision in ["v1", "v2"] {
            let registered = register("ours", "served", revision);
            assert_eq!(collapse(used.clone(), &registered), requested);
        }
    }

    #[test]
    fn a_clone_follows_a_rename_but_not_a_name_that_now_means_another_model() {
        let used = expand(
            request_with_thinking("ours"),
            &register("ours", "served", "v1"),
        );
        let renamed = register("renamed", "served", "v1");
        assert_eq!(
            collapse(used.clone(), &renamed),
            request_with_thinking("renamed")
        );
        let reassigned = register("ours", "other", "v1");
        let unnamed = ModelSpec {
            registered_name: None,
            ..used.clone()
        };
        assert_eq!(collapse(used.clone(), &reassigned), unnamed);
        assert_eq!(expand(used, &reassigned), unnamed);
    }
}
