//! Maps a thinking setting and a system prompt to the inputs of a chat template.
//!
//! Templates ignore variables that they do not know, so each setting is checked by its effect on a
//! rendered prompt.

use medladder_core::generation::{Message, Role};
use medladder_core::model::ModelIdentity;
use medladder_core::thinking::{THINKING_FORMATS, ThinkingMode, is_thinking_closed_by_prompt};
use medladder_tokenizer::TemplateValue::{Boolean, Integer, Text};
use medladder_tokenizer::{
    ChatMessage, Encoded, TemplateValue, TemplateVariable, Tokenizer, TokenizerError,
};

use crate::ModelError;
use crate::reply::ends_in_thinking;

/// A variable, with its values for on and off.
const SWITCH_VARIABLES: [(&str, TemplateValue, TemplateValue); 5] = [
    ("enable_thinking", Boolean(true), Boolean(false)),
    // DeepSeek, Granite and Kimi.
    ("thinking", Boolean(true), Boolean(false)),
    // Cohere.
    ("reasoning", Boolean(true), Boolean(false)),
    // MiniMax.
    ("thinking_mode", Text("enabled"), Text("disabled")),
    // Seed-OSS.
    ("thinking_budget", Integer(-1), Integer(0)),
];
const EFFORT_VARIABLES: [&str; 2] = ["reasoning_effort", "thinking_effort"];
const EFFORTS: [&str; 3] = ["low", "medium", "high"];
/// MedGemma 1 and 1.5 think when their system message starts with this.
const MEDGEMMA_INSTRUCTION: &str = "SYSTEM INSTRUCTION: think silently if needed.";

#[derive(Clone, Default)]
pub struct ChatSettings {
    variables: Vec<TemplateVariable>,
    system_prefix: Option<&'static str>,
    /// Whether the model's turn opens with thinking, so that no heading may be appended to a prompt.
    pub thinks_first: bool,
}

impl ChatSettings {
    pub fn resolve(tokenizer: &Tokenizer, identity: &ModelIdentity) -> Result<Self, ModelError> {
        let template = TemplateProbe {
            tokenizer,
            id: &identity.id,
            system_prompt: identity.system_prompt.as_deref(),
        };
        let refuse = |setting: &str, reason: String| {
            ModelError::Invalid(format!(
                "{} cannot honour {setting}: {reason}. Remove the setting, or use another model.",
                identity.id
            ))
        };
        // A template that fails without any setting is reported as such.
        template.render(None, &[])?;
        if let Some(system_prompt) = template.system_prompt {
            (template.check_system_message(system_prompt))
                .map_err(|reason| refuse("the system prompt", reason))?;
        }
        match identity.thinking {
            None => Ok(Self {
                thinks_first: template.thinks_by_default(),
                ..Self::default()
            }),
            Some(mode) => (template.apply_mode(mode))
                .map_err(|reason| refuse(&format!("the thinking setting \"{mode}\""), reason)),
        }
    }

    pub fn encode(
        &self,
        tokenizer: &Tokenizer,
        messages: &[Message],
        reply_start: &str,
    ) -> Result<Encoded, TokenizerError> {
        let mut turns: Vec<(String, String)> = (messages.iter())
            .map(|message| (message.role.to_string(), message.content.clone()))
            .collect();
        if let Some(prefix) = self.system_prefix {
            match messages.first().filter(|first| first.role == Role::System) {
                Some(system) => turns[0].1 = format!("{prefix} {}", system.content),
                None => turns.insert(0, (Role::System.to_string(), prefix.to_owned())),
            }
        }
        let turns: Vec<ChatMessage> = (turns.iter())
            .map(|(role, content)| ChatMessage { role, content })
            .collect();
        let reply_start = if self.thinks_first { "" } else { reply_start };
        tokenizer.encode_chat_with_variables(&turns, reply_start, &self.variables)
    }
}

struct Switch {
    on: TemplateVariable,
    off: TemplateVariable,
}

/// Renders a one-question conversation. A `String` error is the reason for a refusal.
struct TemplateProbe<'a> {
    tokenizer: &'a Tokenizer,
    id: &'a str,
    system_prompt: Option<&'a str>,
}

