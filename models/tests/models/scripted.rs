//! A loopback endpoint that answers by a script.

use std::sync::atomic::{AtomicUsize, Ordering::SeqCst};
use std::sync::{Arc, Mutex};
use std::time::Duration;

use axum::body::Bytes;
use axum::http::{HeaderMap, StatusCode, Uri};
use axum::response::{IntoResponse, Response};
use axum::{Json, Router};
use medladder_core::generation::{Decoding, Generation, Prompt};
use medladder_core::model::ModelSpec;
use medladder_hub::Hub;
use medladder_models::{Environment, LanguageModel, ModelError, ResolvedModel};
use serde_json::{Value, json};

#[derive(Clone)]
pub struct Seen {
    pub path: String,
    pub headers: HeaderMap,
    pub body: Value,
}

pub struct Server {
    pub spec: ModelSpec,
    pub environment: Environment,
    pub most_at_once: Arc<AtomicUsize>,
    seen: Arc<Mutex<Vec<Seen>>>,
}

impl Server {
    /// The script gets the request's number, from 0, and its body.
    pub async fn new(script: impl Fn(usize, &Value) -> Response + Send + Sync + 'static) -> Self {
        Self::holding(Duration::ZERO, script).await
    }

    /// Holds each request for a while before it answers.
    pub async fn holding(
        delay: Duration,
        script: impl Fn(usize, &Value) -> Response + Send + Sync + 'static,
    ) -> Self {
        let seen = Arc::<Mutex<Vec<Seen>>>::default();
        let most_at_once = Arc::<AtomicUsize>::default();
        let shared = Arc::new((
            script,
            seen.clone(),
            most_at_once.clone(),
            AtomicUsize::new(0),
        ));
        let answer = move |uri: Uri, headers: HeaderMap, body: Bytes| async move {
            // `Null` for a GET.
            let body: Value = serde_json::from_slice(&body).unwrap_or_default();
            let (script, seen, most, open) = &*shared;
            let response = {
                let mut seen = seen.lock().unwrap();
                let response = script(seen.len(), &body);
                let path = uri.to_string();
                seen.push(Seen {
                    path,
                    headers,
                    body,
                });
                response
            };
            most.fetch_max(open.fetch_add(1, SeqCst) + 1, SeqCst);
            tokio::time::sleep(delay).await;
            open.fetch_sub(1, SeqCst);
            response
        };
        let listener = tokio::net::TcpListener::bind("127.0.0.1:0").await.unwrap();
        let spec = ModelSpec {
            endpoint: Some(format!("http://{}/v1", listener.local_addr().unwrap())),
            ..ModelSpec::named("scripted")
        };
        tokio::spawn(axum::serve(listener, Router::new().fallback(answer)).into_future());
        let mut environment = Environment::new(Hub::new("", "unused"));
        environment.patience = Duration::from_millis(500);
        Self {
            spec,
            environment,
            most_at_once,
            seen,
        }
    }

    pub fn set_key(&mut self, key: &str) {
        self.spec.key_variable = Some("TEST_API_KEY".into());
        self.environment
            .keys
            .insert("TEST_API_KEY".into(), key.into());
    }

    pub async fn resolve(&self) -> Result<ResolvedModel, ModelError> {
        ResolvedModel::resolve_in(&self.spec, &self.environment).await
    }

    pub async fn client(&self) -> Client {
        let resolved = self.resolve().await.unwrap();
        let model = resolved.load(&|_| {}).await.unwrap();
        Client { resolved, model }
    }

    pub fn seen(&self) -> Vec<Seen> {
        self.seen.lock().unwrap().clone()
    }

    /// One field of every request so far.
    pub fn sent(&self, field: &str) -> Value {
        self.seen()
            .iter()
            .map(|seen| seen.body[field].clone())
            .collect()
    }
}

pub struct Client {
    pub resolved: ResolvedModel,
    pub model: Arc<dyn LanguageModel>,
}

impl Client {
    pub async fn ask(&self) -> Result<Generation, ModelError> {
        self.ask_with(&crate::chat("Which?"), &crate::decoding())
            .await
    }

    pub async fn ask_plain(&self) -> Result<Generation, ModelError> {
        let prompt = Prompt::Plain("Which?\nAnswer:".into());
        self.ask_with(&prompt, &crate::decoding()).await
    }

    pub async fn ask_with(
        &self,
        prompt: &Prompt,
        decoding: &Decoding,
    ) -> Result<Generation, ModelError> {
        self.model
            .generate(&self.resolved.render(prompt)?, decoding, 0)
            .await
    }
}

pub fn choice(choice: Value) -> Response {
    choice_with_usage(choice, json!({"prompt_tokens": 11, "completion_tokens": 3}))
}

pub fn choice_with_usage(choice: Value, usage: Value) -> Response {
    Json(json!({"choices": [choice], "usage": usage})).into_response()
}

pub fn reply(content: &str, finish_reason: &str) -> Response {
    choice(json!({"message": {"content": content}, "finish_reason": finish_reason}))
}

pub fn error(status: u16, message: &str) -> Response {
    let body = Json(json!({"error": {"message": message}}));
    (StatusCode::from_u16(status).unwrap(), body).into_response()
}
