//! Sends a request again after a rate limit or a rejected token.

use std::time::Duration;

use reqwest::header::{AUTHORIZATION, HeaderMap, HeaderValue};
use reqwest::{RequestBuilder, Response, StatusCode};

use crate::{Hub, HubError};

/// For one request in total. The hub counts requests in windows of five minutes.
pub const MAX_RATE_LIMIT_WAIT: Duration = Duration::from_mins(6);
const MAX_RATE_LIMIT_RETRIES: u32 = 5;

impl Hub {
    /// Returns a successful response. Rate limits delay it by at most `max_wait` in total.
    pub(crate) async fn send(
        &self,
        request: RequestBuilder,
        id: &str,
        revision: &str,
        mut max_wait: Duration,
    ) -> Result<Response, HubError> {
        let to_error = |error| HubError::request(id, revision, error);
        let mut authorization = self.token.as_deref().map(to_bearer_header).transpose()?;
        let mut retry_count = 0;
        loop {
            // Only a request with a streamed body, or one that failed to build, has no clone.
            let mut attempt = request.try_clone().ok_or(HubError::BadEndpoint)?;
            if let Some(value) = &authorization {
                // reqwest drops this header when a redirect leads to another host.
                attempt = attempt.header(AUTHORIZATION, value);
            }
            let response = attempt.send().await.map_err(to_error)?;
            match response.status() {
                // The hub rejects an invalid token even for a public repository.
                StatusCode::UNAUTHORIZED if authorization.is_some() => authorization = None,
                StatusCode::UNAUTHORIZED if self.token.is_some() => {
                    return Err(HubError::TokenRejected { repo: id.into() });
                }
                StatusCode::TOO_MANY_REQUESTS => {
                    let delay = compute_retry_delay(response.headers(), retry_count);
                    let retry_seconds = delay.as_secs();
                    if retry_count == MAX_RATE_LIMIT_RETRIES || delay > max_wait {
                        let repo = id.into();
                        return Err(HubError::RateLimited {
                            repo,
                            retry_seconds,
                        });
                    }
                    tracing::warn!(
                        "The hub's rate limit is reached. Retrying {id} in {retry_seconds} s."
                    );
                    tokio::time::sleep(delay).await;
                    max_wait -= delay;
                    retry_count += 1;
                }
                _ => return response.error_for_status().map_err(to_error),
            }
        }
    }
}

fn to_bearer_header(token: &str) -> Result<HeaderValue, HubError> {
    let mut value =
        HeaderValue::try_from(format!("Bearer {token}")).map_err(|_| HubError::BadToken)?;
    value.set_sensitive(true);
    Ok(value)
}

/// From `RateLimit`, else from `Retry-After`, else by exponential backoff.
fn compute_retry_delay(headers: &HeaderMap, retry_count: u32) -> Duration {
    let get_header = |name: &str| headers.get(name)?.to_str().ok();
    let reset_seconds = (get_header("ratelimit").and_then(parse_reset_seconds))
        .or_else(|| get_header("retry-after")?.trim().parse().ok());
    // The headers count whole seconds, so up to one more may remain.
    Duration::from_secs(
        reset_seconds.map_or(1 << retry_count, |seconds: u32| u64::from(seconds) + 1),
    )
}

/// In `"api";r=0;t=55`, no request remains and the window resets in 55 seconds.
fn parse_reset_seconds(header: &str) -> Option<u32> {
    let parse_exhausted_limit = |limit: &str| {
        let parameters = limit
            .split(';')
            .filter_map(|parameter| parameter.split_once('='));
        let get_parameter = |name| {
            let (_, value) = parameters.clone().find(|(key, _)| key.trim() == name)?;
            value.trim().parse::<u32>().ok()
        };
        get_parameter("t").filter(|_| get_parameter("r") == Some(0))
    };
    header.split(',').filter_map(parse_exhausted_limit).max()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_delay_follows_ratelimit_then_retry_after_then_backoff() {
        for (rate_limit, retry_after, expected_seconds) in [
            (r#""api";r=0;t=55"#, "9", 56),
            (r#""api"; r=3; t=99, "resolvers"; r=0; t=20"#, "", 21),
            (r#""api";r=12;t=55"#, "9", 10),
            ("", "Wed, 21 Oct 2026 07:28:00 GMT", 8),
            ("t=-1;r=0", "99999999999999999999", 8),
        ] {
            let mut headers = HeaderMap::new();
            headers.insert("ratelimit", HeaderValue::from_static(rate_limit));
            headers.insert("retry-after", HeaderValue::from_static(retry_after));
            assert_eq!(compute_retry_delay(&headers, 3).as_secs(), expected_seconds);
        }
    }
}
