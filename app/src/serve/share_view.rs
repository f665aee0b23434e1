//! The view that a share link opens on.
//!
//! It is checked on each visit, because the link's terms may have changed since it was created.

use medladder_core::access::Subject;
use medladder_core::compare::Side;
use medladder_core::team::Share;
use medladder_runner::{Gate, Result};

use crate::address::Query;

/// The query string of the shared view, without what the visitor of `gate` cannot load.
pub async fn resolve_view(gate: &Gate, share: &Share) -> String {
    let shared = Query::parse(share.view.trim_start_matches('?'));
    // `among` can depend on comments, failure tags or another run.
    let unfiltered = shared.clone().without(&["among", "page"]);
    for query in [shared, unfiltered] {
        if query.0.is_empty() || check_view(gate, &share.subject, &query).await.is_ok() {
            return query.to_string();
        }
    }
    String::new()
}

async fn check_view(gate: &Gate, subject: &Subject, query: &Query) -> Result<()> {
    let (lab, filter) = (gate.open(subject.clone())?, query.filter());
    match subject {
        Subject::Run(run) => {
            let benchmark = match query.value("benchmark") {
                Some(benchmark) => benchmark,
                None => gate.first_benchmark(*run).await?,
            };
            lab.questions(*run, &benchmark, &filter, 1).await.map(drop)
        }
        Subject::Question {
            run,
            benchmark,
            row,
        } => lab.question(*run, benchmark, *row, &filter).await.map(drop),
        Subject::Comparison { runs: [a, b], .. } => {
            let sides = parse_sides(&query.clone().with("a", a).with("b", b));
            lab.teaser(subject, sides).await.map(drop)
        }
    }
}

/// The two sides that a comparison's `query` names.
pub fn parse_sides(query: &Query) -> Option<[Side; 2]> {
    let parse_side = |run, strategy| {
        Some(Side {
            run: query.value(run)?,
            strategy: query.value(strategy),
        })
    };
    Some([
        parse_side("a", "a_strategy")?,
        parse_side("b", "b_strategy")?,
    ])
}
