//! Which of an endpoint's URLs takes a request.

use std::sync::{Mutex, PoisonError};
use std::time::{Duration, Instant};

use futures::future::select_all;
use reqwest::Url;
use tokio::sync::{Semaphore, SemaphorePermit};

pub struct Servers(Vec<Server>);

struct Server {
    url: Url,
    slots: Semaphore,
    /// After a failure, the others are preferred until then.
    rests_until: Mutex<Instant>,
}

/// The right to have one request open at one server.
pub struct Slot<'a> {
    position: usize,
    server: &'a Server,
    _permit: SemaphorePermit<'a>,
}

impl Servers {
    pub fn new(urls: &[Url], concurrency: usize) -> Self {
        let server = |url: &Url| Server {
            url: url.clone(),
            slots: Semaphore::new(concurrency),
            rests_until: Mutex::new(Instant::now()),
        };
        Self(urls.iter().map(server).collect())
    }

    /// At the group's own server, which has its prefixes, if that has room; else at the first that has.
    /// `avoided` must leave a server over.
    pub async fn slot(&self, group: u64, avoided: &[usize]) -> Slot<'_> {
        let count = self.0.len();
        let home = (group % count as u64) as usize;
        let candidates = (home..home + count)
            .map(|position| position % count)
            .filter(|position| !avoided.contains(position));
        let is_rested = |position: &usize| {
            *self.0[*position]
                .rests_until
                .lock()
                .unwrap_or_else(PoisonError::into_inner)
                <= Instant::now()
        };
        let (rested, resting): (Vec<_>, Vec<_>) = candidates.partition(is_rested);
        let waits = if rested.is_empty() { resting } else { rested }
            .into_iter()
            .map(|position| {
                let server = &self.0[position];
                Box::pin(async move {
                    Slot {
                        position,
                        server,
                        _permit: server.slots.acquire().await.expect("never closed"),
                    }
                })
            });
        select_all(Vec::from_iter(waits)).await.0
    }
}

impl Slot<'_> {
    pub fn url(&self) -> &Url {
        &self.server.url
    }

    pub fn server(&self) -> usize {
        self.position
    }

    pub fn rest(&self, time: Duration) {
        *self
            .server
            .rests_until
            .lock()
            .unwrap_or_else(PoisonError::into_inner) = Instant::now() + time;
    }
}
