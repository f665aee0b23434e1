//! The benchmarks' real files.

use std::path::PathBuf;

use medladder_banks::import;
use medladder_core::bank::Family;

use crate::keys;

#[test]
fn real_files_give_their_known_counts_and_keys() {
    let Some(shared) = std::env::var_os("MEDLADDER_SHARED") else {
        return println!("skipped: MEDLADDER_SHARED is not set");
    };
    let data = PathBuf::from(shared).join("data");
    for (path, family, scored, pool, keyed_a) in [
        (
            "medqa/phrases_no_exclude_test.jsonl",
            Family::MedQa,
            1_273,
            0,
            353,
        ),
        (
            "medqa/test_5options_first200.jsonl",
            Family::MedQa,
            200,
            0,
            41,
        ),
        (
            "medqa/train_5options_rebuilt.jsonl",
            Family::MedQa,
            1_000,
            0,
            185,
        ),
        ("medmcqa/dev.json", Family::MedMcqa, 4_183, 0, 1_348),
        ("medmcqa/train_rebuilt.json", Family::MedMcqa, 1_000, 0, 300),
        ("pubmedqa", Family::PubMedQa, 500, 500, 276),
        ("mmlu", Family::Mmlu, 1_871, 251, 406),
        (
            "mmlu_pro/health_test_rebuilt.jsonl",
            Family::Generic,
            818,
            0,
            102,
        ),
    ] {
        let bank = import(&data.join(path), None).unwrap();
        let found = (bank.family, bank.scored.len(), bank.pool.len());
        assert_eq!(found, (family, scored, pool), "{path}");
        assert_eq!(keys(&bank.scored).matches('A').count(), keyed_a, "{path}");
    }
}
