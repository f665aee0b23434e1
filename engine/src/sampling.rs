//! Turns logits into tokens and log-likelihoods, on the device that holds them.

use tch::{Kind, Tensor};

use crate::step::{Draw, Query};
use crate::tensor::{indices, to_vec};

/// Bounds the memory that sorting whole vocabularies takes.
const MOST_CANDIDATES: usize = 1 << 21;

/// Applies temperature, top-k and top-p, and picks where the draw's number falls among the rest.
///
/// `top` gives each row's largest logits in descending order, and their ids.
pub fn sample(
    logits: &Tensor,
    draws: &[Draw],
    top: impl Fn(&Tensor, usize) -> (Tensor, Tensor),
) -> Vec<Option<u32>> {
    let vocab = logits.size()[1] as usize;
    let candidates = |draw: &Draw| match draw.sampling.top_k as usize {
        _ if draw.sampling.temperature == 0.0 => 1,
        0 => vocab,
        top_k => top_k.min(vocab),
    };
    let width = draws.iter().map(candidates).max().unwrap_or(1);
    let rows = (MOST_CANDIDATES / width).max(1);
    let mut tokens = Vec::new();
    for (logits, draws) in logits.split(rows as i64, 0).iter().zip(draws.chunks(rows)) {
        let settings: Vec<f64> = draws
            .iter()
            .flat_map(|draw| {
                let temperature = draw.sampling.temperature.max(1e-30);
                let top_p = draw.sampling.top_p;
                [temperature, candidates(draw) as f64, top_p, draw.uniform]
            })
            .collect();
        let (values, ids) = top(logits, width);
        let settings = Tensor::from_slice(&settings).view([-1, 4]);
        let picked = pick(&values, &ids, &settings.to_device(logits.device()));
        tokens.extend(to_vec::<i64>(&picked).iter().map(|&id| id.try_into().ok()));
    }
    tokens
}

/// An id for each row, or -1 where the largest logit is not finite. NaN sorts as the largest.
fn pick(values: &Tensor, ids: &Tensor, settings: &Tensor) -> Tensor {
    let [temperature, top_k, top_p, uniform] = [0, 1, 2, 3].map(|at| settings.narrow(1, at, 1));
    let width = values.size()[1];
    let ranks = Tensor::arange(width, (Kind::Double, values.device()));
    let largest = values.narrow(1, 0, 1);
    let weights =
        ((values.to_kind(Kind::Double) - &largest) / temperature).exp() * ranks.lt_tensor(&top_k);
    let running = weights.cumsum(1, Kind::Double);
    let count_up_to = |mask: Tensor| mask.sum_dim_intlist(1, true, Kind::Int64);
    // Top-p ends with the token at which the running sum reaches p.
    let last = count_up_to(running.lt_tensor(&(running.narrow(1, width - 1, 1) * top_p)));
    let point = running.gather(1, &last, false) * uniform;
    let rank = count_up_to(running.le_tensor(&point)).minimum(&last);
    ids.gather(1, &rank, false)
        .masked_fill(&largest.isfinite().logical_not(), -1)
}

pub fn likelihoods(logits: &Tensor, queries: &[Query]) -> Vec<Vec<f64>> {
    let vocab = logits.size()[1] as usize;
    let places = queries.iter().enumerate().flat_map(|(row, query)| {
        let targets = query.targets.iter();
        targets.map(move |&target| row * vocab + target as usize)
    });
    let values = logits
        .log_softmax(1, Kind::Float)
        .take(&indices(places, logits.device()));
    let mut values = to_vec::<f64>(&values).into_iter();
    queries
        .iter()
        .map(|query| values.by_ref().take(query.targets.len()).collect())
        .collect()
}
