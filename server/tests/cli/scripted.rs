//! An OpenAI-compatible server whose replies a test decides.

use std::sync::{Arc, Mutex};

use axum::body::Body;
use axum::extract::State;
use axum::http::{HeaderMap, StatusCode};
use axum::response::{IntoResponse, Response};
use axum::routing::post;
use axum::{Json, Router};
use serde_json::{Value, json};
use tokio::sync::Semaphore;

/// One request, about the last question in its prompt.
#[derive(Clone, Debug)]
pub struct Asked {
    pub body: Value,
    pub authorization: Option<String>,
    /// The messages' contents joined by blank lines, or the plain prompt.
    pub prompt: String,
    pub is_teacher: bool,
    /// The number after "Case", which is the row in the banks that tests write.
    pub case: u32,
    pub options: Vec<String>,
    /// How many requests with this prompt came before.
    pub repeat: usize,
}

impl Asked {
    fn new(headers: &HeaderMap, body: Value, earlier: &[Self]) -> Self {
        let prompt = match body["messages"].as_array() {
            Some(messages) => Vec::from_iter(
                messages
                    .iter()
                    .map(|message| message["content"].as_str().unwrap()),
            )
            .join("\n\n"),
            None => body["prompt"].as_str().unwrap().to_owned(),
        };
        let last = prompt.rsplit("Question:").next().unwrap();
        let case = last
            .split_once("Case ")
            .and_then(|(_, rest)| rest.split(':').next()?.parse().ok());
        let options = last
            .lines()
            .filter(|line| line.get(1..3) == Some(". "))
            .map(|line| line[3..].to_owned());
        Self {
            authorization: headers
                .get("authorization")
                .map(|value| value.to_str().unwrap().to_owned()),
            is_teacher: prompt.contains("### Options:"),
            case: case.unwrap_or(u32::MAX),
            options: options.collect(),
            repeat: earlier
                .iter()
                .filter(|other| other.prompt == prompt)
                .count(),
            prompt,
            body,
        }
    }

    /// A reasoned reply for the option whose text starts so, under the letter that it is shown with.
    pub fn choose(&self, start: &str) -> Reply {
        let position = self
            .options
            .iter()
            .position(|option| option.starts_with(start))
            .unwrap();
        let letter = char::from(b'A' + position as u8);
        Reply::text(&format!(
            "Explanation: The findings in case {} all point one way.\nAnswer: {letter}",
            self.case
        ))
    }

    pub fn seed(&self) -> u64 {
        self.body["seed"].as_u64().unwrap()
    }

    pub fn is_greedy(&self) -> bool {
        self.body["temperature"] == 0.0
    }
}

pub enum Reply {
    Finished {
        text: String,
        reason: &'static str,
    },
    Error(StatusCode, &'static str),
    /// Any body, with a status of success.
    Raw(Body),
}

impl Reply {
    pub fn text(text: &str) -> Self {
        Self::Finished {
            text: text.to_owned(),
            reason: "stop",
        }
    }

    pub fn unreadable() -> Self {
        Self::text("That is hard to tell.")
    }

    pub fn cut_off() -> Self {
        Self::Finished {
            text: "Let us first consider the".to_owned(),
            reason: "length",
        }
    }
}

struct Script {
    reply: Box<dyn Fn(&Asked) -> Reply + Send + Sync>,
    asked: Mutex<Vec<Asked>>,
    allowance: Semaphore,
}

pub struct Endpoint {
    pub url: String,
    script: Arc<Script>,
}

impl Endpoint {
    pub async fn start(reply: impl Fn(&Asked) -> Reply + Send + Sync + 'static) -> Self {
        let endpoint = Self::stalled(reply).await;
        endpoint.allow_all();
        endpoint
    }

    /// Holds every request until some are allowed.
    pub async fn stalled(reply: impl Fn(&Asked) -> Reply + Send + Sync + 'static) -> Self {
        let script = Arc::new(Script {
            reply: Box::new(reply),
            asked: Mutex::default(),
            allowance: Semaphore::new(0),
        });
        let routes = Router::new()
            .route("/v1/chat/completions", post(answer))
            .route("/{prefix}/v1/chat/completions", post(answer))
            .route("/v1/completions", post(answer));
        let listener = tokio::net::TcpListener::bind("127.0.0.1:0").await.unwrap();
        let url = format!("http://{}/v1", listener.local_addr().unwrap());
        tokio::spawn(axum::serve(listener, routes.with_state(Arc::clone(&script))).into_future());
        Self { url, script }
    }

    pub fn allow(&self, replies: usize) {
        self.script.allowance.add_permits(replies);
    }

    /// Takes back what is left of earlier allowances.
    pub fn allow_exactly(&self, replies: usize) {
        self.script.allowance.forget_permits(self.allowed());
        self.allow(replies);
    }

    /// How many more replies would be given.
    pub fn allowed(&self) -> usize {
        self.script.allowance.available_permits()
    }

    pub fn allow_all(&self) {
        self.script.allowance.close();
    }

    /// The requests that arrived since the last call.
    pub fn take_asked(&self) -> Vec<Asked> {
        std::mem::take(&mut self.script.asked.lock().unwrap())
    }
}

async fn answer(
    State(script): State<Arc<Script>>,
    headers: HeaderMap,
    Json(body): Json<Value>,
) -> Response {
    let asked = {
        let mut earlier = script.asked.lock().unwrap();
        let asked = Asked::new(&headers, body, &earlier);
        earlier.push(asked.clone());
        asked
    };
    if let Ok(permit) = script.allowance.acquire().await {
        permit.forget();
    }
    match (script.reply)(&asked) {
        Reply::Error(status, message) => {
            (status, Json(json!({"error": {"message": message}}))).into_response()
        }
        Reply::Raw(body) => Response::new(body),
        Reply::Finished { text, reason } => {
            let choice = match asked.body["messages"] {
                Value::Null => json!({"text": text, "finish_reason": reason}),
                _ => {
                    json!({"message": {"role": "assistant", "content": text}, "finish_reason": reason})
                }
            };
            let usage = json!({"prompt_tokens": 100, "completion_tokens": 7});
            Json(json!({"choices": [choice], "usage": usage})).into_response()
        }
    }
}
