//! A loopback server that offers a folder as the hub offers its repositories.

use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};

use axum::extract::State;
use axum::http::{HeaderMap, StatusCode, Uri, header};
use axum::response::{IntoResponse, Response};
use axum::{Json, Router};
use medladder_hub::Hub;
use serde_json::{Value, json};
use sha2::{Digest, Sha256};
use tokio::task::JoinHandle;
use walkdir::{DirEntry, WalkDir};

/// Small, so that clients have to follow the links between pages.
const PAGE: usize = 5;

/// Serves `models/OWNER/NAME/…` and `datasets/OWNER/NAME/…` of a folder, until it is dropped.
/// A repository has one commit, `main`, which changes when its files do.
pub struct StandIn {
    endpoint: String,
    site: Arc<Site>,
    server: JoinHandle<()>,
}

#[derive(Default)]
struct Site {
    root: PathBuf,
    token: Mutex<Option<String>>,
    expired_token: Mutex<Option<String>>,
    /// How many more requests get a 429, and the reset time in seconds that it reports.
    rate_limit: Mutex<(usize, u32)>,
    damage: Mutex<bool>,
    most_bytes: Mutex<Option<usize>>,
    downloads: Mutex<Vec<String>>,
}

impl StandIn {
    pub async fn serve(root: impl Into<PathBuf>) -> std::io::Result<Self> {
        let listener = tokio::net::TcpListener::bind("127.0.0.1:0").await?;
        let endpoint = format!("http://{}", listener.local_addr()?);
        let site = Arc::new(Site {
            root: root.into(),
            ..Site::default()
        });
        let router = Router::new().fallback(answer).with_state(site.clone());
        let server = tokio::spawn(async move {
            axum::serve(listener, router).await.ok();
        });
        Ok(Self {
            endpoint,
            site,
            server,
        })
    }

    /// The value for `HF_ENDPOINT`.
    pub fn endpoint(&self) -> &str {
        &self.endpoint
    }

    pub fn hub(&self, cache: impl Into<PathBuf>) -> Hub {
        Hub::new(&self.endpoint, cache)
    }

    /// Gates every repository: anyone may list its files, but downloads need this token.
    pub fn require_token(&self, token: &str) {
        *self.site.token.lock().unwrap() = Some(token.to_owned());
    }

    /// Answers 401 to every request with this token, also for a public repository.
    pub fn expire_token(&self, token: &str) {
        *self.site.expired_token.lock().unwrap() = Some(token.to_owned());
    }

    /// Answers 429 to the next `request_count` requests.
    pub fn set_rate_limit(&self, request_count: usize, reset_seconds: u32) {
        *self.site.rate_limit.lock().unwrap() = (request_count, reset_seconds);
    }

    /// How many more requests will get a 429.
    pub fn get_rate_limited_count(&self) -> usize {
        self.site.rate_limit.lock().unwrap().0
    }

    /// Whether files are sent with wrong bytes.
    pub fn damage_downloads(&self, damage: bool) {
        *self.site.damage.lock().unwrap() = damage;
    }

    /// Ends every answer to a download after this many bytes.
    pub fn break_downloads_after(&self, bytes: Option<usize>) {
        *self.site.most_bytes.lock().unwrap() = bytes;
    }

    /// The path of each file that was sent from its beginning, in order.
    pub fn downloads(&self) -> Vec<String> {
        self.site.downloads.lock().unwrap().clone()
    }
}

impl Drop for StandIn {
    fn drop(&mut self) {
        self.server.abort();
    }
}

struct Repository {
    folder: PathBuf,
    commit: String,
    /// As the hub lists them.
    files: Vec<Value>,
}

