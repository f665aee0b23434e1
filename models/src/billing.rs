//! Lets the caller approve and count each HTTP request behind one generation, retries included.

use std::sync::Arc;

use futures::future::BoxFuture;

use crate::ModelError;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct TokenCounts {
    pub prompt: u64,
    pub completion: u64,
}

/// What one request used.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct RequestUsage {
    /// As the server counted. Zero where it gave no count.
    pub reported: TokenCounts,
    /// `reported`, with an estimate or an upper bound for each missing count.
    pub billed: TokenCounts,
}

/// The requests within one `with_billing` are sequential: each `authorize` that succeeds is
/// followed by one `settle`, unless the future is dropped while the request is open.
pub trait Billing: Send + Sync {
    /// The request is sent only if this returns `Ok`.
    fn authorize(&self, maximum: TokenCounts) -> BoxFuture<'_, Result<(), ModelError>>;

    fn settle(&self, usage: RequestUsage);
}

tokio::task_local! {
    static BILLING: Arc<dyn Billing>;
}

pub async fn with_billing<T>(billing: Arc<dyn Billing>, call: impl Future<Output = T>) -> T {
    BILLING.scope(billing, call).await
}

/// Runs `request` once the caller's `Billing`, if there is one, has authorised `maximum`.
pub(crate) async fn bill_request<T>(
    maximum: TokenCounts,
    request: impl Future<Output = (T, RequestUsage)>,
) -> Result<T, ModelError> {
    let Ok(billing) = BILLING.try_with(Arc::clone) else {
        return Ok(request.await.0);
    };
    billing.authorize(maximum).await?;
    let (output, usage) = request.await;
    billing.settle(usage);
    Ok(output)
}
