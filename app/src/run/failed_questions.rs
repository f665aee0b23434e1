//! The decision about questions whose requests failed while the run went on.

use leptos::prelude::*;
use medladder_core::format::counted;
use medladder_core::view::RunReport;

use crate::calls::Command;
use crate::live::part;
use crate::widgets::ConfirmButton;

/// The run's note names the questions, and its Resume button retries them.
pub fn render_block_button(report: Memo<RunReport>, send: Callback<Command>) -> AnyView {
    let failed_count = part(report, |report| {
        let count = report.failed_question_count;
        (count > 0 && report.summary.status.can_resume()).then_some(count)
    });
    let render = move |count| {
        let question = format!(
            "Resume, and record {} as blocked if the requests fail again? It is then shown as refused, and counts as wrong.",
            counted(count, "question")
        );
        view! {
            <p>
                <ConfirmButton
                    label="Record as blocked"
                    question
                    on_confirm=move |()| send.run(Command::BlockFailed)
                />
            </p>
        }
    };
    (move || failed_count.get().map(render)).into_any()
}
