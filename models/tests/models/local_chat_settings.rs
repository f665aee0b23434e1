//! Thinking settings and system prompts, on model-written templates that behave as published ones do.

use medladder_core::model::{ModelSpec, PromptFormat};
use medladder_core::strategy::Strategy;
use medladder_core::thinking::ThinkingMode::{self, High, Low, Medium, Off, On};
use medladder_models::{ModelError, ResolvedModel};
use serde_json::{Map, json};

use crate::folders::Site;
use crate::{chat, refusal};

const TURNS: &str = "{% for m in messages %}{{ m.role }}: {{ m.content }}|{% endfor %}";
/// As Qwen3: on unless turned off.
const ON_BY_DEFAULT: &str = "{% if enable_thinking is false %}<think></think>{% endif %}";
/// As gpt-oss.
const EFFORT: &str = "effort {{ reasoning_effort | default('medium') }}|";

struct TestModel {
    id: &'static str,
    template: String,
    added_tokens: &'static [&'static str],
}

impl TestModel {
    fn new(generation_prompt: &str, added_tokens: &'static [&'static str]) -> Self {
        Self {
            id: "team/model",
            template: format!("{TURNS}{generation_prompt}"),
            added_tokens,
        }
    }

    async fn resolve(
        &self,
        thinking: Option<ThinkingMode>,
        system_prompt: Option<&str>,
    ) -> Result<ResolvedModel, ModelError> {
        let site = Site::new().await;
        site.put_yi(self.id);
        site.put(self.id, "chat_template.jinja", &self.template);
        let ids = self.added_tokens.iter().zip(9000..);
        let ids = Map::from_iter(ids.map(|(token, id)| (token.to_string(), json!(id))));
        site.put(self.id, "added_tokens.json", json!(ids));
        let spec = ModelSpec {
            format: Some(PromptFormat::Chat),
            thinking,
            system_prompt: system_prompt.map(str::to_owned),
            ..ModelSpec::named(self.id)
        };
        site.resolve(&spec).await
    }

    /// `expected` follows the user's turn. The heading is appended unless the model thinks first.
    async fn assert_prompt_suffix(&self, thinking: Option<ThinkingMode>, expected: &str) {
        let model = self.resolve(thinking, None).await.unwrap();
        assert_eq!(render(&model), format!("user: Which?|{expected}"));
        assert_eq!(model.thinks_first(), !expected.ends_with("Answer:"));
        assert_eq!(model.identity().thinking, thinking);
    }

    async fn assert_refused(&self, modes: &[ThinkingMode]) {
        for &mode in modes {
            let setting = format!("thinking setting \"{mode}\"");
            let error = refusal(self.resolve(Some(mode), None).await, &[self.id, &setting]);
            assert!(matches!(error, ModelError::Invalid(_)));
        }
    }
}

fn render(model: &ResolvedModel) -> String {
    model.render(&chat("Which?")).unwrap().text().to_owned()
}

#[tokio::test]
async fn off_and_on_set_enable_thinking() {
    let model = TestModel::new(ON_BY_DEFAULT, &["</think>"]);
    model.assert_prompt_suffix(None, "").await;
    model.assert_prompt_suffix(Some(On), "").await;
    model
        .assert_prompt_suffix(Some(Off), "<think></think>Answer:")
        .await;
    model.assert_refused(&[Low, Medium, High]).await;
}

#[tokio::test]
async fn a_template_that_is_off_by_default_can_be_turned_on() {
    let empty_block =
        "{% if enable_thinking %}on|{% else %}<|channel>thought\n<channel|>{% endif %}";
    let model = TestModel::new(empty_block, &["<channel|>"]);
    model
        .assert_prompt_suffix(None, "<|channel>thought\n<channel|>Answer:")
        .await;
    model.assert_prompt_suffix(Some(On), "on|").await;

    let no_block = "{% if enable_thinking %}on|{% endif %}{# <channel|> #}";
    let model = TestModel::new(no_block, &["<channel|>"]);
    model.assert_prompt_suffix(None, "Answer:").await;
    model.assert_prompt_suffix(Some(Off), "Answer:").await;
    model.assert_prompt_suffix(Some(On), "on|").await;
}

#[tokio::test]
async fn the_variable_that_the_template_reads_is_used() {
    for condition in [
        "thinking",
        "reasoning",
        "thinking_mode == 'enabled'",
        "thinking_budget != 0",
    ] {
        let template = format!("<think>{{% if not ({condition}) %}}</think>{{% endif %}}");
        let model = TestModel::new(&template, &[]);
        model.assert_prompt_suffix(Some(On), "<think>").await;
        model
            .assert_prompt_suffix(Some(Off), "<think></think>Answer:")
            .await;
    }
}

#[tokio::test]
async fn an_effort_sets_reasoning_effort_and_such_a_model_cannot_be_off() {
    let model = TestModel::new(EFFORT, &[]);
    model.assert_prompt_suffix(None, "effort medium|").await;
    model.assert_prompt_suffix(Some(On), "effort medium|").await;
    for mode in [Low, Medium, High] {
        model
            .assert_prompt_suffix(Some(mode), &format!("effort {mode}|"))
            .await;
    }
    model.assert_refused(&[Off]).await;
}

