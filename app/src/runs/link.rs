//! The link back to the list of runs.

use leptos::prelude::*;

use crate::address::{Address, Query};

/// The page, search and filters with which the list was last shown in this tab.
#[derive(Clone, Copy)]
pub struct LastRunsQuery(RwSignal<Query>);

impl LastRunsQuery {
    pub fn provide(address: Address) {
        let last = RwSignal::new(Query::default());
        Effect::new(move || {
            if *address.path.read() == "/" {
                // A run that was ticked may be deleted before the user returns.
                last.set(address.query.get().without(&["pick"]));
            }
        });
        provide_context(Self(last));
    }
}

/// The list as the user left it. On the list itself, it is the unfiltered first page.
pub fn get_runs_href() -> Signal<String> {
    let (LastRunsQuery(query), address) = (expect_context(), Address::current());
    Signal::derive(move || match address.path.read().as_str() {
        "/" => "/".to_owned(),
        _ => format!("/{}", query.get()),
    })
}

/// For breadcrumbs.
pub fn render_runs_link() -> AnyView {
    view! { <a href=get_runs_href()>"Runs"</a> }.into_any()
}
