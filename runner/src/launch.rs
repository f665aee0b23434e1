//! Turns a specification into a queued run.

use std::path::Path;

use anyhow::Context;
use medladder_core::model::{ModelIdentity, ModelSpec};
use medladder_core::run::RunId;
use medladder_core::spec::{RunSpec, Teacher};
use medladder_store::StoredRun;
use serde_json::json;

use crate::banks::Benchmark;
use crate::cast::{Cast, pinned};
use crate::{Claim, Lab, Result};

impl Lab {
    /// Queues a run for the server.
    pub async fn launch(&self, spec: RunSpec) -> Result<RunId> {
        Ok(self.launch_claimed(spec, &generate_id()?).await?.run())
    }

    /// Queues one run per seed. Each is claimed as by `launch_claimed`.
    pub async fn launch_seeds(&self, spec: &RunSpec, seeds: &[u32]) -> Result<Vec<Claim>> {
        let (mut claims, launch_id) = (Vec::new(), generate_id()?);
        for seeded in spec.with_seeds(seeds)? {
            claims.push(self.launch_claimed(seeded, &launch_id).await?);
        }
        Ok(claims)
    }

    /// The specification that runs it again on the same models and questions, whatever is newest by then.
    pub async fn spec(&self, id: RunId) -> Result<RunSpec> {
        let StoredRun {
            mut spec,
            provenance,
            ..
        } = self.run(id).await?;
        let fix = |model: &mut ModelSpec, identity: Option<&ModelIdentity>| {
            *model = pinned(model, identity);
            // A folder's digest means nothing on another machine.
            model
                .revision
                .take_if(|_| model.endpoint.is_none() && Path::new(&model.id).is_absolute());
        };
        fix(&mut spec.model, Some(&provenance.model));
        if let Teacher::Model(teacher) = &mut spec.teacher {
            fix(teacher, provenance.teacher.as_ref());
        }
        if let Some(embedder) = provenance.embedder {
            spec.embedder_revision =
                (!Path::new(&embedder.id).is_absolute()).then_some(embedder.revision);
            spec.embedder = embedder.id;
        }
        for benchmark in self.store.run_benchmarks(id).await? {
            let name = spec.benchmarks[benchmark.position as usize].clone();
            spec.benchmark_versions
                .insert(name, benchmark.bank.data_hash);
        }
        Ok(spec)
    }

    /// Queues a run that no other process can take while the claim is held.
    ///
    /// Its models and the banks that are here are fixed now, so that waiting in the queue changes nothing.
    async fn launch_claimed(&self, spec: RunSpec, launch_id: &str) -> Result<Claim> {
        let spec = self.with_registered_models(spec).await?;
        spec.validate()?;
        let mut benchmarks = Vec::new();
        for (position, name) in (0..).zip(&spec.benchmarks) {
            if let Benchmark::Here(bank) = self.get_benchmark_for(&spec, name).await? {
                benchmarks.push((
                    position,
                    bank.id,
                    self.select(&spec, &bank).await?.questions,
                ));
            }
        }
        let cast = Cast::for_launch(&spec).await?;
        self.check_context_lengths(&spec, &cast).await?;
        let mut provenance = cast.provenance();
        let mut models = [&provenance.model].into_iter().chain(&provenance.teacher);
        provenance.launch_id = models
            .any(ModelIdentity::is_unversioned)
            .then(|| launch_id.to_owned());
        // Each run has its own teacher attempts, judged by the current parser. Only their replies are shared.
        let teacher = match &provenance.teacher {
            Some(_) => Some(
                self.store
                    .save_settings(&json!({ "teacher_attempts": generate_id()? }))
                    .await?,
            ),
            None => None,
        };
        let series = self
            .store
            .save_settings(&cast.series_settings(&spec))
            .await?;
        let claim = |run| {
            Ok(self
                .locks
                .try_claim(run)?
                .with_context(|| format!("Another process holds the lock of the new run {run}"))?)
        };
        self.store
            .create_run(&spec, &provenance, teacher, series, &benchmarks, claim)
            .await
    }
}

fn generate_id() -> Result<String> {
    let random = getrandom::u64()
        .map_err(|error| anyhow::anyhow!("Cannot generate a random id: {error}"))?;
    Ok(format!("{random:016x}"))
}