#[tokio::test]
async fn an_effort_also_turns_thinking_on_and_must_have_its_own_effect() {
    let template = format!("{{% if enable_thinking %}}{EFFORT}{{% endif %}}");
    let model = TestModel::new(&template, &[]);
    model.assert_prompt_suffix(Some(Low), "effort low|").await;

    let model = TestModel::new("{% if reasoning_effort == 'high' %}long|{% endif %}", &[]);
    model.assert_prompt_suffix(Some(High), "long|").await;
    model.assert_refused(&[Low, Medium]).await;

    let raises = "{% if reasoning_effort == 'medium' %}{{ raise_exception('No') }}{% endif %}";
    let model = TestModel::new(&format!("{raises}{EFFORT}"), &[]);
    model.assert_prompt_suffix(Some(Low), "effort low|").await;
    model.assert_refused(&[Medium]).await;
}

#[tokio::test]
async fn a_model_that_always_thinks_cannot_be_off() {
    for marker in [
        "<think>",
        "[THINK]",
        "<unused94>thought",
        "<|channel>thought",
    ] {
        let model = TestModel::new(marker, &[]);
        model.assert_prompt_suffix(None, marker).await;
        model.assert_prompt_suffix(Some(On), marker).await;
        model.assert_refused(&[Off, High]).await;
    }
}

#[tokio::test]
async fn a_model_without_thinking_can_only_be_off() {
    let model = TestModel::new("", &["<unused94>", "<unused95>", "[/THINK]"]);
    model.assert_prompt_suffix(None, "Answer:").await;
    model.assert_prompt_suffix(Some(Off), "Answer:").await;
    model.assert_refused(&[On, Low, Medium, High]).await;
}

#[tokio::test]
async fn a_thinking_token_without_a_switch_guarantees_neither_setting() {
    let model = TestModel::new("", &["</think>"]);
    model.assert_refused(&[Off, On]).await;
}

#[tokio::test]
async fn medgemma_1_is_switched_by_a_system_text() {
    const INSTRUCTION: &str = "system: SYSTEM INSTRUCTION: think silently if needed.";
    let with_id = |id| TestModel {
        id,
        ..TestModel::new("", &["<unused94>", "<unused95>"])
    };
    let model = with_id("google/medgemma-27b-text-it");
    model.assert_prompt_suffix(None, "Answer:").await;
    model.assert_prompt_suffix(Some(Off), "Answer:").await;
    let on = model.resolve(Some(On), None).await.unwrap();
    assert_eq!(render(&on), format!("{INSTRUCTION}|user: Which?|"));
    let on = model.resolve(Some(On), Some("Be brief.")).await.unwrap();
    assert_eq!(
        render(&on),
        format!("{INSTRUCTION} Be brief.|user: Which?|")
    );

    let own_text = INSTRUCTION.strip_prefix("system: ");
    for mode in [None, Some(On)] {
        let on = model.resolve(mode, own_text).await.unwrap();
        assert_eq!(render(&on), format!("{INSTRUCTION}|user: Which?|"));
    }
    refusal(
        model.resolve(Some(Off), own_text).await,
        &["this system prompt"],
    );
    with_id("google/medgemma-4b-it").assert_refused(&[On]).await;
}

#[tokio::test]
async fn a_system_prompt_is_refused_where_the_template_rejects_or_drops_it() {
    let mut model = TestModel::new("", &[]);
    let accepted = model.resolve(None, Some("Be brief.")).await.unwrap();
    assert_eq!(render(&accepted), "system: Be brief.|user: Which?|Answer:");

    let raises =
        "{% if messages[0].role == 'system' %}{{ raise_exception('No system role') }}{% endif %}";
    for (template, reason) in [
        (raises, "No system role"),
        ("{{ messages[-1].content }}", "drops"),
    ] {
        model.template = template.into();
        model.resolve(None, None).await.unwrap();
        let result = model.resolve(None, Some("Be brief.")).await;
        refusal(result, &[model.id, "the system prompt", reason]);
    }
}

#[tokio::test]
async fn a_system_prompt_that_overrides_the_thinking_setting_is_refused() {
    let template = "{% if enable_thinking is false or '/no_think' in messages[0].content %}\
                    <think></think>{% endif %}";
    let model = TestModel::new(template, &["</think>"]);
    let result = model.resolve(Some(On), Some("/no_think")).await;
    refusal(result, &["\"on\"", "this system prompt"]);
}

#[tokio::test]
async fn a_strategy_replaces_the_models_settings() {
    let model = TestModel::new(ON_BY_DEFAULT, &["</think>"]);
    let off = model.resolve(Some(Off), Some("Be brief.")).await.unwrap();
    let strategy = Strategy {
        thinking: Some(On),
        system_prompt: Some(String::new()),
        ..Strategy::default()
    };
    let on = off.for_strategy(&strategy).unwrap();
    assert_eq!(render(&on), "user: Which?|");
    assert_eq!(
        render(&off),
        "system: Be brief.|user: Which?|<think></think>Answer:"
    );
}
