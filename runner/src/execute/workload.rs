//! What a run has to do on one benchmark.

use std::sync::Arc;

use anyhow::{Result, bail};
use medladder_core::question::Question;
use medladder_core::run::Phase;
use medladder_core::score::MarkedQuestion;
use medladder_core::template::CompiledTemplates;
use medladder_store::{BankInfo, RunBenchmark, StoredQuestion};
use tokio::sync::OnceCell;

use super::Job;
use crate::banks::Benchmark;
use crate::neighbours::Neighbour;

pub struct Workload {
    /// In the spec's list of benchmarks.
    pub position: u32,
    pub bank: BankInfo,
    pub templates: CompiledTemplates,
    /// For a question without a context, and for one with.
    stops: [Vec<String>; 2],
    pub questions: Vec<StoredQuestion>,
    /// Per question, the results that an earlier start finished.
    pub earlier: Arc<[MarkedQuestion]>,
    /// Per question, nearest first. Empty unless a strategy needs them.
    pub neighbours: Vec<Vec<Neighbour>>,
    /// Empty unless a strategy has examples.
    pub pool: Vec<StoredQuestion>,
    /// Per pool question, its explanation once it has been sought.
    pub explanations: Vec<OnceCell<Option<String>>>,
}

impl Workload {
    pub async fn load_all(job: &Job) -> Result<Vec<Self>> {
        download_missing(job).await?;
        let mut workloads = Vec::new();
        for benchmark in job.lab.store.run_benchmarks(job.run.id).await? {
            workloads.push(Self::load(job, benchmark).await?);
        }
        Ok(workloads)
    }

    async fn load(job: &Job, RunBenchmark { position, bank, .. }: RunBenchmark) -> Result<Self> {
        let (store, spec) = (&job.lab.store, &job.run.spec);
        let pool = if spec.needs_examples() {
            store
                .questions(&job.lab.select(spec, &bank).await?.pool)
                .await?
        } else {
            Vec::new()
        };
        let templates = CompiledTemplates::new(&spec.templates, &spec.strategies, bank.family)?;
        let format = job.run.provenance.model.format;
        Ok(Self {
            position,
            stops: [
                templates.stops(format, false)?,
                templates.stops(format, true)?,
            ],
            templates,
            bank,
            questions: store.run_questions(job.run.id, position).await?,
            earlier: store
                .marked_questions(job.run.id, position, spec.strategies.len())
                .await?,
            neighbours: Vec::new(),
            explanations: vec![OnceCell::new(); pool.len()],
            pool,
        })
    }

    pub fn stops(&self, question: &Question) -> &[String] {
        &self.stops[usize::from(question.context.is_some())]
    }

    /// The positions of the strategies that a question still lacks.
    pub fn open_strategies(&self, question: usize) -> impl Iterator<Item = usize> {
        let marks = self.earlier[question].marks.iter().enumerate();
        marks
            .filter(|(_, mark)| mark.is_none())
            .map(|(strategy, _)| strategy)
    }
}

/// Every question that lacks a result, as its workload and its position there.
pub fn open_questions(workloads: &[Arc<Workload>]) -> Vec<(Arc<Workload>, usize)> {
    let mut open = Vec::new();
    for workload in workloads {
        let questions = (0..workload.questions.len())
            .filter(|&question| workload.open_strategies(question).next().is_some());
        open.extend(questions.map(|question| (Arc::clone(workload), question)));
    }
    open
}

async fn download_missing(job: &Job) -> Result<()> {
    let Job {
        lab, run, meter, ..
    } = job;
    let bound = lab.store.run_benchmarks(run.id).await?;
    for (position, name) in (0..).zip(&run.spec.benchmarks) {
        if bound.iter().any(|benchmark| benchmark.position == position) {
            continue;
        }
        if let Benchmark::ToDownload(built_in) = lab.benchmark(name).await? {
            let bank = built_in
                .fetch(&|done, total| meter.interlude(Phase::Downloading, done, total))
                .await?;
            meter.end_interlude();
            lab.store.save_bank(name, &bank).await?;
        }
        let Benchmark::Here(bank) = lab.get_benchmark_for(&run.spec, name).await? else {
            bail!("The benchmark {name} is missing after its download.");
        };
        let selection = lab.select(&run.spec, &bank).await?;
        lab.store
            .bind_benchmark(run.id, position, bank.id, &selection.questions)
            .await?;
    }
    Ok(())
}
