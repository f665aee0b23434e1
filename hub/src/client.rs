//! Where the hub and its cache are, and which commit and files a name stands for.

use std::path::PathBuf;
use std::sync::{Arc, OnceLock};
use std::time::Duration;

use reqwest::{Client, RequestBuilder, Response, Url};
use serde::Deserialize;

use crate::cache::{RepoCache, files_in, is_commit, is_hex, is_inner_path};
use crate::retry::MAX_RATE_LIMIT_WAIT;
use crate::{HubError, RepoFile, Snapshot};

const LOOK_UP_TIMEOUT: Duration = Duration::from_secs(15);
const STALL_TIMEOUT: Duration = Duration::from_secs(120);
const USER_AGENT: &str = concat!("medladder/", env!("CARGO_PKG_VERSION"));

#[derive(Clone, Copy, PartialEq)]
pub enum Kind {
    Model,
    Dataset,
}

impl Kind {
    pub fn plural(self) -> &'static str {
        match self {
            Self::Model => "models",
            Self::Dataset => "datasets",
        }
    }
}

#[derive(Clone)]
pub struct Hub {
    endpoint: String,
    cache: PathBuf,
    pub(crate) token: Option<String>,
    offline: bool,
    /// Made on first use, since reading the system's certificates takes a while.
    http: Arc<OnceLock<Client>>,
}

impl Hub {
    /// A hub without a token.
    pub fn new(endpoint: &str, cache: impl Into<PathBuf>) -> Self {
        let cache = cache.into();
        Self {
            endpoint: endpoint.trim_end_matches('/').to_owned(),
            cache: std::path::absolute(&cache).unwrap_or(cache),
            token: None,
            offline: false,
            http: Arc::default(),
        }
    }

    /// Follows the variables that the hub's Python client follows.
    pub fn from_env() -> Self {
        Self::from_variables(|name| std::env::var(name).ok())
    }

    /// As [`Hub::from_env`], with another source for the variables.
    pub fn from_variables(variable: impl Fn(&str) -> Option<String>) -> Self {
        let variable = |name| variable(name).filter(|value| !value.is_empty());
        let user = PathBuf::from(variable("HOME").unwrap_or_default());
        let path = |name| {
            variable(name).map(|path| match path.strip_prefix("~/") {
                Some(below_user) => user.join(below_user),
                None => PathBuf::from(path),
            })
        };
        let caches = path("XDG_CACHE_HOME").unwrap_or_else(|| user.join(".cache"));
        let home = path("HF_HOME").unwrap_or_else(|| caches.join("huggingface"));
        let token_file = path("HF_TOKEN_PATH").unwrap_or_else(|| home.join("token"));
        let token = variable("HF_TOKEN")
            .or_else(|| variable("HUGGING_FACE_HUB_TOKEN"))
            .or_else(|| std::fs::read_to_string(token_file).ok());
        let endpoint = variable("HF_ENDPOINT");
        Self {
            token: token
                .map(|token| token.trim().to_owned())
                .filter(|token| !token.is_empty()),
            offline: variable("HF_HUB_OFFLINE")
                .is_some_and(|value| ["1", "on", "yes", "true"].contains(&&*value.to_lowercase())),
            ..Self::new(
                endpoint.as_deref().unwrap_or("https://huggingface.co"),
                path("HF_HUB_CACHE")
                    .or_else(|| path("HUGGINGFACE_HUB_CACHE"))
                    .unwrap_or_else(|| home.join("hub")),
            )
        }
    }

    /// A model at a branch, tag or commit; `main` by default. Downloads none of its files.
    pub async fn model(&self, id: &str, revision: Option<&str>) -> Result<Snapshot, HubError> {
        self.resolve(Kind::Model, id, revision).await
    }

    /// As [`Hub::model`], for a data set.
    pub async fn dataset(&self, id: &str, revision: Option<&str>) -> Result<Snapshot, HubError> {
        self.resolve(Kind::Dataset, id, revision).await
    }

    async fn resolve(
        &self,
        kind: Kind,
        id: &str,
        revision: Option<&str>,
    ) -> Result<Snapshot, HubError> {
        let revision = revision.unwrap_or("main");
        if !is_plain_path(id) || id.split('/').count() > 2 || id.contains("--") {
            return Err(HubError::BadName(id.to_owned()));
        }
        if !is_plain_path(revision) {
            return Err(HubError::BadRevision(revision.to_owned()));
        }
        let cache = RepoCache::new(&self.cache, kind, id);
        // A rate limit is not waited for if the cache can answer.
        let fallback = cached(&cache, revision);
        let max_wait = fallback
            .as_ref()
            .map_or(MAX_RATE_LIMIT_WAIT, |_| Duration::ZERO);
        let (commit, files) = match self.look_up(kind, id, revision, &cache, max_wait).await {
            Ok(found) => found,
            Err(error) => fallback.ok_or(error)?,
        };
        Ok(Snapshot {
            hub: self.clone(),
            kind,
            id: id.to_owned(),
            revision: revision.to_owned(),
            folder: cache.snapshot(&commit),
            cache,
            commit,
            files: files.into(),
        })
    }

