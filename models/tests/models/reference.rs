//! From text to result through the real engine, against transformers, lm-eval and
//! sentence-transformers.

use std::path::PathBuf;
use std::sync::Arc;

use futures::future::try_join_all;
use medladder_core::generation::{Decoding, FinishReason, Message, Prompt, Sampling};
use medladder_core::model::{DEFAULT_EMBEDDER, ModelSpec, Precision, PromptFormat, SMALL_MODEL};
use medladder_models::{Embedding, LanguageModel, ModelError, ResolvedEmbedder, ResolvedModel};
use serde::Deserialize;
use serde::de::DeserializeOwned;

use crate::decoding;

fn shared<T: DeserializeOwned>(path: &str) -> Option<Vec<T>> {
    let Some(folder) = std::env::var_os("MEDLADDER_SHARED") else {
        println!("skipped: MEDLADDER_SHARED is not set");
        return None;
    };
    let text = std::fs::read_to_string(PathBuf::from(folder).join(path)).unwrap();
    Some(
        text.lines()
            .map(|line| serde_json::from_str(line).unwrap())
            .collect(),
    )
}

async fn small_model(context_length: Option<u32>) -> (ResolvedModel, Arc<dyn LanguageModel>) {
    let spec = ModelSpec {
        precision: Some(Precision::F32),
        device: Some("cpu".into()),
        context_length,
        ..ModelSpec::named(SMALL_MODEL)
    };
    let resolved = ResolvedModel::resolve(&spec).await.unwrap();
    let model = resolved.load(&|_| {}).await.unwrap();
    (resolved, model)
}

fn greedy(max_tokens: u32, stops: &[&str]) -> Decoding {
    Decoding {
        sampling: Sampling::GREEDY,
        max_tokens,
        stops: stops.iter().map(|stop| stop.to_string()).collect(),
        ..decoding()
    }
}

#[derive(Deserialize)]
struct Greedy {
    messages: Option<Vec<Message>>,
    prompt: String,
    prompt_token_ids: Vec<u32>,
    text: String,
}

#[tokio::test]
async fn prompts_and_greedy_text_equal_transformers() {
    let Some(rows) = shared::<Greedy>("reference/greedy_smollm2_135m.jsonl") else {
        return;
    };
    let (resolved, model) = small_model(None).await;
    assert_eq!(resolved.identity().format, PromptFormat::Chat);
    let mut prompts = Vec::new();
    for row in &rows {
        let prompt = match row.messages.clone() {
            Some(messages) => Prompt::Chat {
                messages,
                reply_start: String::new(),
            },
            None => Prompt::Plain(row.prompt.clone()),
        };
        let rendered = resolved.render(&prompt).unwrap();
        assert_eq!(rendered.text(), row.prompt);
        assert_eq!(rendered.ids().unwrap(), row.prompt_token_ids);
        prompts.push(rendered);
    }

    let limit = greedy(48, &[]);
    let requests = prompts
        .iter()
        .zip(0..)
        .map(|(prompt, row)| model.generate(prompt, &limit, row));
    for (got, row) in try_join_all(requests).await.unwrap().iter().zip(&rows) {
        assert_eq!(
            (&got.text, got.finish_reason),
            (&row.text, FinishReason::Length)
        );
        assert_eq!(got.prompt_tokens, Some(row.prompt_token_ids.len() as u32));
        assert_eq!(got.completion_tokens, Some(48));
    }

    let stop = &rows[0].text[21..30];
    let got = model
        .generate(&prompts[0], &greedy(48, &[stop]), 0)
        .await
        .unwrap();
    let before_stop = rows[0].text.split(stop).next().unwrap();
    assert_eq!(
        (&*got.text, got.finish_reason),
        (before_stop, FinishReason::Stop)
    );
}

#[derive(Deserialize)]
struct Scored {
    prompt: String,
    continuations: Vec<String>,
    loglikelihoods: Vec<f64>,
}

