//! Keeps a costly value for a short while, since a form's preview resolves on every change.

use std::time::{Duration, Instant};

use tokio::sync::Mutex;

const KEPT_FOR: Duration = Duration::from_secs(120);
const MOST_KEPT: usize = 4;

pub struct Recent<K, V>(Mutex<Vec<(K, V, Instant)>>);

impl<K: PartialEq, V: Clone> Recent<K, V> {
    pub const fn new() -> Self {
        Self(Mutex::const_new(Vec::new()))
    }

    /// Callers take turns, so that a burst of them makes the value once.
    pub async fn get<E>(&self, key: K, make: impl Future<Output = Result<V, E>>) -> Result<V, E> {
        let mut kept = self.0.lock().await;
        kept.retain(|(_, _, made)| made.elapsed() < KEPT_FOR);
        if let Some((_, value, _)) = kept.iter().find(|(known, ..)| *known == key) {
            return Ok(value.clone());
        }
        let value = make.await?;
        kept.insert(0, (key, value.clone(), Instant::now()));
        kept.truncate(MOST_KEPT);
        Ok(value)
    }
}

/// Runs work that takes milliseconds or more away from the threads that serve requests.
pub async fn blocking<T: Send + 'static>(work: impl FnOnce() -> T + Send + 'static) -> T {
    match tokio::task::spawn_blocking(work).await {
        Ok(value) => value,
        Err(error) => match error.try_into_panic() {
            Ok(panic) => std::panic::resume_unwind(panic),
            // The runtime is shutting down, and drops this task next.
            Err(_) => std::future::pending().await,
        },
    }
}
