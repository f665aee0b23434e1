//! A folded section that remembers in the URL whether it is open.

use leptos::prelude::*;
use web_sys::Element;

use crate::address::Address;

pub fn is_open(id: String) -> Memo<bool> {
    let query = Address::current().query;
    Memo::new(move |_| query.with(|query| query.list("open").contains(&id)))
}

#[component]
pub fn Fold(
    /// Unique on its page, and without commas.
    #[prop(into)]
    id: String,
    #[prop(into)] title: String,
    /// Said beside the title, so that it need not be opened.
    #[prop(optional, into)]
    gist: Option<Signal<String>>,
    children: Children,
) -> impl IntoView {
    let address = Address::current();
    let open = is_open(id.clone());
    let remember = move |event| {
        let is_now_open = event_target::<Element>(&event).has_attribute("open");
        if open.try_get_untracked() == Some(!is_now_open) {
            address.replace(|query| {
                let mut ids = query.list("open");
                ids.retain(|other| *other != id);
                ids.extend(is_now_open.then(|| id.clone()));
                query.with("open", ids.join(","))
            });
        }
    };
    view! {
        <details class="fold" open=open on:toggle=remember>
            <summary>
                <span class="fold-title">{title}</span>
                {gist.map(|gist| view! { <span class="gist">{gist}</span> })}
            </summary>
            <div class="fold-body">{children()}</div>
        </details>
    }
}
