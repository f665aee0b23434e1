//! Which page an address shows, and which WebAssembly file holds that page.

pub mod page;

use leptos::prelude::*;
use leptos::tachys::view::iterators::StaticVec;
use leptos_router::any_nested_route::{AnyNestedRoute, IntoAnyNestedRoute};
use leptos_router::components::{FlatRoutes, RouteChildren};
use leptos_router::{NestedRoute, PossibleRouteMatch, path};
use page::{Page, page};

use crate::banks::{BankPage, BanksPage, ImportPage};
use crate::calls::Failure;
use crate::compare::ComparePage;
use crate::form::FormPage;
use crate::leaderboard::LeaderboardPage;
use crate::models::ModelsPage;
use crate::question::QuestionPage;
use crate::review::{FlagsPage, QueuePage};
use crate::run::RunPage;
use crate::runs::RunsPage;
use crate::team::{AccountPage, PeoplePage, SharesPage};
use crate::widgets::Problem;

/// Code that several files need goes into further files, one per combination, so pages that are
/// used together share a file.
fn routes() -> StaticVec<AnyNestedRoute> {
    let run = page!(RunPage in run);
    let question = page!(QuestionPage in questions);
    let compare = page!(ComparePage in compare);
    StaticVec::from(vec![
        route(path!("/"), page!(RunsPage in lists)),
        route(path!("/new"), page!(FormPage in setup)),
        route(path!("/runs/:run/questions/:row"), question),
        route(
            path!("/runs/:run/review/queue"),
            page!(QueuePage in questions),
        ),
        route(path!("/runs/:run/:section?"), run),
        route(path!("/compare"), compare),
        route(path!("/leaderboard"), page!(LeaderboardPage in lists)),
        route(path!("/flags"), page!(FlagsPage in questions)),
        route(path!("/benchmarks"), page!(BanksPage in setup)),
        route(path!("/benchmarks/:name"), page!(BankPage in setup)),
        route(path!("/import"), page!(ImportPage in setup)),
        route(path!("/models"), page!(ModelsPage in setup)),
        route(path!("/account"), page!(AccountPage in setup)),
        route(path!("/people"), page!(PeoplePage in setup)),
        route(path!("/links"), page!(SharesPage in setup)),
        route(path!("/share/:secret/runs/:run/questions/:row"), question),
        route(path!("/share/:secret/runs/:run/:section?"), run),
        route(path!("/share/:secret/compare"), compare),
    ])
}

fn route(path: impl PossibleRouteMatch + Clone + Send + 'static, page: Page) -> AnyNestedRoute {
    NestedRoute::new(path, page).into_any_nested_route()
}

#[component]
pub fn Pages() -> impl IntoView {
    let unknown = || view! { <Problem failure=Failure::NotFound("There is no page at this address.".into()) /> };
    view! { <FlatRoutes fallback=unknown children=RouteChildren::to_children(routes) /> }
}

/// `js/start.js` waits for this before it hydrates, so that hydration is one step.
#[cfg(feature = "hydrate")]
#[wasm_bindgen::prelude::wasm_bindgen(js_name = fetchPage)]
pub async fn fetch_page(path: String) {
    use leptos_router::{ChooseView, MatchInterface, RouteDefs};
    if let Some(found) = RouteDefs::new(routes()).match_route(&path) {
        found.into_view_and_child().0.preload().await;
    }
    let section = crate::address::parse_section_path(&path);
    if let Some(page) = section.and_then(|(_, section)| crate::run::find_section_page(section)) {
        page.preload().await;
    }
}
