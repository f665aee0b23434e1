//! Unsent input, kept in the browser's storage for each account (`js/drafts.js`).

use leptos::prelude::*;
use medladder_core::review::QuestionPlace;
use serde::Serialize;
use serde::de::DeserializeOwned;
use wasm_bindgen::prelude::wasm_bindgen;

use crate::calls::Answer;
use crate::viewer::viewer;

#[wasm_bindgen]
extern "C" {
    #[wasm_bindgen(js_namespace = medladderDrafts)]
    fn load(key: &str) -> String;

    #[wasm_bindgen(js_namespace = medladderDrafts)]
    fn save(key: &str, text: &str);
}

thread_local! {
    /// Global, because a request can finish after its form was removed and built again.
    static STORAGE_CHANGED: ArcTrigger = ArcTrigger::new();
}

fn save_and_notify(key: &str, text: &str) {
    save(key, text);
    STORAGE_CHANGED.with(Notify::notify);
}

/// The part of a draft's name that identifies a question in a run.
pub fn format_question_key(question: &QuestionPlace) -> String {
    format!("{}/{}/{}", question.run, question.benchmark, question.row)
}

/// One stored text. An empty text means that there is no draft.
#[derive(Clone, Copy)]
pub struct Draft {
    key: StoredValue<String>,
    /// Empty on the server and during hydration, which must render the same.
    pub text: Memo<String>,
}

impl Draft {
    /// `name` identifies the input among all of the account's drafts.
    pub fn new(name: String) -> Self {
        let viewer = viewer();
        let (id, account) = viewer
            .person()
            .map_or((0, ""), |person| (person.id, &person.name));
        let key = StoredValue::new(format!("{id}/{account}/{name}"));
        let is_mounted = RwSignal::new(false);
        Effect::new(move || is_mounted.set(true));
        let text = Memo::new(move |_| {
            if !is_mounted.get() {
                return String::new();
            }
            STORAGE_CHANGED.with(Track::track);
            load(&key.read_value())
        });
        Self { key, text }
    }

    /// Reads the storage directly, so it is current even before the first render.
    pub fn load_text(self) -> String {
        load(&self.key.read_value())
    }

    pub fn save_text(self, text: &str) {
        save_and_notify(&self.key.read_value(), text);
    }

    pub fn get_json<T: DeserializeOwned>(self) -> Option<T> {
        serde_json::from_str(&self.text.read()).ok()
    }

    pub fn load_json<T: DeserializeOwned>(self) -> Option<T> {
        serde_json::from_str(&self.load_text()).ok()
    }

    pub fn save_json(self, value: &impl Serialize) {
        self.save_text(&serde_json::to_string(value).expect("a draft is plain data"));
    }

    /// Removes the current text once `request` succeeds, even if the page has changed by then.
    /// Input that was added during the request is kept.
    pub fn clear_on_success<T, F: Future<Output = Answer<T>>>(
        self,
        request: F,
    ) -> impl Future<Output = Answer<T>> + use<T, F> {
        let (key, sent) = (self.key.get_value(), self.load_text());
        async move {
            let response = request.await?;
            if let Some(remainder) = load(&key).strip_prefix(&sent) {
                save_and_notify(&key, remainder);
            }
            Ok(response)
        }
    }
}
