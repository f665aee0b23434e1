use std::sync::Mutex;

use medladder_core::model::PromptFormat::{Chat, Plain};
use medladder_core::model::{ModelIdentity, ModelSpec, Precision, SMALL_MODEL, YI_34B};
use medladder_models::{Loading, default_model_for};
use serde_json::json;

use crate::folders::{CHATML, Site, machine, yi_config};
use crate::{chat, refusal};

async fn site_with_yi() -> (Site, ModelSpec) {
    let site = Site::new().await;
    site.put_yi(YI_34B);
    (site, ModelSpec::named(YI_34B))
}

fn pinned(identity: &ModelIdentity) -> ModelSpec {
    ModelSpec {
        revision: identity.revision.clone(),
        precision: identity.precision,
        format: Some(identity.format),
        context_length: identity.context_length,
        ..ModelSpec::named(&identity.id)
    }
}

#[tokio::test]
async fn resolving_touches_no_weights_and_loading_fetches_only_the_shards() {
    let (mut site, mut spec) = site_with_yi().await;
    site.environment.machine = machine(&[(48, 48), (48, 48)]);
    let model = site.resolve(&spec).await.unwrap();
    let identity = model.identity();
    assert_eq!(
        (identity.precision, identity.format),
        (Some(Precision::Bf16), Plain)
    );
    assert_eq!(identity.context_length, Some(4096));
    assert_eq!(model.devices(), ["cuda:0", "cuda:1"]);
    assert_eq!(
        model.device_description().unwrap(),
        "cuda:0 (Test), cuda:1 (Test)"
    );
    assert_eq!(model.download_bytes(), 20);
    assert!(site.downloaded_weights().is_empty());

    spec.device = Some("cpu".into());
    let model = site.resolve(&spec).await.unwrap();
    let steps = Mutex::new(Vec::new());
    let loaded = model.load(&|step| steps.lock().unwrap().push(step)).await;
    assert!(
        !loaded
            .err()
            .expect("the shards are not real")
            .is_transient()
    );
    let ending = [
        Loading::Downloading {
            done: 20,
            total: 20,
        },
        Loading::Starting,
    ];
    assert!(steps.into_inner().unwrap().ends_with(&ending));
    assert_eq!(
        site.downloaded_weights(),
        ["1.safetensors", "2.safetensors"]
    );
    assert_eq!(model.download_bytes(), 0);
}

#[tokio::test]
async fn a_model_that_cannot_fit_is_refused_with_the_numbers() {
    let (mut site, spec) = site_with_yi().await;
    site.environment.machine = machine(&[(24, 24)]);
    assert!(!refusal(site.resolve(&spec).await, &["68.8 GB", "25.8 GB"]).is_transient());
    assert_eq!(site.hub.downloads(), ["config.json"]);
}

#[tokio::test]
async fn memory_in_use_stops_loading_but_not_resolving() {
    let (mut site, spec) = site_with_yi().await;
    site.environment.machine = machine(&[(80, 5)]);
    let model = site.resolve(&spec).await.unwrap();
    assert!(refusal(model.load(&|_| {}).await, &["Other programs", "5.4 GB"]).is_transient());
    assert!(site.downloaded_weights().is_empty());
}

#[tokio::test]
async fn yi_is_the_default_only_where_gpus_hold_it() {
    let mut site = Site::new().await;
    for (cards, expected) in [
        (&[(80, 1)][..], YI_34B),
        (&[(40, 40), (40, 40)], YI_34B),
        (&[(48, 48)], SMALL_MODEL),
        (&[], SMALL_MODEL),
    ] {
        site.environment.machine = machine(cards);
        assert_eq!(
            default_model_for(&site.environment).await,
            expected,
            "{cards:?}"
        );
    }
}

