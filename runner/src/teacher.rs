//! The requests that ask a teacher to explain an example, and what earlier runs stored for them.

use anyhow::Result;
use medladder_core::generation::{Decoding, Generation};
use medladder_core::prompt::teacher_prompt;
use medladder_core::question::Question;
use medladder_core::spec::RunSpec;
use medladder_core::teaching::{TEACHER_TRIES, assess, teacher_seed};
use medladder_core::template::{CompiledTemplates, list_default_stops};
use medladder_models::{Rendered, ResolvedModel};
use medladder_store::{SettingsId, Source, Store};

use crate::fit::room_for_reply;

pub struct TeacherRequest {
    pub prompt: Rendered,
    /// Its `max_tokens` is zero if the prompt fills the context.
    pub decoding: Decoding,
}

#[derive(Clone, Copy)]
pub struct TeacherContext<'a> {
    pub spec: &'a RunSpec,
    pub model: &'a ResolvedModel,
    pub templates: &'a CompiledTemplates,
}

impl TeacherContext<'_> {
    pub fn render_prompt(self, example: &Question) -> Result<Rendered> {
        let Self {
            spec,
            model,
            templates,
        } = self;
        let format = model.identity().format;
        let render = |worked_examples| {
            anyhow::Ok(model.render(&teacher_prompt(
                templates,
                format,
                worked_examples,
                example,
            )?)?)
        };
        let worked_examples = spec.shows_worked_examples(format);
        let prompt = render(worked_examples)?;
        // As in any prompt, examples are dropped before the reply limit is lowered.
        if worked_examples && room_for_reply(model, &prompt, spec.max_tokens) < spec.max_tokens {
            return render(false);
        }
        Ok(prompt)
    }

    /// `attempt` counts from 0.
    pub fn build_request(self, example: &Question, attempt: u8) -> Result<TeacherRequest> {
        let Self { spec, model, .. } = self;
        let prompt = self.render_prompt(example)?;
        let decoding = Decoding {
            sampling: spec.lone_sampling(attempt),
            seed: teacher_seed(example, attempt),
            max_tokens: room_for_reply(model, &prompt, spec.max_tokens),
            thinking_tokens: spec.thinking_tokens,
            stops: list_default_stops(model.identity().format),
        };
        Ok(TeacherRequest { prompt, decoding })
    }

    /// What a new run would get from stored replies alone: `Some(None)` if every attempt fails, and `None` if one is not stored.
    pub async fn find_stored_explanation(
        self,
        store: &Store,
        model_id: SettingsId,
        example: &Question,
    ) -> Result<Option<Option<String>>> {
        for attempt in 0..TEACHER_TRIES {
            let request = self.build_request(example, attempt)?;
            let Some((_, generation)) = request.find_stored_reply(store, model_id).await? else {
                return Ok(None);
            };
            if let Some(span) = assess(&generation, example).explanation {
                return Ok(Some(Some(generation.text[span].to_owned())));
            }
        }
        Ok(Some(None))
    }
}

impl TeacherRequest {
    pub async fn find_stored_reply(
        &self,
        store: &Store,
        model_id: SettingsId,
    ) -> Result<Option<(Source, Generation)>> {
        let Some(prompt_id) = store.find_prompt(self.prompt.text()).await? else {
            return Ok(None);
        };
        Ok(store
            .reusable(None, model_id, prompt_id, &self.decoding)
            .await?)
    }
}
