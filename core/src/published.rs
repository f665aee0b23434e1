//! Published scores, shown beside a run as reference marks and never as a run.

use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::xxh3_128;

use crate::question::Question;

/// One study's figures for one model on one benchmark.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, utoipa::ToSchema)]
pub struct Published {
    pub model: String,
    pub citation: String,
    pub url: String,
    /// How its protocol differs from a MedLadder run.
    pub protocol: String,
    /// Accuracy as a share, by the name of the corresponding preset.
    pub scores: Vec<(String, f64)>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum OfficialTestSet {
    /// The four-option edition.
    MedQa,
    /// Meditron's nine subjects.
    MmluMedical,
}

/// Each with its question count and its `hash_content`.
const TEST_SETS: [(OfficialTestSet, u32, u128); 2] = [
    (
        OfficialTestSet::MedQa,
        1273,
        0xa0d9a2480530e792075e7884a22651e4,
    ),
    (
        OfficialTestSet::MmluMedical,
        1871,
        0x643544ff4015cc1bc8b8b87b921a9382,
    ),
];

impl OfficialTestSet {
    pub fn any_has_size(question_count: u32) -> bool {
        TEST_SETS.iter().any(|&(_, size, _)| size == question_count)
    }

    pub fn recognise<'a>(questions: impl Iterator<Item = &'a Question>) -> Option<Self> {
        let content_hash = hash_content(questions);
        let found = TEST_SETS.iter().find(|&&(_, _, hash)| hash == content_hash);
        found.map(|&(test_set, _, _)| test_set)
    }
}

/// Of the stems, options and keys. It ignores case, spacing, and the order of questions and of options.
fn hash_content<'a>(questions: impl Iterator<Item = &'a Question>) -> u128 {
    let mut hashes = Vec::from_iter(questions.map(|question| {
        [question.fingerprint(), question.answer_fingerprint()].map(u128::to_le_bytes)
    }));
    hashes.sort_unstable();
    xxh3_128(hashes.as_flattened().as_flattened())
}

pub fn list_figures(test_set: OfficialTestSet) -> Vec<Published> {
    let study = |model: &str, citation: &str, url: &str, protocol: &str, scores: &[(&str, f64)]| {
        Published {
            model: model.to_owned(),
            citation: citation.to_owned(),
            url: url.to_owned(),
            protocol: protocol.to_owned(),
            scores: scores
                .iter()
                .map(|(preset, percent)| ((*preset).to_owned(), percent / 100.0))
                .collect(),
        }
    };
    let ladder =
        |percents: [f64; 5]| Vec::from_iter(crate::strategy::LADDER.into_iter().zip(percents));
    let open_med_lm = |more: &str, scores: &[(&str, f64)]| {
        let protocol = format!(
            "GPT-4 wrote the explanations, every reply was sampled, and the authors' code loads 4-bit weights.{more}"
        );
        study(
            "Yi-34B",
            "Maharjan et al., OpenMedLM, 2024",
            "https://arxiv.org/abs/2402.19371",
            &protocol,
            scores,
        )
    };
    match test_set {
        OfficialTestSet::MedQa => vec![
            open_med_lm("", &ladder([58.4, 61.5, 66.6, 69.5, 72.6])),
            study(
                "Meditron-70B",
                "Chen et al., Meditron-70B, 2023",
                "https://arxiv.org/abs/2311.16079",
                "A model with medical training, fine-tuned for the task and scored by self-consistency.",
                &[("self-consistency", 70.2)],
            ),
            study(
                "GPT-4",
                "Nori et al., Medprompt, 2023",
                "https://arxiv.org/abs/2311.16452",
                "A closed model that wrote its own explanations, with other prompts and another embedder.",
                &ladder([81.7, 83.9, 87.3, 88.4, 90.2]),
            ),
        ],
        OfficialTestSet::MmluMedical => vec![open_med_lm(
            " Its nine subjects may differ from these.",
            &[("ensemble", 81.7)],
        )],
    }
}
