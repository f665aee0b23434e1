//! What one execution has spent and reserved, kept under the spending cap and saved for the next.

use anyhow::{Result, ensure};
use medladder_core::currency::Currency;
use medladder_core::format::money;
use medladder_models::TokenCounts;
use medladder_store::{BillingRecord, Store};
use tokio::sync::{Mutex, watch};

use super::Pause;
use crate::queue::Task;

pub struct Ledger {
    store: Store,
    task: Task,
    cap: Option<f64>,
    currency: Option<Currency>,
    /// By the run and its probes, other than this task.
    spent_elsewhere: f64,
    account: watch::Sender<Account>,
    /// Locked during a write, so that an older record never replaces a newer one.
    saved: Mutex<BillingRecord>,
}

#[derive(Default)]
struct Account {
    record: BillingRecord,
    /// Calls to a model that have not failed, and whose replies are not stored yet.
    active_calls: usize,
    open_requests: usize,
    settled_requests: usize,
    /// The most by which a request cost more than its maximum. Some providers do not limit thinking.
    max_overrun: f64,
    is_closed: bool,
}

impl Ledger {
    pub async fn load(
        store: &Store,
        task: Task,
        cap: Option<f64>,
        currency: Option<Currency>,
    ) -> Result<Self> {
        let run = task.run();
        store.settle_pending_cost(run).await?;
        let probes = store.probes(run, None, None).await?;
        let mut costs = Vec::from_iter(
            probes
                .iter()
                .map(|probe| (Some(probe.kind), probe.usage.cost)),
        );
        costs.push((None, store.usage(run).await?.cost));
        let (own, others): (Vec<_>, Vec<_>) = costs
            .into_iter()
            .partition(|(kind, _)| *kind == task.kind());
        let record = BillingRecord {
            cost: own.first().and_then(|(_, cost)| *cost),
            ..store.get_billing(run, task.kind()).await?
        };
        Ok(Self {
            store: store.clone(),
            task,
            cap,
            currency,
            spent_elsewhere: others.into_iter().filter_map(|(_, cost)| cost).sum(),
            account: watch::Sender::new(Account {
                record,
                ..Account::default()
            }),
            saved: Mutex::new(record),
        })
    }

    /// Waits while open requests may leave room. Fails with `Pause` once none is open and `maximum` does not fit.
    pub async fn reserve(&self, maximum: f64) -> Result<()> {
        let cap = self.cap.unwrap_or(f64::INFINITY);
        let mut changes = self.account.subscribe();
        loop {
            let (mut is_granted, mut is_closed, mut spent) = (false, false, 0.0);
            self.account.send_if_modified(|account| {
                spent = self.spent_elsewhere + account.record.cost.unwrap_or(0.0);
                let overruns = account.max_overrun * (account.open_requests + 1) as f64;
                let fits = spent + account.record.pending_cost + maximum + overruns <= cap;
                // A slow start, since only responses show an overrun.
                let may_open =
                    self.cap.is_none() || account.open_requests <= account.settled_requests;
                is_granted = fits && may_open && !account.is_closed;
                if is_granted {
                    account.open_requests += 1;
                    account.record.pending_cost += maximum;
                }
                account.is_closed |= account.open_requests == 0;
                is_closed = account.is_closed;
                false
            });
            if is_granted {
                return Ok(());
            }
            ensure!(
                !is_closed,
                Pause(format!(
                    "The next request could pass the spending cap of {}, with {} spent. Raise the cap to go on.",
                    money(cap, self.currency),
                    money(spent, self.currency)
                ))
            );
            changes.changed().await?;
        }
    }

    /// Ends a request that `reserve` granted.
    pub fn settle(&self, maximum: f64, cost: f64) {
        self.account.send_modify(|account| {
            account.open_requests -= 1;
            account.settled_requests += 1;
            account.max_overrun = account.max_overrun.max(cost - maximum);
            let record = &mut account.record;
            record.cost = Some(record.cost.unwrap_or(0.0) + cost);
            // Rounding errors must not remain as a pending cost.
            record.pending_cost = match account.open_requests {
                0 => 0.0,
                _ => record.pending_cost - maximum,
            };
        });
    }

    pub fn begin_call(&self) {
        self.account.send_if_modified(|account| {
            account.active_calls += 1;
            false
        });
    }

    pub fn end_call(&self, unstored: TokenCounts) {
        self.account.send_modify(|account| {
            account.active_calls -= 1;
            account.record.unstored_prompt_tokens += unstored.prompt.cast_signed();
            account.record.unstored_completion_tokens += unstored.completion.cast_signed();
        });
    }

    pub async fn wait_for_calls(&self) {
        let mut changes = self.account.subscribe();
        // It fails only without a sender, and `self` holds that.
        drop(changes.wait_for(|account| account.active_calls == 0).await);
    }

    pub async fn save(&self) -> Result<()> {
        let mut saved = self.saved.lock().await;
        let record = self.account.borrow().record;
        if record != *saved {
            self.store
                .save_billing(self.task.run(), self.task.kind(), record)
                .await?;
            *saved = record;
        }
        Ok(())
    }

    /// For after the execution's tasks were aborted, which counts their open requests.
    pub async fn close(&self) -> Result<()> {
        self.wait_for_calls().await;
        self.save().await
    }
}
