//! How the scores vary over runs that differ only in their seed.

use leptos::prelude::*;
use medladder_core::format::percent;
use medladder_core::view::{RunReport, SeededRun, Spread, SpreadScore};

use crate::address::run_path;
use crate::live::part;
use crate::widgets::Wide;

#[component]
pub fn Seeds(report: Memo<RunReport>) -> impl IntoView {
    let spread = part(report, |report| report.spread.clone());
    let seed = |SeededRun { id, seed }| {
        view! {
            <th scope="col">
                <a href=run_path(id)>{format!("Seed {seed}")}</a>
            </th>
        }
    };
    let row = |score: SpreadScore| {
        let cells = score
            .accuracies
            .iter()
            .map(|&accuracy| view! { <td>{percent(accuracy)}</td> })
            .collect_view();
        view! {
            <tr>
                <th scope="row">{format!("{}, {}", score.benchmark, score.strategy)}</th>
                <td>
                    <strong>{percent(score.mean)}</strong>
                </td>
                <td>{format!("{:.1}", 100.0 * score.deviation)}</td>
                {cells}
            </tr>
        }
    };
    let card = move |Spread { runs, scores }: Spread| {
        view! {
            <section class="card" aria-labelledby="seeds-title">
                <div class="card-head">
                    <h2 id="seeds-title">"Across seeds"</h2>
                    <span class="note">
                        "Finished runs that differ from this one only in their seed"
                    </span>
                </div>
                <Wide label="Accuracy by seed">
                    <table class="numbers compact">
                        <thead>
                            <tr>
                                <th scope="col">"Score"</th>
                                <th scope="col">"Mean"</th>
                                <th scope="col">"Standard deviation, points"</th>
                                {runs.into_iter().map(seed).collect_view()}
                            </tr>
                        </thead>
                        <tbody>{scores.into_iter().map(row).collect_view()}</tbody>
                    </table>
                </Wide>
            </section>
        }
    };
    move || spread.get().map(card)
}
