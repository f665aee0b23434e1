//! The list of runs, and one run's report.

use serde::{Deserialize, Serialize};

use crate::bank::Family;
use crate::published::Published;
use crate::review::ReviewedScores;
use crate::run::{Progress, Provenance, RunId, Status};
use crate::score::{Score, SubjectScores, TotalLift};
use crate::spec::RunSpec;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, utoipa::ToSchema)]
pub struct RunSummary {
    pub id: RunId,
    pub name: Option<String>,
    /// In alphabetical order. A share link shows none.
    pub tags: Vec<String>,
    /// Left out of the leaderboard, and of lists that do not ask for it.
    pub archived: bool,
    pub model: String,
    pub benchmarks: Vec<String>,
    pub strategies: Vec<String>,
    pub limit: Option<u32>,
    pub split: crate::spec::Split,
    pub status: Status,
    /// Why it paused or failed, and what to do.
    pub note: Option<String>,
    /// Only while it runs.
    pub progress: Option<Progress>,
    /// Questions times strategies.
    pub results_done: u32,
    /// Zero until its benchmarks are here.
    pub results_total: u32,
    /// Seconds since 1970, UTC.
    pub created_at: i64,
    pub finished_at: Option<i64>,
    pub headlines: Vec<Headline>,
}

/// A benchmark's score so far under the run's last strategy. Picking the best would flatter it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, utoipa::ToSchema)]
pub struct Headline {
    pub chance: f64,
    pub benchmark: String,
    pub strategy: String,
    pub correct: u32,
    pub unanswered: u32,
    /// At least 1.
    pub total: u32,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, utoipa::ToSchema)]
pub struct RunReport {
    pub summary: RunSummary,
    pub spec: RunSpec,
    pub provenance: Provenance,
    /// It read another run's replies again. A share link's visitor learns this, though not which run.
    pub is_reparsed: bool,
    /// Whether the run in `provenance.reparsed_from` no longer exists.
    pub is_source_run_deleted: bool,
    /// Empty until its benchmarks are here.
    pub benchmarks: Vec<BenchmarkReport>,
    /// Present once a teacher has been asked.
    pub teaching: Option<TeachingReport>,
    pub usage: Usage,
    /// Sampling settings that the endpoint did not accept. It used its own values for them.
    pub unsent_settings: Vec<String>,
    /// Of a stopped run: the questions whose requests failed, which can be retried or recorded as blocked.
    pub failed_question_count: u32,
    /// Present once runs that differ only in their seed have finished.
    pub spread: Option<Spread>,
}

impl RunReport {
    /// What a reader of the scores must know about the sampling, if anything.
    pub fn sampling_caveat(&self) -> Option<String> {
        sampling_caveat(&self.unsent_settings)
    }
}

pub fn sampling_caveat(unsent_settings: &[String]) -> Option<String> {
    let unsent = unsent_settings.join(", ");
    (!unsent.is_empty()).then(|| {
        format!("The endpoint did not accept these settings, and sampled in its own way: {unsent}.")
    })
}

/// What a run asked of its models, the teacher included. What it reused costs nothing.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize, utoipa::ToSchema)]
pub struct Usage {
    pub generations: u64,
    /// Replies and teacher tries that earlier runs generated.
    pub reused: u64,
    /// As far as the models report them.
    pub prompt_tokens: u64,
    pub completion_tokens: u64,
    /// Present where prices are set.
    pub cost: Option<f64>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, utoipa::ToSchema)]
pub struct Spread {
    pub runs: Vec<SeededRun>,
    pub scores: Vec<SpreadScore>,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, utoipa::ToSchema)]
pub struct SeededRun {
    pub id: i64,
    pub seed: u32,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, utoipa::ToSchema)]
pub struct SpreadScore {
    pub benchmark: String,
    pub strategy: String,
    /// One per run.
    pub accuracies: Vec<f64>,
    pub mean: f64,
    /// The sample standard deviation.
    pub deviation: f64,
    pub lowest: f64,
    pub highest: f64,
}

impl SpreadScore {
    /// Needs two accuracies or more.
    pub fn new(benchmark: String, strategy: String, accuracies: Vec<f64>) -> Self {
        use statrs::statistics::Statistics;
        let all = || accuracies.iter();
        Self {
            benchmark,
            strategy,
            mean: all().mean(),
            deviation: all().std_dev(),
            lowest: Statistics::min(all()),
            highest: Statistics::max(all()),
            accuracies,
        }
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, utoipa::ToSchema)]
pub struct BenchmarkReport {
    pub name: String,
    pub family: Family,
    pub data_hash: String,
    pub credit: Option<String>,
    /// Questions in this run.
    pub questions: u32,
    /// Questions in the split. More than `questions` makes the run a sample.
    pub split_size: u32,
    pub pool_size: u32,
    /// The accuracy expected of guessing, as a share.
    pub chance: f64,
    /// One per strategy, in the run's order.
    pub scores: Vec<Score>,
    /// The strategy that every gain is over. Absent where each is over the strategy before it.
    pub baseline: Option<String>,
    /// Present for a ladder of three strategies or more.
    pub total_lift: Option<TotalLift>,
    /// Present where rulings change some of its questions.
    pub reviewed: Option<ReviewedScores>,
    /// For MMLU; otherwise empty.
    pub subject_scores: Vec<SubjectScores>,
    pub published: Vec<Published>,
    pub topics: Vec<String>,
    /// Present once the stems are embedded.
    pub long_stems: Option<LongStems>,
}

/// How many stems were longer than the embedder reads.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, utoipa::ToSchema)]
pub struct LongStems {
    pub scored: u32,
    pub pool: u32,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, utoipa::ToSchema)]
pub struct TeachingReport {
    /// Pool questions that the teacher was asked about, in this run or an earlier one.
    pub examples: u32,
    pub right_first_try: u32,
    /// Those with an accepted explanation. The others were replaced.
    pub accepted: u32,
    pub tries: u32,
    pub prompt_tokens: u64,
    pub completion_tokens: u64,
}
