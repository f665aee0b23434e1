//! What a share link must not reveal: other runs, server paths and endpoint addresses.

use std::path::Path;

use medladder_core::access::Subject;
use medladder_core::model::{ModelIdentity, ModelSpec};
use medladder_core::run::Provenance;
use medladder_core::spec::Teacher;
use medladder_core::view::{QuestionDetail, RunReport};
use medladder_core::vote::Vote;
use medladder_store::StoredRun;

use crate::redact::Redact;
use crate::{Lab, Result};

const PRIVATE_ENDPOINT: &str = "a private endpoint";

pub(crate) trait Screen {
    fn screen(&mut self, shared: &Subject);
}

impl Lab {
    /// Unchanged for members and admins.
    pub(crate) fn screened<T: Screen + Redact>(&self, value: T) -> T {
        let mut value = self.redact_secrets(value);
        if let Some(visit) = self.viewer().visit() {
            value.screen(&visit.subject);
        }
        value
    }

    /// For telling that something is so, or differs. None of its values may be shown.
    pub(crate) async fn unscreened_provenance(&self, run: &StoredRun) -> Result<Provenance> {
        let stored = self.store.run(run.id).await?;
        Ok(stored.map_or_else(|| run.provenance.clone(), |stored| stored.provenance))
    }
}

/// A folder is known by its absolute path, and an endpoint's name for a model is often a path too.
pub(crate) fn hide_folder(id: &mut String, is_served: bool) {
    if is_served || Path::new(id).is_absolute() {
        let name = id.rsplit(['/', '\\']).find(|name| !name.is_empty());
        *id = name.unwrap_or_default().to_owned();
    }
}

/// A folder may have been typed as a relative path, so the name is the one that launching found.
fn screen_spec(model: &mut ModelSpec, found: Option<&ModelIdentity>) {
    *model = ModelSpec {
        id: found.map(|found| found.id.clone()).unwrap_or_default(),
        revision: model.revision.clone(),
        endpoint: model.endpoint.as_ref().map(|_| PRIVATE_ENDPOINT.into()),
        precision: model.precision,
        format: model.format,
        context_length: model.context_length,
        thinking: model.thinking,
        system_prompt: model.system_prompt.take(),
        // Its values are redacted already.
        extra_body: model.extra_body.take(),
        ..ModelSpec::default()
    };
}

fn screen_identity(model: &mut ModelIdentity) {
    hide_folder(&mut model.id, model.endpoint.is_some());
    model.endpoint = model.endpoint.as_ref().map(|_| PRIVATE_ENDPOINT.into());
    model.replicas.clear();
}

impl Screen for StoredRun {
    fn screen(&mut self, _: &Subject) {
        // It quotes errors, which name files and addresses.
        self.note = None;
        self.spec.spending_cap = None;
        screen_identity(&mut self.provenance.model);
        self.provenance.teacher.iter_mut().for_each(screen_identity);
        screen_spec(&mut self.spec.model, Some(&self.provenance.model));
        if let Teacher::Model(teacher) = &mut self.spec.teacher {
            screen_spec(teacher, self.provenance.teacher.as_ref());
        }
        self.spec.embedder.clear();
        if let Some(embedder) = &mut self.provenance.embedder {
            hide_folder(&mut embedder.id, false);
            self.spec.embedder.clone_from(&embedder.id);
        }
        self.provenance.reparsed_from = None;
    }
}

impl Screen for RunReport {
    fn screen(&mut self, _: &Subject) {
        self.usage.cost = None;
    }
}

impl Screen for Vote {
    fn screen(&mut self, _: &Subject) {
        for attempt in &mut self.attempts {
            attempt.reused_from = None;
            attempt.generation.sent = None;
        }
    }
}

impl Screen for QuestionDetail {
    fn screen(&mut self, shared: &Subject) {
        if !matches!(shared, Subject::Run(_)) {
            (self.previous, self.next) = (None, None);
            (self.position, self.matching) = (Some(1), 1);
        }
        for rung in &mut self.rungs {
            rung.votes.iter_mut().for_each(|vote| vote.screen(shared));
            for example in &mut rung.examples {
                for attempt in &mut example.teacher_tries {
                    attempt.generation.sent = None;
                }
            }
        }
    }
}
