//! Names the two sides of a comparison by what differs between them.

use crate::format::run_title;
use crate::run::{Provenance, RunId};
use crate::spec::RunSpec;

/// The first of model, run name, precision and run number that tells two runs apart. Absent if
/// both are the same run.
pub fn label_runs(runs: [(RunId, &RunSpec, &Provenance); 2]) -> Option<[String; 2]> {
    let [first, second] = runs.map(|(id, spec, provenance)| {
        let precision = provenance.model.precision;
        [
            Some(run_title(None, &spec.model.id)),
            Some(spec.model.id.clone()),
            spec.name.clone(),
            precision
                .map(|precision| format!("run {id} ({precision})"))
                .filter(|_| runs[0].2.model.precision != runs[1].2.model.precision),
            Some(format!("run {id}")),
        ]
    });
    let candidates = first.into_iter().zip(second);
    candidates
        .filter_map(|(first, second)| Some([first?, second?]))
        .find(|[first, second]| first != second)
}

/// Adds the `strategies` to the `run_labels`, if they differ too.
pub fn label_sides(run_labels: Option<[String; 2]>, strategies: [&str; 2]) -> [String; 2] {
    match (run_labels, strategies[0] == strategies[1]) {
        (Some(runs), true) => runs,
        (Some(runs), false) => {
            [0, 1].map(|side| format!("{} with {}", runs[side], strategies[side]))
        }
        (None, false) => strategies.map(str::to_owned),
        (None, true) => ["baseline", "candidate"].map(str::to_owned),
    }
}
