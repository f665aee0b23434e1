//! Which model holds the device.

use std::sync::Arc;

use anyhow::Result;
use medladder_core::model::ModelIdentity;
use medladder_core::run::Phase;
use medladder_models::{Embedder, LanguageModel, Loading, ResolvedEmbedder, ResolvedModel};
use tokio::sync::Mutex;

use super::Job;
use crate::locks::Lock;

#[derive(Default)]
pub struct Stage(Mutex<Option<Loaded>>);

struct Loaded {
    identity: ModelIdentity,
    model: Arc<dyn LanguageModel>,
    _devices: Vec<Lock>,
}

impl Stage {
    /// Returns once the devices are free for others.
    pub async fn clear(&self) {
        unload(&mut *self.0.lock().await).await;
    }
}

async fn unload(stage: &mut Option<Loaded>) {
    if let Some(loaded) = stage.take() {
        loaded.model.shut_down().await;
    }
}

impl Job {
    /// Loads the model in place of any other. A teacher that is also the subject is loaded once.
    pub(super) async fn language_model(
        &self,
        resolved: &ResolvedModel,
    ) -> Result<Arc<dyn LanguageModel>> {
        let mut stage = self.stage.0.lock().await;
        if let Some(loaded) = stage
            .as_ref()
            .filter(|loaded| loaded.identity == *resolved.identity())
        {
            return Ok(Arc::clone(&loaded.model));
        }
        unload(&mut stage).await;
        let devices = self.lock_devices(resolved.devices()).await?;
        let model = resolved.load(&|loading| self.show(loading)).await?;
        self.meter.end_interlude();
        *stage = Some(Loaded {
            identity: resolved.identity().clone(),
            model: Arc::clone(&model),
            _devices: devices,
        });
        Ok(model)
    }

    pub(super) async fn embedder(
        &self,
        resolved: &ResolvedEmbedder,
    ) -> Result<(Embedder, Vec<Lock>)> {
        let devices = self.lock_devices(resolved.devices()).await?;
        let embedder = resolved.load(&|loading| self.show(loading)).await?;
        self.meter.end_interlude();
        Ok((embedder, devices))
    }

    async fn lock_devices(&self, mut devices: Vec<String>) -> Result<Vec<Lock>> {
        // One order for everybody, or two runs could each hold what the other waits for.
        devices.sort();
        let mut locks = Vec::new();
        for device in devices {
            locks.push(
                self.lab
                    .locks
                    .wait_for(&format!("device-{device}"), || {
                        self.meter.interlude(Phase::Waiting, 0, 0)
                    })
                    .await?,
            );
        }
        Ok(locks)
    }

    fn show(&self, loading: Loading) {
        match loading {
            Loading::Downloading { done, total } => {
                self.meter.interlude(Phase::Downloading, done, total)
            }
            Loading::Starting => self.meter.interlude(Phase::Loading, 0, 0),
        }
    }
}
