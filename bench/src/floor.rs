//! The least time that a reference question can take, given a device's measured ceilings.

use medladder_core::model::Precision;
use medladder_engine_api::{Ceilings, LanguageConfig};

use crate::workload::{EXPLAINED_TOKENS, OWN_TOKENS, SHARED_TOKENS, VOTES};

/// All arithmetic runs at the rate of a matrix product, and all else is free. The one exception is
/// attention while generating, which also cannot be faster than reading the cache once per token.
pub fn seconds(config: &LanguageConfig, precision: Precision, ceilings: Ceilings) -> f64 {
    let (votes, replies) = (f64::from(VOTES), f64::from(EXPLAINED_TOKENS));
    let (shared, own, layers) = (
        SHARED_TOKENS as f64,
        OWN_TOKENS as f64,
        config.layers as f64,
    );
    let tokens = shared + votes * (own + replies - 1.0);
    let products = 2.0 * tokens * layers * config.layer_parameters() as f64
        + 2.0 * votes * replies * (config.vocab * config.hidden) as f64;

    let per_key = 4.0 * layers * (config.heads * config.head_dim) as f64;
    let prompt_attention = per_key * (shared * shared / 2.0 + votes * own * (shared + own / 2.0));
    let tail = own + replies / 2.0;
    let reply_attention = per_key * votes * replies * (shared + tail);
    let cache_bytes =
        replies * (shared + votes * tail) * layers * config.cache_bytes_per_token(precision) as f64;

    let rate = ceilings.operations_per_second;
    (products + prompt_attention) / rate
        + (reply_attention / rate).max(cache_bytes / ceilings.bytes_per_second)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn yi_34b_takes_67_gflop_and_240_kib_for_each_token() {
        let config = LanguageConfig::parse(include_str!("../yi-34b/config.json")).unwrap();
        let at = |operations_per_second, bytes_per_second| {
            let ceilings = Ceilings {
                operations_per_second,
                bytes_per_second,
            };
            seconds(&config, Precision::Bf16, ceilings)
        };
        // 3,545 tokens of 66.9 GFLOP, 0.9 TFLOP of logits and 9.8 of attention.
        assert!((at(1e12, f64::INFINITY) - 247.8).abs() < 0.2);
        assert_eq!(at(f64::INFINITY, 240.0 * 1024.0), 200.0 * 3050.0);
    }
}