#[tokio::test]
async fn what_cannot_be_honoured_is_refused_by_name() {
    let (site, mut spec) = site_with_yi().await;
    spec.context_length = Some(8192);
    refusal(site.resolve(&spec).await, &["4096", "8192"]);
    spec.context_length = None;

    for (file, named) in [
        ("2.safetensors", "lacks 2.safetensors"),
        ("model.safetensors.index.json", "saved as safetensors"),
    ] {
        std::fs::remove_file(site.folder(YI_34B).join(file)).unwrap();
        refusal(site.resolve(&spec).await, &[named]);
    }
    let mut config = yi_config();
    config["quantization_config"] = json!({"bits": 4});
    site.put(YI_34B, "config.json", config);
    refusal(site.resolve(&spec).await, &[YI_34B, "quantization_config"]);

    refusal(
        site.resolve(&ModelSpec::named("team/absent")).await,
        &["hub has no team/absent"],
    );
    refusal(
        site.resolve(&ModelSpec::named("./absent")).await,
        &["folder ./absent"],
    );
}

#[tokio::test]
async fn a_pinned_hub_model_stays_the_same_after_the_hub_moves_on() {
    let (site, spec) = site_with_yi().await;
    let first = site.resolve(&spec).await.unwrap();
    site.put(YI_34B, "README.md", "News");
    assert_ne!(
        site.resolve(&spec).await.unwrap().identity(),
        first.identity()
    );
    let again = site.resolve(&pinned(first.identity())).await.unwrap();
    assert_eq!(again.identity(), first.identity());
}

#[tokio::test]
async fn a_folders_revision_follows_its_model_files() {
    let (site, _) = site_with_yi().await;
    let folder = site.folder(YI_34B).display().to_string();
    let first = site
        .resolve(&ModelSpec::named(format!("{folder}/../Yi-34B/")))
        .await
        .unwrap();
    assert_eq!((&first.identity().id, first.download_bytes()), (&folder, 0));

    site.put(YI_34B, "notes.txt", "Harmless");
    let spec = pinned(first.identity());
    assert_eq!(
        site.resolve(&spec).await.unwrap().identity(),
        first.identity()
    );
    site.put(YI_34B, "2.safetensors", "Trained further");
    refusal(site.resolve(&spec).await, &["Start a new run"]);
    refusal(first.load(&|_| {}).await, &["Start a new run"]);
}

#[tokio::test]
async fn chat_is_the_default_only_for_a_tuned_model_with_a_template() {
    let site = Site::new().await;
    for (id, end_token, template, expected) in [
        ("chat/Yi-34B", 2, Some(CHATML), Plain),
        ("team/Meditron-7B", 2, Some(CHATML), Plain),
        ("team/Yi-34B-Chat", 2, Some(CHATML), Chat),
        ("team/Qwen3-8B", 7, Some(CHATML), Chat),
        ("team/Qwen3-8B-Base", 7, Some(CHATML), Plain),
        ("team/Old-Instruct", 2, None, Plain),
    ] {
        site.put_yi(id);
        site.put(
            id,
            "generation_config.json",
            json!({"eos_token_id": end_token}),
        );
        site.put(
            id,
            "tokenizer_config.json",
            json!({"chat_template": template}),
        );
        let model = site.resolve(&ModelSpec::named(id)).await.unwrap();
        assert_eq!(model.identity().format, expected, "{id}");
    }
    let mut spec = ModelSpec::named("team/Old-Instruct");
    spec.format = Some(Chat);
    refusal(site.resolve(&spec).await, &["no chat template"]);
}

#[tokio::test]
async fn the_heading_is_appended_unless_the_model_thinks_first() {
    let (site, mut spec) = site_with_yi().await;
    spec.format = Some(Chat);
    for (opening, think_token, heading) in [
        ("", false, "Answer:"),
        ("<think>", false, ""),
        ("", true, ""),
        ("<think></think>", true, "Answer:"),
    ] {
        site.put(
            YI_34B,
            "chat_template.jinja",
            format!("{{{{ messages[0].content }}}}|{opening}"),
        );
        let added = if think_token {
            json!({"</think>": 9000})
        } else {
            json!({})
        };
        site.put(YI_34B, "added_tokens.json", added);
        let rendered = site
            .resolve(&spec)
            .await
            .unwrap()
            .render(&chat("Which?"))
            .unwrap();
        assert_eq!(rendered.text(), format!("Which?|{opening}{heading}"));
    }
}