impl TemplateProbe<'_> {
    fn render(
        &self,
        system_prompt: Option<&str>,
        variables: &[TemplateVariable],
    ) -> Result<String, TokenizerError> {
        let messages: Vec<ChatMessage> = (system_prompt.map(|content| ("system", content)))
            .into_iter()
            .chain([("user", "?")])
            .map(|(role, content)| ChatMessage { role, content })
            .collect();
        let encoded = (self.tokenizer).encode_chat_with_variables(&messages, "", variables);
        Ok(encoded?.text)
    }

    /// With the system prompt, which in some templates overrides the variables.
    fn try_render(&self, variables: &[TemplateVariable]) -> Option<String> {
        self.render(self.system_prompt, variables).ok()
    }

    fn check_system_message(&self, content: &str) -> Result<(), String> {
        // Templates may trim or edit the real content, so a sentinel shows whether it is kept.
        const SENTINEL: &str = "0123456789";
        let render = |content| {
            self.render(Some(content), &[])
                .map_err(|error| match error {
                    TokenizerError::Template(cause) => {
                        format!("its chat template rejects a system message ({cause})")
                    }
                    other => other.to_string(),
                })
        };
        render(content)?;
        match render(SENTINEL)?.contains(SENTINEL) {
            true => Ok(()),
            false => Err("its chat template drops a system message".into()),
        }
    }

    fn find_switch(&self) -> Option<Switch> {
        SWITCH_VARIABLES.into_iter().find_map(|(name, on, off)| {
            let (on, off) = ((name, on), (name, off));
            let (on_prompt, off_prompt) = (self.try_render(&[on])?, self.try_render(&[off])?);
            let is_switch = on_prompt != off_prompt
                && !is_thinking_closed_by_prompt(&on_prompt)
                && !ends_in_thinking(&off_prompt);
            is_switch.then_some(Switch { on, off })
        })
    }

    /// Variables that leave thinking on, and give a prompt that no other effort gives.
    fn find_effort_variables(&self, effort: &'static str) -> Option<Vec<TemplateVariable>> {
        let switch_on = self.find_switch().map(|switch| switch.on);
        EFFORT_VARIABLES.into_iter().find_map(|name| {
            let to_variables =
                |effort| Vec::from_iter(switch_on.into_iter().chain([(name, Text(effort))]));
            let prompt = self.try_render(&to_variables(effort))?;
            let mut others = EFFORTS.into_iter().filter(|other| *other != effort);
            let is_distinct =
                others.all(|other| self.try_render(&to_variables(other)).as_ref() != Some(&prompt));
            (is_distinct && !is_thinking_closed_by_prompt(&prompt)).then(|| to_variables(effort))
        })
    }

    /// Gemma 3 has the same tokens and template, and the first 4B MedGemma was not trained to think.
    fn is_thinking_medgemma(&self) -> bool {
        let name = self.id.rsplit('/').next().unwrap_or(self.id).to_lowercase();
        name.contains("medgemma")
            && (name.contains("27b") || name.contains("1.5"))
            && self.tokenizer.token_id("<unused94>").is_some()
    }

    fn has_medgemma_instruction(&self) -> bool {
        let has_instruction = |text: &str| text.contains(MEDGEMMA_INSTRUCTION);
        self.is_thinking_medgemma() && self.system_prompt.is_some_and(has_instruction)
    }

    /// Whether the model thinks whatever the variables are, by evidence that a model without
    /// thinking never shows. A `</think>` token is none: Qwen3's Instruct models have it too.
    fn always_thinks(&self) -> bool {
        let prompt = self.try_render(&[]).unwrap_or_default();
        ends_in_thinking(&prompt)
            || self.has_medgemma_instruction()
            || (!is_thinking_closed_by_prompt(&prompt)
                && self.find_effort_variables("high").is_some())
    }

    fn thinks_by_default(&self) -> bool {
        let prompt = self.try_render(&[]).unwrap_or_default();
        if is_thinking_closed_by_prompt(&prompt) {
            return false;
        }
        if ends_in_thinking(&prompt) || self.tokenizer.token_id("</think>").is_some() {
            return true;
        }
        // Vocabularies reserve the other markers without using them, so the template must too.
        let uses_marker = THINKING_FORMATS.iter().any(|format| {
            self.tokenizer.token_id(format.close).is_some()
                && self.tokenizer.chat_template_contains(format.close)
        });
        match self.find_switch() {
            Some(switch) => uses_marker && self.try_render(&[switch.off]) != Some(prompt),
            None => uses_marker || self.always_thinks(),
        }
    }

    fn apply_mode(&self, mode: ThinkingMode) -> Result<ChatSettings, String> {
        let mut settings = ChatSettings {
            thinks_first: mode != ThinkingMode::Off,
            ..ChatSettings::default()
        };
        let find_effort = |effort| {
            self.find_effort_variables(effort)
                .ok_or("its chat template has no such reasoning_effort")
        };
        match (mode, self.find_switch()) {
            (ThinkingMode::Low, _) => settings.variables = find_effort("low")?,
            (ThinkingMode::Medium, _) => settings.variables = find_effort("medium")?,
            (ThinkingMode::High, _) => settings.variables = find_effort("high")?,
            (ThinkingMode::On, Some(switch)) => settings.variables.push(switch.on),
            (ThinkingMode::Off, Some(switch)) => settings.variables.push(switch.off),
            (ThinkingMode::On, None) if self.always_thinks() => {}
            (ThinkingMode::On, None) if self.is_thinking_medgemma() => {
                self.check_system_message(MEDGEMMA_INSTRUCTION)?;
                settings.system_prefix = Some(MEDGEMMA_INSTRUCTION);
            }
            (ThinkingMode::Off, None) if !self.thinks_by_default() => {}
            (ThinkingMode::On | ThinkingMode::Off, None) => {
                let condition = self
                    .system_prompt
                    .map_or("", |_| " with this system prompt");
                return Err(format!(
                    "no variable of its chat template, such as enable_thinking, turns thinking {mode}{condition}"
                ));
            }
        }
        Ok(settings)
    }
}
