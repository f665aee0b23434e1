//! A running server, and the people who call it.

use std::process::Stdio;

use reqwest::header::{AUTHORIZATION, COOKIE, HeaderMap, SET_COOKIE};
use reqwest::redirect::Policy;
use reqwest::{Client, Method, RequestBuilder, Response, StatusCode};
use serde_json::{Value, json};
use tokio::io::{AsyncBufReadExt, BufReader};
use tokio::process::{Child, Command};

use crate::lab::Lab;

pub const PASSWORD: &str = "a long enough password";

pub struct Server {
    pub address: String,
    pub process: Child,
    /// The admin named "owner".
    pub owner: Api,
}

/// Somebody's way to the server. It follows no redirects.
#[derive(Clone)]
pub struct Api {
    /// With a share link's prefix, for a visitor.
    pub address: String,
    pub client: Client,
}

pub struct Answer {
    pub status: StatusCode,
    /// A string, if it was not JSON.
    pub body: Value,
}

impl Answer {
    pub async fn of(request: RequestBuilder) -> Self {
        let response = request.send().await.unwrap();
        let (status, text) = (response.status(), response.text().await.unwrap());
        Self {
            status,
            body: serde_json::from_str(&text).unwrap_or(Value::String(text)),
        }
    }

    #[track_caller]
    pub fn ok(self) -> Value {
        assert!(self.status.is_success(), "{}: {}", self.status, self.body);
        self.body
    }
}

impl Api {
    fn with_headers(address: &str, headers: HeaderMap) -> Self {
        let client = Client::builder()
            .redirect(Policy::none())
            .default_headers(headers);
        Self {
            address: address.to_owned(),
            client: client.build().unwrap(),
        }
    }

    pub fn anonymous(address: &str) -> Self {
        Self::with_headers(address, HeaderMap::new())
    }

    pub fn with_token(address: &str, token: &str) -> Self {
        let bearer = format!("Bearer {}", token.trim()).parse().unwrap();
        Self::with_headers(address, HeaderMap::from_iter([(AUTHORIZATION, bearer)]))
    }

    /// With the session that a form's answer began.
    pub fn with_session(address: &str, answer: &Response) -> Self {
        assert_eq!(answer.status(), StatusCode::SEE_OTHER);
        let cookie = answer.headers()[SET_COOKIE]
            .to_str()
            .unwrap()
            .split(';')
            .next()
            .unwrap();
        Self::with_headers(
            address,
            HeaderMap::from_iter([(COOKIE, cookie.parse().unwrap())]),
        )
    }

    /// `path` is any of the server's.
    pub fn open(&self, method: Method, path: &str) -> RequestBuilder {
        self.client
            .request(method, format!("{}{path}", self.address))
    }

    /// `path` follows /api/v1, as in the methods below.
    pub fn request(&self, method: Method, path: &str) -> RequestBuilder {
        self.open(method, &format!("/api/v1{path}"))
    }

    pub async fn get(&self, path: &str) -> Answer {
        Answer::of(self.request(Method::GET, path)).await
    }

    pub async fn post(&self, path: &str, body: Value) -> Answer {
        Answer::of(self.request(Method::POST, path).json(&body)).await
    }

    pub async fn put(&self, path: &str, body: Value) -> Answer {
        Answer::of(self.request(Method::PUT, path).json(&body)).await
    }

    pub async fn delete(&self, path: &str) -> Answer {
        Answer::of(self.request(Method::DELETE, path)).await
    }

    /// The holder of a new share link. `subject` is such as `{"run": 1}`.
    pub async fn share(&self, subject: Value, with_comments: bool) -> Self {
        let request = json!({"subject": subject, "terms": {"with_comments": with_comments}});
        let link = self.post("/shares", request).await.ok();
        Self::anonymous(&format!(
            "{}{}",
            self.address,
            link["path"].as_str().unwrap()
        ))
    }
}

/// Sends the form for signing in or joining.
pub async fn submit(url: &str, name: &str, password: &str) -> Response {
    let form = Api::anonymous(url)
        .open(Method::POST, "")
        .form(&[("name", name), ("password", password)]);
    form.send().await.unwrap()
}

impl Server {
    /// A newcomer, with a browser's session.
    pub async fn join(&self, name: &str, role: &str) -> Api {
        let link = self
            .owner
            .post("/invitations", json!({"role": role}))
            .await
            .ok();
        let url = format!("{}{}", self.address, link["path"].as_str().unwrap());
        Api::with_session(&self.address, &submit(&url, name, PASSWORD).await)
    }
}

impl Lab {
    pub async fn serve(&self) -> Server {
        self.serve_with(
            self.command("serve --listen 127.0.0.1:0")
                // The tests' build embeds no site, and would warn of it in every test.
                .env("MEDLADDER_LOG", "warn,medladder::http::site=error")
                .stderr(Stdio::inherit()),
        )
        .await
    }

    /// The first start makes the owner, with the link that it prints.
    pub async fn serve_with(&self, command: &mut Command) -> Server {
        let mut process = command.spawn().unwrap();
        let mut lines = BufReader::new(process.stdout.as_mut().unwrap()).lines();
        let mut last_word = async || {
            let line = lines.next_line().await.unwrap().unwrap();
            line.rsplit(' ').next().unwrap().to_owned()
        };
        let address = last_word().await;
        if self.count("people").await == 0 {
            let link = last_word().await;
            let secret = link.rsplit('/').next().unwrap();
            submit(&format!("{address}/join/{secret}"), "owner", PASSWORD).await;
        }
        let owner = Api::with_token(&address, &self.run("people token owner").await.ok());
        Server {
            address,
            process,
            owner,
        }
    }
}
