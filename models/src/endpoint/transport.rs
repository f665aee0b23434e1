//! Sends a request until the server answers it or has failed for too long.

use std::error::Error;
use std::hash::{BuildHasher, RandomState};
use std::time::{Duration, Instant, SystemTime};

use futures::future::join_all;
use medladder_core::limits::MAX_ANSWER_BYTES;
use reqwest::header::{AUTHORIZATION, HeaderMap, HeaderName, HeaderValue};
use reqwest::redirect::Policy;
use reqwest::{Response, Url};
use serde_json::Value;

use super::address::{is_azure_deployment, is_loopback, join_route};
use super::refusal::Refusal;
use super::request::Request;
use super::response::{Completion, measure_usage, parse_body};
use super::servers::Servers;
use crate::billing::bill_request;
use crate::clock::while_busy;
use crate::{ModelError, RequestUsage, TokenCounts};

const CONNECT_TIMEOUT: Duration = Duration::from_secs(10);
const LONGEST_RETRY_AFTER: Duration = Duration::from_secs(120);
/// A server that asks for a pause is alive, and gets this many times the patience.
const BUSY_PATIENCE: u32 = 12;

type Outcome = Result<Completion, Refusal>;

/// A request that the server answered.
pub struct Exchange {
    pub request: Request,
    pub url: String,
    pub outcome: Outcome,
}

/// Nothing to do with the request itself, so sending it again may work.
struct Failure {
    reason: String,
    is_busy: bool,
    retry_after: Option<Duration>,
}

impl Failure {
    fn new(reason: impl ToString) -> Self {
        Self {
            reason: reason.to_string(),
            is_busy: false,
            retry_after: None,
        }
    }
}

impl From<reqwest::Error> for Failure {
    fn from(error: reqwest::Error) -> Self {
        let error = error.without_url();
        let causes = std::iter::successors(Some(&error as &dyn Error), |&cause| cause.source());
        Self::new(causes.last().unwrap_or(&error))
    }
}

#[derive(Clone)]
pub struct Settings {
    pub urls: Vec<Url>,
    pub key: Option<String>,
    /// Per URL.
    pub concurrency: usize,
    pub timeout: Duration,
    /// For how long a failing request is sent again.
    pub patience: Duration,
}

pub struct Transport {
    http: reqwest::Client,
    servers: Servers,
    settings: Settings,
}

impl Transport {
    pub fn new(settings: Settings) -> Result<Self, ModelError> {
        let mut headers = HeaderMap::new();
        if let Some(key) = &settings.key {
            let (name, value) = match is_azure_deployment(&settings.urls[0]) {
                true => (HeaderName::from_static("api-key"), key.clone()),
                false => (AUTHORIZATION, format!("Bearer {key}")),
            };
            let mut value = HeaderValue::try_from(value).map_err(|_| {
                ModelError::Invalid("The API key has characters that no key has.".into())
            })?;
            value.set_sensitive(true);
            headers.insert(name, value);
        }
        let mut http = reqwest::Client::builder();
        // What is meant for this machine must not leave it through a proxy.
        if settings.urls.iter().any(is_loopback) {
            http = http.no_proxy();
        }
        // Otherwise reqwest insists on the system's certificates, which a bare container lacks.
        if settings.urls.iter().all(|url| url.scheme() == "http") {
            http = http.tls_certs_only([]);
        }
        let http = http
            .default_headers(headers)
            // Questions go to the address that the user named, and no further.
            .redirect(Policy::none())
            .connect_timeout(CONNECT_TIMEOUT)
            .timeout(settings.timeout)
            .build()
            .map_err(|error| ModelError::EndpointDown(Failure::from(error).reason))?;
        Ok(Self {
            http,
            servers: Servers::new(&settings.urls, settings.concurrency),
            settings,
        })
    }

    pub fn slots(&self) -> usize {
        self.settings.urls.len() * self.settings.concurrency
    }

    /// `build_request` is called when a slot is free, so it can use what was learnt during the wait.
    pub async fn send(
        &self,
        group: u64,
        mut build_request: impl FnMut() -> Request + Send,
    ) -> Result<Exchange, ModelError> {
        let mut failed_on = Vec::new();
        let mut kept = None;
        // Waiting for a slot is no failure of the server's, and the first try may have run into the time-out.
        let mut failing_for: Option<Duration> = None;
        let mut backoff = self.settings.patience / 50;
        loop {
            let slot = match kept.take() {
                Some(slot) => slot,
                None => self.servers.slot(group, &failed_on).await,
            };
            let (request, mut started) = (build_request(), Instant::now());
            let url = join_route(slot.url(), request.route).to_string();
            let sending = async {
                // The wait for room under a spending cap is not the server's failure either.
                started = Instant::now();
                while_busy(self.send_once(&url, &request)).await
            };
            let failure = match bill_request(request.maximum, sending).await? {
                Ok(outcome) => {
                    return Ok(Exchange {
                        request,
                        url,
                        outcome,
                    });
                }
                Err(failure) => failure,
            };
            let pause = failure
                .retry_after
                .unwrap_or_default()
                .max(jittered(backoff));
            slot.rest(pause.max(self.settings.patience / 5));
            failed_on.push(slot.server());
            if failed_on.len() < self.settings.urls.len() {
                continue;
            }
            failed_on.clear();
            let patience = self.settings.patience * if failure.is_busy { BUSY_PATIENCE } else { 1 };
            let total = failing_for.map_or(pause, |before| before + started.elapsed() + pause);
            if failing_for.replace(total).is_some() && total > patience {
                return Err(ModelError::EndpointDown(failure.reason));
            }
            // The slot is kept, which gives the server its pause from all the waiting requests.
            kept = Some(slot);
            tokio::time::sleep(pause).await;
            backoff = (backoff * 2).min(self.settings.patience / 3);
        }
    }