#[tokio::test]
async fn scores_equal_lm_evals() {
    let Some(rows) = shared::<Scored>("reference/lm_eval_medqa.jsonl") else {
        return;
    };
    let (resolved, model) = small_model(None).await;
    let tokens = |row: &Scored| {
        resolved
            .render(&Prompt::Plain(row.prompt.clone()))
            .unwrap()
            .tokens()
    };
    // transformers' count. SmolLM2's tokenizer.json on its own gives four fewer.
    assert_eq!(rows.iter().map(tokens).sum::<u32>(), 21_467);

    let requests = (rows.iter().zip(0..))
        .map(|(row, group)| model.score(&row.prompt, &row.continuations, group));
    let mut largest_gap: f64 = 0.0;
    for (got, row) in try_join_all(requests).await.unwrap().iter().zip(&rows) {
        assert_eq!(
            (got.loglikelihoods.len(), got.prompt_tokens),
            (4, tokens(row))
        );
        for (got, expected) in got.loglikelihoods.iter().zip(&row.loglikelihoods) {
            assert!((got - expected).abs() < 0.002, "{got} against {expected}");
            largest_gap = largest_gap.max((got - expected).abs());
        }
    }
    println!("largest gap to lm-eval: {largest_gap:.1e}");

    // lm-eval moves a context's trailing space to the candidate.
    let moved = model
        .score(&format!("{} ", rows[0].prompt), &["A".into()], 0)
        .await
        .unwrap();
    assert!((moved.loglikelihoods[0] - rows[0].loglikelihoods[0]).abs() < 0.002);
}

#[tokio::test]
async fn a_reply_ends_with_its_turn_or_its_context_and_nothing_is_cut_to_fit() {
    let (resolved, model) = small_model(Some(96)).await;
    let limit = greedy(500, &[]);
    let greeting = resolved
        .render(&crate::chat("What is the capital of France?"))
        .unwrap();
    let got = model.generate(&greeting, &limit, 0).await.unwrap();
    assert_eq!(got.finish_reason, FinishReason::Stop);
    assert!(
        got.text.contains("Paris") && !got.text.contains("<|"),
        "{}",
        got.text
    );

    let words = |count| {
        resolved
            .render(&Prompt::Plain(" one two".repeat(count)))
            .unwrap()
    };
    let got = model.generate(&words(46), &limit, 0).await.unwrap();
    assert_eq!(
        (got.finish_reason, got.completion_tokens),
        (FinishReason::Length, Some(4))
    );
    let full = words(48);
    assert!(matches!(
        model.generate(&full, &limit, 0).await,
        Err(ModelError::TooLong(_))
    ));
    let scored = model.score(full.text(), &[" one".into()], 0).await;
    assert!(matches!(scored, Err(ModelError::TooLong(_))));

    model.shut_down().await;
    assert!(
        model
            .generate(&greeting, &limit, 0)
            .await
            .unwrap_err()
            .is_transient()
    );
}

#[derive(Deserialize)]
struct Question {
    question: String,
}

#[derive(Deserialize)]
struct Nearest {
    neighbours: Vec<usize>,
    similarities: Vec<f32>,
}

fn stems(split: &str) -> Option<Vec<String>> {
    let questions = shared::<Question>(&format!("data/medqa/phrases_no_exclude_{split}.jsonl"))?;
    Some(questions.into_iter().map(|row| row.question).collect())
}

#[tokio::test]
async fn neighbours_and_truncation_equal_sentence_transformers() {
    let nearest = shared::<Nearest>("reference/knn_medqa.jsonl");
    let (Some(nearest), Some(test), Some(pool)) = (nearest, stems("test"), stems("dev")) else {
        return;
    };
    let resolved = ResolvedEmbedder::resolve(DEFAULT_EMBEDDER, None, Some("cpu"))
        .await
        .unwrap();
    assert_eq!(resolved.max_tokens(), 256);
    let embedder = resolved.load(&|_| {}).await.unwrap();

    let questions = embedder.embed(&test[..nearest.len()]).await.unwrap();
    let pool = embedder.embed(&pool).await.unwrap();
    let truncated = |all: &[Embedding]| all.iter().filter(|one| one.truncated).count();
    assert_eq!((truncated(&questions), truncated(&pool)), (10, 129));

    for (question, expected) in questions.iter().zip(&nearest) {
        let cosine = |other: &Embedding| {
            question
                .vector
                .iter()
                .zip(&other.vector)
                .map(|(a, b)| a * b)
                .sum()
        };
        let cosines: Vec<f32> = pool.iter().map(cosine).collect();
        let mut ranked = cosines.clone();
        ranked.sort_by(|a, b| b.total_cmp(a));
        // Each neighbour has its cosine, and that cosine its rank. Near ties may swap.
        for (rank, &row) in expected.neighbours.iter().enumerate() {
            for got in [cosines[row], ranked[rank]] {
                let expected = expected.similarities[rank];
                assert!((got - expected).abs() < 1e-5, "{got} against {expected}");
            }
        }
    }
    assert_eq!(embedder.embed(&[]).await.unwrap(), []);
    embedder.shut_down().await;
}