    async fn look_up(
        &self,
        kind: Kind,
        id: &str,
        revision: &str,
        cache: &RepoCache,
        max_wait: Duration,
    ) -> Result<(String, Vec<RepoFile>), HubError> {
        if is_commit(revision)
            && let Some(files) = cache.listing(revision)
        {
            return Ok((revision.to_owned(), files));
        }
        let api = |view, revision| {
            let repo = ["api", kind.plural()].into_iter().chain(id.split('/'));
            repo.chain([view, revision])
        };
        let failed = |error| HubError::request(id, revision, error);
        let send = |request: RequestBuilder| {
            self.send(request.timeout(LOOK_UP_TIMEOUT), id, revision, max_wait)
        };
        let info = send(self.get(id, api("revision", revision), None)?).await?;
        let Info { sha: commit } = info.json().await.map_err(failed)?;
        if !is_commit(&commit) {
            return Err(HubError::unreachable(id, "its answer names no commit"));
        }
        if let Some(files) = cache.listing(&commit) {
            return Ok((commit, files));
        }

        let mut files = Vec::new();
        let mut query = Some("recursive=true".to_owned());
        while query.is_some() {
            let page = send(self.get(id, api("tree", &commit), query.as_deref())?).await?;
            query = next_page(&page);
            let entries: Vec<TreeEntry> = page.json().await.map_err(failed)?;
            files.extend(entries.into_iter().filter_map(TreeEntry::into_file));
        }
        // A listing that hides its digests would outlive the lack of a token.
        if files.iter().all(|file| file.blob.is_some()) {
            // A cache that is shared read-only still serves the files that it has.
            cache.keep_listing(&commit, &files).ok();
        }
        Ok((commit, files))
    }

    /// A request without the token, which [`Hub::send`] adds.
    pub(crate) fn get<'a>(
        &self,
        id: &str,
        path: impl Iterator<Item = &'a str>,
        query: Option<&str>,
    ) -> Result<RequestBuilder, HubError> {
        if self.offline {
            return Err(HubError::Offline { repo: id.into() });
        }
        let mut url = Url::parse(&self.endpoint).map_err(|_| HubError::BadEndpoint)?;
        url.path_segments_mut()
            .map_err(|()| HubError::BadEndpoint)?
            .pop_if_empty()
            .extend(path);
        url.set_query(query);
        Ok(self.http(id)?.get(url))
    }

    fn http(&self, id: &str) -> Result<&Client, HubError> {
        if let Some(http) = self.http.get() {
            return Ok(http);
        }
        let builder = Client::builder()
            .user_agent(USER_AGENT)
            .connect_timeout(LOOK_UP_TIMEOUT)
            .read_timeout(STALL_TIMEOUT);
        let http = builder
            .build()
            .map_err(|error| HubError::unreachable(id, error))?;
        Ok(self.http.get_or_init(|| http))
    }
}

/// Safe both in a URL and below the cache folder.
fn is_plain_path(name: &str) -> bool {
    let is_plain = |byte: u8| byte.is_ascii_alphanumeric() || b"-_./".contains(&byte);
    is_inner_path(name) && name.bytes().all(is_plain)
}

/// What the cache alone knows. Another client's download has no listing, only its files.
fn cached(cache: &RepoCache, revision: &str) -> Option<(String, Vec<RepoFile>)> {
    let commit = cache.commit(revision)?;
    let downloaded = files_in(&cache.snapshot(&commit));
    if downloaded.is_empty() {
        return None;
    }
    let files = cache.listing(&commit).unwrap_or(downloaded);
    Some((commit, files))
}

#[derive(Deserialize)]
struct Info {
    sha: String,
}

#[derive(Deserialize)]
struct TreeEntry {
    r#type: String,
    path: String,
    #[serde(default)]
    size: u64,
    oid: String,
    lfs: Option<LargeFile>,
}

impl TreeEntry {
    fn into_file(self) -> Option<RepoFile> {
        // A gated repository shows strangers asterisks in place of a digest.
        let blob = self.lfs.map_or(self.oid, |large| large.oid);
        (self.r#type == "file" && is_inner_path(&self.path)).then(|| RepoFile {
            path: self.path,
            size: self.size,
            blob: Some(blob).filter(|blob| is_hex(blob, 40) || is_hex(blob, 64)),
        })
    }
}

#[derive(Deserialize)]
struct LargeFile {
    oid: String,
}

/// Only the query of the next page's link, so that the token goes to no other host.
fn next_page(response: &Response) -> Option<String> {
    let links = response.headers().get("link")?.to_str().ok()?;
    let link = links
        .split(',')
        .find(|link| link.contains("rel=\"next\""))?;
    Some(link.split_once('?')?.1.split_once('>')?.0.to_owned())
}
