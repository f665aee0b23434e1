//! Hashing passwords, and slowing down those who guess them.

use std::num::NonZeroU32;
use std::sync::Arc;
use std::time::Duration;

use anyhow::anyhow;
use argon2::Argon2;
use argon2::password_hash::phc::PasswordHash;
use argon2::password_hash::{PasswordHasher, PasswordVerifier};
use governor::clock::Clock;
use governor::{DefaultKeyedRateLimiter, Quota, RateLimiter};
use medladder_core::team::SHORTEST_PASSWORD;
use tokio::sync::Mutex;

use crate::{LabError, Result};

const LONGEST_PASSWORD: usize = 1000;
const TRIES_AT_ONCE: NonZeroU32 = NonZeroU32::new(10).unwrap();
const TIME_PER_TRY: Duration = Duration::from_secs(60);

pub struct Passwords {
    tries: DefaultKeyedRateLimiter<String>,
    /// A hash takes 19 MiB and a core, so a flood of them must wait in line.
    turn: Arc<Mutex<()>>,
}

impl Passwords {
    pub fn new() -> Self {
        let quota = Quota::with_period(TIME_PER_TRY).expect("the period is not zero");
        Self {
            tries: RateLimiter::keyed(quota.allow_burst(TRIES_AT_ONCE)),
            turn: Arc::default(),
        }
    }

    pub async fn hash(&self, password: &str) -> Result<String> {
        if !(SHORTEST_PASSWORD..=LONGEST_PASSWORD).contains(&password.chars().count()) {
            return Err(LabError::Refused(format!(
                "A password must have {SHORTEST_PASSWORD} to {LONGEST_PASSWORD} characters."
            )));
        }
        let password = password.to_owned();
        let hash = self
            .in_turn(move || Argon2::default().hash_password(password.as_bytes()))
            .await?;
        Ok(hash
            .map_err(|error| anyhow!("Cannot hash a password: {error}"))?
            .to_string())
    }

    /// A name without an account costs the same time and tries, so that it does not stand out.
    pub async fn verify(&self, name: &str, password: &str, hash: Option<String>) -> Result<bool> {
        self.tries.retain_recent();
        if let Err(limit) = self.tries.check_key(&name.to_lowercase()) {
            let seconds = limit.wait_time_from(self.tries.clock().now()).as_secs() + 1;
            return Err(LabError::Throttled(seconds));
        }
        let password = password.to_owned();
        self.in_turn(
            move || match hash.and_then(|hash| PasswordHash::new(&hash).ok()) {
                Some(hash) => Argon2::default()
                    .verify_password(password.as_bytes(), &hash)
                    .is_ok(),
                None => {
                    _ = std::hint::black_box(Argon2::default().hash_password(password.as_bytes()));
                    false
                }
            },
        )
        .await
    }

    async fn in_turn<T: Send + 'static>(
        &self,
        work: impl FnOnce() -> T + Send + 'static,
    ) -> Result<T> {
        let turn = Arc::clone(&self.turn).lock_owned().await;
        // The work outlives a request that hangs up, so it holds the turn itself.
        let working = tokio::task::spawn_blocking(move || {
            let _turn = turn;
            work()
        });
        Ok(working.await?)
    }
}
