//! Testing a model's settings, and showing the result.

use leptos::prelude::*;
use medladder_core::format::bytes;
use medladder_core::model::ModelSpec;
use medladder_core::view::{ModelTest, TestReply};

use crate::calls::ask;
use crate::calls::models::test_model;
use crate::errand::Errand;
use crate::widgets::{Verbatim, describe_model};

#[derive(Clone, Copy)]
pub struct ConnectionTest {
    pub errand: Errand,
    tested: RwSignal<Option<ModelSpec>>,
    result: RwSignal<Option<ModelTest>>,
}

impl ConnectionTest {
    pub fn new() -> Self {
        Self {
            errand: Errand::new(),
            tested: RwSignal::new(None),
            result: RwSignal::new(None),
        }
    }

    pub fn run(self, spec: ModelSpec) {
        if self.errand.is_busy() {
            return;
        }
        self.tested.set(Some(spec.clone()));
        self.result.set(None);
        self.errand.run(ask(test_model(spec)), move |result| {
            self.result.set(Some(result))
        });
    }

    /// The result or the error is shown only while `current` equals the settings that were tested.
    pub fn render(self, current: Memo<Option<ModelSpec>>) -> AnyView {
        let is_current = Memo::new(move |_| *self.tested.read() == *current.read());
        let result = move || self.result.get().filter(|_| is_current.get());
        view! {
            <div class="test">
                <div hidden=move || !is_current.get()>{self.errand.alert()}</div>
                <div role="status">{move || result().map(render_result)}</div>
            </div>
        }
        .into_any()
    }
}

fn render_result(result: ModelTest) -> AnyView {
    let render_reply = |reply: TestReply| {
        let TestReply { url, seconds, .. } = &reply;
        let summary =
            format!(" at {url}, in {seconds:.2} s. Asked which organ pumps the blood, it replied:");
        view! {
            <p>
                <span class="mark right">"It answers"</span>
                {summary}
            </p>
            <Verbatim text=reply.generation.text />
        }
    };
    let download = match result.download_bytes {
        0 => String::new(),
        size => format!(", after a download of {}", bytes(size)),
    };
    let local = result.device.map(|device| {
        view! {
            <p>
                <span class="mark right">"It can run"</span>
                {format!(" on {device}: {}{download}.", describe_model(&result.identity))}
            </p>
        }
    });
    view! {
        {local}
        {result.replies.into_iter().map(render_reply).collect_view()}
    }
    .into_any()
}