impl Repository {
    fn open(root: &Path, name: [&str; 3], revision: &str) -> Option<Self> {
        let folder = root.join(name.join("/"));
        let describe = |entry: DirEntry| {
            let bytes = std::fs::read(entry.path()).ok()?;
            Some(json!({
                "type": "file", "path": entry.path().strip_prefix(&folder).ok()?, "size": bytes.len(),
                "oid": "", "lfs": {"oid": hex::encode(Sha256::digest(&bytes))},
            }))
        };
        let entries = WalkDir::new(&folder).follow_links(true).sort_by_file_name();
        let files = Vec::from_iter(entries.into_iter().flatten().filter_map(describe));
        let digest = Sha256::digest(serde_json::to_vec(&files).ok()?);
        let commit = hex::encode(&digest[..20]);
        let exists = !files.is_empty() && (revision == "main" || revision == commit);
        exists.then_some(Self {
            folder,
            commit,
            files,
        })
    }

    fn tree(&self, uri: &Uri) -> Response {
        let cursor = uri.query().and_then(|query| query.split_once("cursor="));
        let start = cursor.and_then(|(_, at)| at.parse().ok()).unwrap_or(0);
        let entries: Value = self.files.iter().skip(start).take(PAGE).cloned().collect();
        let next = start + PAGE;
        let link = format!(
            "<{}?recursive=true&cursor={next}>; rel=\"next\"",
            uri.path()
        );
        let link = (next < self.files.len()).then_some([(header::LINK, link)]);
        (link, Json(entries)).into_response()
    }

    fn file(&self, site: &Site, path: &str, request: &HeaderMap) -> Option<Response> {
        let sent = |name| request.get(name).and_then(|value| value.to_str().ok());
        if let Some(token) = &*site.token.lock().unwrap()
            && sent(header::AUTHORIZATION) != Some(&format!("Bearer {token}"))
        {
            return Some(StatusCode::UNAUTHORIZED.into_response());
        }
        self.files.iter().find(|file| file["path"] == path)?;
        let content = std::fs::read(self.folder.join(path)).ok()?;
        let range = sent(header::RANGE).and_then(|range| range.strip_prefix("bytes="));
        let (status, first) = match range {
            Some(range) => (
                StatusCode::PARTIAL_CONTENT,
                range.strip_suffix('-')?.parse().ok()?,
            ),
            None => (StatusCode::OK, 0),
        };
        if first == 0 {
            site.downloads.lock().unwrap().push(path.to_owned());
        }
        let mut body = content.get(first..)?.to_vec();
        body.truncate(site.most_bytes.lock().unwrap().unwrap_or(usize::MAX));
        if *site.damage.lock().unwrap() {
            body.fill(0);
        }
        Some((status, body).into_response())
    }
}

impl Site {
    fn find_rejection(&self, request: &HeaderMap) -> Option<Response> {
        if let (request_count @ 1.., reset_seconds) = &mut *self.rate_limit.lock().unwrap() {
            *request_count -= 1;
            let headers = [("ratelimit", format!("\"api\";r=0;t={reset_seconds}"))];
            return Some((StatusCode::TOO_MANY_REQUESTS, headers).into_response());
        }
        let expired = format!("Bearer {}", self.expired_token.lock().unwrap().as_ref()?);
        (*request.get(header::AUTHORIZATION)? == expired)
            .then(|| StatusCode::UNAUTHORIZED.into_response())
    }
}

async fn answer(State(site): State<Arc<Site>>, uri: Uri, request: HeaderMap) -> Response {
    if let Some(rejection) = site.find_rejection(&request) {
        return rejection;
    }
    let parts: Vec<&str> = uri.path().split('/').skip(1).collect();
    let open = |name, revision| Repository::open(&site.root, name, revision);
    let file = |name, revision, path: &[&str]| {
        open(name, revision)?.file(&site, &path.join("/"), &request)
    };
    let response = match parts[..] {
        ["api", kind, owner, name, "revision", revision] => open([kind, owner, name], revision)
            .map(|repository| Json(json!({"sha": repository.commit})).into_response()),
        ["api", kind, owner, name, "tree", revision] => {
            open([kind, owner, name], revision).map(|repository| repository.tree(&uri))
        }
        ["datasets", owner, name, "resolve", revision, ref path @ ..] => {
            file(["datasets", owner, name], revision, path)
        }
        [owner, name, "resolve", revision, ref path @ ..] => {
            file(["models", owner, name], revision, path)
        }
        _ => None,
    };
    response.unwrap_or_else(|| StatusCode::NOT_FOUND.into_response())
}
