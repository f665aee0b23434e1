//! The page of all active share links.

use std::time::Duration;

use leptos::prelude::*;
use leptos_meta::Title;
use medladder_core::format::count;
use medladder_core::team::Share;
use medladder_core::view::Page;

use super::share_table::render_share_table;
use crate::address::Address;
use crate::calls::ask;
use crate::calls::team::list_shares;
use crate::live::{IDLE, Loading, PageData, live, part};
use crate::widgets::Pager;

impl PageData for Page<Share> {
    type Key = u32;

    fn load(page: u32) -> Loading<Self> {
        Box::pin(ask(list_shares(page)))
    }

    fn stale_after(&self) -> Option<Duration> {
        Some(IDLE)
    }
}

#[component]
pub fn SharesPage() -> impl IntoView {
    let page = part(Address::current().query, |query| query.page());
    view! {
        <Title text="Share links" />
        {live(page, render_page)}
    }
}

fn render_page(shares: Memo<Page<Share>>) -> AnyView {
    view! {
        <div class="page-head">
            <div>
                <h1>
                    "Share links " <span class="tally">{move || count(shares.read().total)}</span>
                </h1>
                <p class="byline">
                    "Anyone who has a link can read one run, question or comparison without an account."
                </p>
            </div>
        </div>
        <div class="card">
            {render_share_table(part(shares, |shares| shares.items.clone()), None)}
            <div class="empty" hidden=move || shares.read().total != 0>
                <p>"There are no active links. To create one, press Share on a run, a question or a comparison."</p>
            </div>
            <Pager list=part(shares, |shares| shares.with_items(Vec::new())) />
        </div>
    }
    .into_any()
}
