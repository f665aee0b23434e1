//! Refuses extra request fields that would contradict a run's recorded settings.

use medladder_core::model::ExtraBody;

use crate::ModelError;

/// Each group with the settings that control it, under the names that servers use.
const RESERVED_FIELDS: [(&[&str], &str); 5] = [
    (&["model", "url"], "Use --model and --endpoint"),
    (
        &[
            "messages",
            "prompt",
            "system",
            "suffix",
            "truncate",
            "truncate_prompt_tokens",
        ],
        "Use the templates, --system-prompt and --context-length",
    ),
    (
        &[
            "temperature",
            "top_p",
            "top_k",
            "seed",
            "random_seed",
            "n",
            "best_of",
            "use_beam_search",
            "generation_config",
            "options",
        ],
        "Use the run's sampling settings, votes and seed",
    ),
    (
        &[
            "max_tokens",
            "max_completion_tokens",
            "max_new_tokens",
            "n_predict",
            "num_predict",
            "stop",
        ],
        "Use --max-tokens and --thinking-tokens",
    ),
    (
        &["stream", "stream_options", "echo", "raw", "ignored"],
        "Remove it",
    ),
];

const THINKING_FIELDS: [&str; 4] = [
    "reasoning_effort",
    "reasoning",
    "thinking",
    "enable_thinking",
];

pub fn validate_extra_body(
    extra_body: &ExtraBody,
    has_thinking_setting: bool,
) -> Result<(), ModelError> {
    for (fields, advice) in RESERVED_FIELDS {
        if let Some(field) = fields.iter().find(|field| extra_body.contains_key(**field)) {
            return Err(ModelError::Invalid(format!(
                "The extra body cannot set `{field}`, since the run's recorded settings would then be untrue. {advice}."
            )));
        }
    }
    let template_arguments = extra_body.get("chat_template_kwargs");
    if template_arguments.is_some_and(|arguments| !arguments.is_object()) {
        let message = "The extra body's `chat_template_kwargs` must be a JSON object.";
        return Err(ModelError::Invalid(message.into()));
    }
    let is_set = |field: &&str| {
        extra_body.contains_key(*field)
            || template_arguments.is_some_and(|arguments| arguments.get(field).is_some())
    };
    match THINKING_FIELDS.into_iter().find(is_set) {
        Some(field) if has_thinking_setting => Err(ModelError::Invalid(format!(
            "The extra body's `{field}` conflicts with the thinking setting. Remove one of them."
        ))),
        _ => Ok(()),
    }
}
