//! Where to scroll once a page has its data. The browser tries before that, and falls short.

use std::collections::HashMap;

use leptos::ev;
use leptos::prelude::*;

#[derive(Clone, Copy)]
pub struct ScrollMemory {
    /// Set by Back and Forward.
    wanted: StoredValue<Option<f64>>,
}

fn href() -> String {
    let location = window().location();
    location.pathname().unwrap_or_default() + &location.search().unwrap_or_default()
}

impl ScrollMemory {
    pub fn provide() {
        let wanted = StoredValue::new(None);
        let positions = StoredValue::new(HashMap::new());
        Effect::new(move || {
            let note = move || {
                wanted.set_value(None);
                positions
                    .write_value()
                    .insert(href(), window().scroll_y().unwrap_or_default());
            };
            // These come before any navigation that the user starts on the page.
            window_event_listener(ev::pointerdown, move |_| note());
            window_event_listener(ev::keydown, move |_| note());
            window_event_listener(ev::popstate, move |_| {
                wanted.set_value(positions.read_value().get(&href()).copied())
            });
        });
        provide_context(Self { wanted });
    }

    pub fn restore(self) {
        let fragment = window().location().hash().unwrap_or_default();
        if let Some(position) = self.wanted.write_value().take() {
            window().scroll_to_with_x_and_y(0.0, position);
        } else if let Some(target) = fragment
            .strip_prefix('#')
            .and_then(|id| document().get_element_by_id(id))
        {
            target.scroll_into_view();
        }
    }
}