    /// The JSON at `route` of each URL, or `Null` where there is none.
    pub async fn get_from_each_server(&self, route: &str) -> Vec<Value> {
        let requests = self.settings.urls.iter().map(async |url| {
            let request = self
                .http
                .get(join_route(url, route))
                .timeout(CONNECT_TIMEOUT);
            let bytes = async { read_body(&mut request.send().await?).await }.await;
            parse_body(&bytes.unwrap_or_default())
        });
        join_all(Vec::from_iter(requests)).await
    }

    /// A request whose usage is unknown is billed at its maximum, unless the model cannot have run.
    async fn send_once(
        &self,
        url: &str,
        request: &Request,
    ) -> (Result<Outcome, Failure>, RequestUsage) {
        let unknown_usage = measure_usage(&Value::Null, request.maximum);
        let mut response = match self.http.post(url).json(&request.body).send().await {
            Ok(response) => response,
            Err(error) if error.is_connect() => {
                return (Err(error.into()), RequestUsage::default());
            }
            Err(error) => return (Err(error.into()), unknown_usage),
        };
        let bytes = match read_body(&mut response).await {
            Ok(bytes) => bytes,
            Err(failure) => return (Err(failure), unknown_usage),
        };
        let (body, key) = (parse_body(&bytes), self.settings.key.as_deref());
        let refusal = match response.status() {
            status if status.is_success() => Refusal::find_embedded(&body, key),
            status => Some(Refusal::new(status, &bytes, key)),
        };
        let Some(refusal) = refusal else {
            let completion = Completion::parse(&body);
            let estimate = (completion.as_ref()).map_or(request.maximum, |completion| {
                completion.estimate_usage(request)
            });
            return (
                completion.map(Ok).map_err(Failure::new),
                measure_usage(&body, estimate),
            );
        };
        let may_be_billed = refusal.may_be_billed() || body["choices"][0].is_object();
        let usage = measure_usage(
            &body,
            if may_be_billed {
                request.maximum
            } else {
                TokenCounts::default()
            },
        );
        if !refusal.is_retryable() {
            return (Ok(Err(refusal)), usage);
        }
        let retry_after = retry_after(response.headers());
        let failure = Failure {
            reason: refusal.describe(),
            is_busy: refusal.is_rate_limit() || retry_after.is_some(),
            retry_after,
        };
        (Err(failure), usage)
    }
}

async fn read_body(response: &mut Response) -> Result<Vec<u8>, Failure> {
    let mut bytes = Vec::new();
    while let Some(chunk) = response.chunk().await? {
        bytes.extend_from_slice(&chunk);
        if bytes.len() > MAX_ANSWER_BYTES {
            return Err(Failure::new("its answer is far larger than any reply"));
        }
    }
    Ok(bytes)
}

/// Between three quarters and the whole, so that requests that failed together part ways.
fn jittered(pause: Duration) -> Duration {
    let random = RandomState::new().hash_one(()) as f64 / u64::MAX as f64;
    pause.mul_f64(1.0 - random / 4.0)
}

fn retry_after(headers: &HeaderMap) -> Option<Duration> {
    let header = |name| headers.get(name)?.to_str().ok();
    let number = |name| header(name)?.parse::<f64>().ok();
    let seconds = number("retry-after-ms").map(|milliseconds| milliseconds / 1000.0);
    let pause = match seconds.or(number("retry-after")) {
        Some(seconds) => Duration::try_from_secs_f64(seconds).ok()?,
        None => {
            let date = httpdate::parse_http_date(header("retry-after")?).ok()?;
            date.duration_since(SystemTime::now()).unwrap_or_default()
        }
    };
    Some(pause.min(LONGEST_RETRY_AFTER))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn pause(headers: &[(&'static str, &str)]) -> Option<f64> {
        let headers = headers
            .iter()
            .map(|(name, value)| (name.parse().unwrap(), value.parse().unwrap()));
        retry_after(&headers.collect()).map(|pause| pause.as_secs_f64())
    }

    #[test]
    fn retry_after_comes_in_three_forms_and_has_a_ceiling() {
        assert_eq!(
            pause(&[("retry-after", "3"), ("retry-after-ms", "250")]),
            Some(0.25)
        );
        assert_eq!(pause(&[("retry-after", "3")]), Some(3.0));
        assert_eq!(
            pause(&[("retry-after", "Fri, 31 Dec 2100 23:59:59 GMT")]),
            Some(120.0)
        );
        assert_eq!(
            pause(&[("retry-after", "Sat, 01 Jan 2000 00:00:00 GMT")]),
            Some(0.0)
        );
        for rubbish in ["soon", "-1", "NaN"] {
            assert_eq!(pause(&[("retry-after", rubbish)]), None);
        }
    }
}
