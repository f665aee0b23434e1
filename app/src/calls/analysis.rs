//! What the analyses ask of the server.

use leptos::prelude::*;
use leptos::server_fn::codec::Json;
#[cfg(feature = "ssr")]
use medladder_core::access::Role;
use medladder_core::analysis::{Analysis, Ask, Presentation};
use medladder_core::probes::{ProbeKind, ProbeSettings};
use medladder_core::run::RunId;

use super::Answer;
#[cfg(feature = "ssr")]
use super::with_lab;

#[server(prefix = "/ui", endpoint = "analysis", input = Json)]
pub async fn load_analysis(
    ask: Ask,
    analysis: Analysis,
) -> Result<Answer<Presentation>, ServerFnError> {
    with_lab(ask.need(), |lab| async move {
        Ok(lab.presentations(&ask, &[analysis]).await?.remove(0))
    })
    .await
}

/// Also resumes it.
#[server(prefix = "/ui", endpoint = "queue-probe", input = Json)]
pub async fn queue_probe(
    run: RunId,
    kind: ProbeKind,
    settings: ProbeSettings,
) -> Result<Answer<()>, ServerFnError> {
    with_lab(Role::Member, |lab| async move {
        lab.queue_probe(run, kind, settings).await
    })
    .await
}

#[server(prefix = "/ui", endpoint = "pause-probe", input = Json)]
pub async fn pause_probe(run: RunId, kind: ProbeKind) -> Result<Answer<()>, ServerFnError> {
    with_lab(Role::Member, |lab| async move {
        lab.pause_probe(run, kind).await
    })
    .await
}

#[server(prefix = "/ui", endpoint = "retry-probe", input = Json)]
pub async fn retry_probe(run: RunId, kind: ProbeKind) -> Result<Answer<()>, ServerFnError> {
    with_lab(Role::Member, |lab| async move {
        lab.retry_probe(run, kind).await
    })
    .await
}
