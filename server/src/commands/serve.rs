use std::convert::Infallible;
use std::net::{Ipv4Addr, SocketAddr};
use std::time::Duration;

use anyhow::{Context, Result};
use axum::serve::ListenerExt;
use medladder_runner::Lab;
use tokio::net::TcpListener;

use crate::http::PublicUrl;
use crate::terminal::print_text;

const USUAL_ADDRESS: &str = "127.0.0.1:8642";
/// In the data folder, so that other commands can print whole links.
const ADDRESS_FILE: &str = "address";

#[derive(clap::Args)]
pub struct Serve {
    /// Host and port; port 0 takes a free one
    #[arg(long, value_name = "ADDR", default_value = USUAL_ADDRESS)]
    listen: String,
    /// Where the team reaches the server, if by a name or through a proxy
    #[arg(long, value_name = "URL", env = "MEDLADDER_PUBLIC_URL")]
    public_url: Option<PublicUrl>,
}

pub async fn serve(lab: &Lab, Serve { listen, public_url }: Serve) -> Result<()> {
    let interrupted = super::interruption()?;
    let listener = TcpListener::bind(&listen).await.with_context(|| {
        format!("Cannot listen on {listen}; choose another address with --listen")
    })?;
    let bound = listener.local_addr()?;
    let router = crate::http::router(lab.clone(), &listen, bound.port(), public_url.clone())?;
    greet(lab, bound, public_url).await?;
    // Or a compressed page's last piece waits for the acknowledgement of its first.
    let listener = listener.tap_io(|connection| _ = connection.set_nodelay(true));
    // A run that is under way stays marked so, and goes on at the next start.
    tokio::select! {
        served = axum::serve(listener, router) => Ok(served?),
        never = lab.work_queue() => match never {},
        never = tidy_uploads(lab) => match never {},
        () = interrupted => Ok(()),
    }
}

async fn greet(lab: &Lab, mut bound: SocketAddr, public_url: Option<PublicUrl>) -> Result<()> {
    if bound.ip().is_unspecified() {
        bound.set_ip(Ipv4Addr::LOCALHOST.into());
    }
    let also = public_url.as_ref().map(|url| format!("Sign in at {url}\n"));
    let address = public_url.map_or(format!("http://{bound}"), |url| url.to_string());
    if let Err(error) = std::fs::write(lab.data().join(ADDRESS_FILE), &address) {
        tracing::warn!(%error, "the server's address could not be saved");
    }
    let mut greeting = format!("MedLadder is at http://{bound}\n");
    if let Some(link) = lab.invite_owner().await? {
        greeting += &format!(
            "Create the owner's account with this link, which works once: {address}{}\n",
            link.path
        );
    } else {
        greeting.extend(also);
    }
    Ok(print_text(&greeting)?)
}

/// Where a server on this data folder could last be reached.
pub fn last_address(lab: &Lab) -> String {
    let saved = std::fs::read_to_string(lab.data().join(ADDRESS_FILE));
    saved.unwrap_or_else(|_| format!("http://{USUAL_ADDRESS}"))
}

async fn tidy_uploads(lab: &Lab) -> Infallible {
    loop {
        lab.remove_expired_uploads().await;
        tokio::time::sleep(Duration::from_secs(3600)).await;
    }
}
