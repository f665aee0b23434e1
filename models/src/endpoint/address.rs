//! An endpoint's base URLs, and the key that is sent to them.

use medladder_core::limits::MAX_ENDPOINT_URLS;
use reqwest::Url;

use crate::environment::KEY_SUFFIX;
use crate::{Environment, ModelError};

pub fn parse_base_urls(first: &str, replicas: &[String]) -> Result<Vec<Url>, ModelError> {
    if replicas.len() >= MAX_ENDPOINT_URLS {
        return Err(ModelError::Invalid(format!(
            "An endpoint may have {MAX_ENDPOINT_URLS} URLs at most."
        )));
    }
    let urls = [first]
        .into_iter()
        .chain(replicas.iter().map(String::as_str))
        .map(parse_base_url);
    // The URL is left out, since it may hold a secret.
    urls.collect::<Result<_, _>>()
        .map_err(|fault| ModelError::Invalid(format!("The endpoint's URL {fault}.")))
}

fn parse_base_url(text: &str) -> Result<Url, &'static str> {
    let mut url = Url::parse(text.trim())
        .ok()
        .filter(|url| matches!(url.scheme(), "http" | "https"))
        .ok_or("must look like http://host:8000/v1")?;
    let has_other_query = url.query_pairs().any(|(name, _)| name != "api-version");
    if !url.username().is_empty() || url.password().is_some() || has_other_query {
        return Err(
            "must hold no credentials, and no query but Azure's api-version; put the key in an environment variable",
        );
    }
    let path = url.path().trim_end_matches('/').to_owned();
    url.set_path(&path);
    if is_azure_deployment(&url) {
        return match url.query() {
            Some(_) if url.fragment().is_none() => Ok(url),
            _ => Err("of an Azure deployment must end in ?api-version=VERSION"),
        };
    }
    let last_segment = path.rsplit('/').next().unwrap_or_default();
    let is_version = (last_segment.strip_prefix('v'))
        .is_some_and(|number| number.starts_with(|first: char| first.is_ascii_digit()));
    if !(is_version || matches!(last_segment, "openai" | "openapi")) || url.fragment().is_some() {
        return Err(
            "must end in /v1, or be the provider's OpenAI base URL, such as /v1beta/openai",
        );
    }
    Ok(url)
}

/// Azure's versioned API, which reads a key only from the `api-key` header.
pub fn is_azure_deployment(url: &Url) -> bool {
    (url.path().rsplit_once('/')).is_some_and(|(parent, _)| parent.ends_with("/openai/deployments"))
}

/// `route` may start with `../`. The base URL's query is kept.
pub fn join_route(base: &Url, route: &str) -> Url {
    let mut url = base.clone();
    url.set_path(&format!("{}/{route}", base.path()));
    url
}

pub fn is_loopback(url: &Url) -> bool {
    let host = url.host_str().unwrap_or_default().trim_matches(['[', ']']);
    host == "localhost"
        || host
            .parse()
            .is_ok_and(|address: std::net::IpAddr| address.is_loopback())
}

/// A key goes only where it was asked for by name, or to the provider that issued it.
pub fn find_key(
    variable: Option<&str>,
    urls: &[Url],
    environment: &Environment,
) -> Result<Option<String>, ModelError> {
    let Some(variable) = variable else {
        let is_openai =
            |url: &Url| url.scheme() == "https" && url.domain() == Some("api.openai.com");
        let key = environment.keys.get("OPENAI_API_KEY");
        return Ok(key.filter(|_| urls.iter().all(is_openai)).cloned());
    };
    if !variable.ends_with(KEY_SUFFIX) {
        // It is not repeated, since it may be the key itself.
        return Err(ModelError::Invalid(format!(
            "Give the name of the environment variable that holds the key, not the key. The name must end in {KEY_SUFFIX}."
        )));
    }
    match environment.keys.get(variable) {
        Some(key) => Ok(Some(key.clone())),
        None => Err(ModelError::Invalid(format!(
            "The variable {variable} is not set. Start MedLadder with the endpoint's key in it."
        ))),
    }
}
