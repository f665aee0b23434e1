//! What a run has used, and its spending cap.

use leptos::prelude::*;
use medladder_core::currency::Currency;
use medladder_core::format::{count, counted, money};
use medladder_core::view::{RunReport, Usage};

use crate::calls::{Command, ask, command_run};
use crate::errand::Errand;
use crate::live::{Reload, part};

pub fn describe_usage(
    Usage {
        generations,
        reused,
        prompt_tokens,
        completion_tokens,
        cost,
    }: Usage,
    currency: Option<Currency>,
) -> String {
    let parts = [
        (generations > 0).then(|| counted(generations, "generation")),
        (reused > 0).then(|| format!("{} reused from earlier runs", count(reused))),
        (prompt_tokens > 0).then(|| {
            format!(
                "{} in, {} out",
                counted(prompt_tokens, "token"),
                count(completion_tokens)
            )
        }),
        cost.map(|cost| format!("cost {}", money(cost, currency))),
    ];
    Vec::from_iter(parts.into_iter().flatten()).join(" · ")
}

/// Offered while a capped run is stopped.
#[component]
pub fn SpendingCap(report: Memo<RunReport>) -> impl IntoView {
    let (Reload(reload), errand) = (expect_context(), Errand::new());
    let id = report.read_untracked().summary.id;
    let currency = report.read_untracked().spec.get_currency();
    let cap = part(report, |report| {
        report
            .spec
            .spending_cap
            .filter(|_| report.summary.status.can_resume())
    });
    let typed = RwSignal::new(String::new());
    let resume = move |_| match typed.read().trim().parse::<f64>() {
        Ok(cap) if cap.is_finite() => errand.run(
            ask(command_run(id, Command::ResumeWithCap(cap))),
            move |_| reload.notify(),
        ),
        _ => errand.refuse("Enter the new cap as a number with a decimal point, such as 12.50."),
    };
    view! {
        <div hidden=move || cap.read().is_none()>
            <div class="actions cap">
                <label for="cap">"New spending cap"{currency.map(|currency| format!(" in {currency}"))}</label>
                <input
                    id="cap"
                    type="text"
                    inputmode="decimal"
                    placeholder=move || cap.get().map(|cap| money(cap, None))
                    on:input=move |event| typed.set(event_target_value(&event))
                />
                <button on:click=resume>"Resume with this cap"</button>
            </div>
            {errand.alert()}
        </div>
    }
}
