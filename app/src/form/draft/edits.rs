//! The user's changes to the fields that the form started with: the defaults, or a cloned run.

use medladder_core::model::ModelSpec;

use super::write_model;
use crate::address::Query;

/// The keys of the fields that name a model. Each is also the prefix of that model's settings.
pub const MODEL_KEYS: [&str; 2] = ["model", "teacher"];

/// `start`, without the settings of each model that `fields` replaces with another.
/// Otherwise the old endpoint would answer under the new model's name.
fn compute_baseline(start: &Query, fields: &Query) -> Query {
    let mut baseline = start.clone();
    for key in MODEL_KEYS {
        let original = start.text(key);
        if fields.0.get(key).is_some_and(|id| id.trim() != original) {
            write_model(&mut baseline, key, &ModelSpec::named(original));
        }
    }
    baseline
}

pub fn apply_edits(start: &Query, edits: &Query) -> Query {
    let mut draft = compute_baseline(start, edits);
    draft.0.extend(edits.0.clone());
    draft
}

pub fn find_edits(start: &Query, draft: &Query) -> Query {
    let (baseline, mut edits) = (compute_baseline(start, draft), draft.clone());
    (edits.0).retain(|key, value| baseline.0.get(key) != Some(value));
    edits
}

/// Whether `draft` has lost settings of `start` because it names another model under `key`.
pub fn has_cleared_settings(start: &Query, draft: &Query, key: &str) -> bool {
    let edit = Query([(key.to_owned(), draft.text(key).to_owned())].into());
    compute_baseline(start, &edit) != *start
}

#[cfg(test)]
mod tests {
    use medladder_core::spec::{RunSpec, Teacher};

    use super::super::tests::build_full_model;
    use super::super::{read, write};
    use super::*;

    fn write_cloned_run() -> Query {
        write(&RunSpec {
            model: build_full_model("subject"),
            teacher: Teacher::Model(build_full_model("tutor")),
            ..RunSpec::default()
        })
    }

    #[test]
    fn another_model_inherits_no_setting_of_the_cloned_one() {
        let read_with = |edits| {
            let spec = read(&apply_edits(&write_cloned_run(), &Query::parse(edits))).unwrap();
            (spec.model, spec.teacher)
        };
        let other = || ModelSpec::named("other");
        assert_eq!(
            read_with("model=other"),
            (other(), Teacher::Model(build_full_model("tutor")))
        );
        assert_eq!(
            read_with("teacher=other"),
            (build_full_model("subject"), Teacher::Model(other()))
        );
    }

    #[test]
    fn an_endpoint_that_is_entered_again_is_kept_in_the_url() {
        let start = write_cloned_run();
        let edits =
            Query::parse("model=other").with("model.endpoint", start.text("model.endpoint"));
        assert_eq!(find_edits(&start, &apply_edits(&start, &edits)), edits);
    }
}
