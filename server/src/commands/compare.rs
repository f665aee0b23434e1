use anyhow::Result;
use medladder_core::compare::{Request, Side};
use medladder_report::comparisons_text;
use medladder_runner::Lab;

use crate::terminal::print_text;

#[derive(clap::Args)]
pub struct Compare {
    /// A, the baseline. Without strategies, each is paired with its namesake, or else the last with the last
    #[arg(value_name = "RUN[:STRATEGY]")]
    a: Side,
    /// B. Differences are B minus A
    #[arg(value_name = "RUN[:STRATEGY]")]
    b: Side,
    /// Only this benchmark, by its name in either run
    #[arg(long, value_name = "NAME")]
    benchmark: Option<String>,
    /// Print one JSON object
    #[arg(long)]
    json: bool,
}

pub async fn compare(
    lab: &Lab,
    Compare {
        a,
        b,
        benchmark,
        json,
    }: Compare,
) -> Result<()> {
    let request = Request {
        sides: [a, b],
        benchmark,
    };
    let comparisons = lab.compare(&request).await?;
    let text = match json {
        true => serde_json::to_string(&comparisons)?,
        false => comparisons_text(&comparisons),
    };
    Ok(print_text(&text)?)
}
