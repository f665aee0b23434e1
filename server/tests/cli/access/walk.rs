//! Every route, as each role, by each kind of share link, and signed out.

use std::collections::BTreeSet;
use std::path::Path;

use reqwest::{Method, StatusCode};
use serde_json::{Value, json};

use super::routes::{Needs, ROUTES};
use super::{comparison, lab_with_runs, question};
use crate::served::{Answer, Api};

impl Needs {
    fn admits(self, viewer: &str) -> bool {
        let others: &[&str] = match self {
            Self::Admin => &[],
            Self::Member => &["member"],
            Self::Reviewer => &["member", "reviewer"],
            Self::Run => &["member", "reviewer", "run link"],
            Self::Question => &["member", "reviewer", "run link", "question link"],
            Self::Comparison => &["member", "reviewer", "comparison link"],
        };
        viewer == "admin" || others.contains(&viewer)
    }
}

#[tokio::test]
async fn each_route_admits_exactly_whom_it_should() {
    let (lab, _endpoint) = lab_with_runs().await;
    let server = lab
        .serve_with(
            lab.command("serve --listen 127.0.0.1:0")
                .env("HF_HUB_OFFLINE", "1"),
        )
        .await;
    let owner = &server.owner;
    // With comments, the most that a link can grant.
    let viewers = [
        ("signed out", Api::anonymous(&server.address)),
        (
            "wrong token",
            Api::with_token(&server.address, "medladder_0"),
        ),
        (
            "wrong link",
            Api::anonymous(&format!("{}/share/0", server.address)),
        ),
        (
            "link to another run",
            owner.share(json!({"run": 3}), true).await,
        ),
        (
            "link to another question",
            owner.share(question(1, 2), true).await,
        ),
        (
            "link to another comparison",
            owner.share(comparison([1, 3]), true).await,
        ),
        ("run link", owner.share(json!({"run": 1}), true).await),
        ("question link", owner.share(question(1, 0), true).await),
        (
            "comparison link",
            owner.share(comparison([1, 2]), true).await,
        ),
        ("reviewer", server.join("reviewer", "reviewer").await),
        ("member", server.join("member", "member").await),
        ("admin", owner.clone()),
    ];
    let detail = owner.get("/runs/1/benchmarks/cases/questions/0").await.ok();
    let prompt = detail["rungs"][0]["votes"][0]["attempts"][0]["prompt_id"].to_string();

    let mut faults = Vec::new();
    for (needs, request) in ROUTES {
        let request = request.replace("PROMPT", &prompt);
        let (method, path, body) = parts(&request);
        let is_page = !path.starts_with("/api/") && !path.starts_with("/ui/");
        for (name, viewer) in &viewers {
            let sent = viewer
                .open(method.clone(), path)
                .header("content-type", "application/json");
            let Answer { status, body } = Answer::of(sent.body(body.to_owned())).await;
            let is_turned_away = match status {
                StatusCode::UNAUTHORIZED | StatusCode::FORBIDDEN => true,
                // To the sign-in page, or a page that does not exist under a share link.
                StatusCode::SEE_OTHER | StatusCode::NOT_FOUND => is_page,
                _ => false,
            };
            if is_turned_away == needs.admits(name) || status.is_server_error() {
                faults.push(format!(
                    "{name}: {method} {path} gave {status}: {:.200}",
                    body.to_string()
                ));
            }
        }
    }
    assert!(faults.is_empty(), "{}", faults.join("\n"));

    let description = owner.get("/openapi.json").await.ok();
    let is_unwalked = |route: &String| {
        !ROUTES
            .iter()
            .any(|(_, request)| is_instance(request, route))
    };
    let unwalked = Vec::from_iter(
        declared_routes(&description)
            .into_iter()
            .filter(is_unwalked),
    );
    assert!(unwalked.is_empty(), "add these to ROUTES: {unwalked:#?}");
}

/// These guard themselves or hold nothing, and have tests of their own.
#[test]
fn no_other_route_is_made_by_hand() {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR"));
    let source = source_in(&folder.join("src")) + &source_in(&folder.join("../app/src"));
    let paths = source
        .split(".route(")
        .skip(1)
        .map(|rest| rest.split('"').nth(1).unwrap());
    let known = [
        "/api/v1/openapi.json",
        "/api/{*rest}",
        "/assets/{version}/{name}",
        "/health",
        "/join/{secret}",
        "/share/{secret}",
        "/share/{secret}/",
        "/sign-in",
        "/sign-out",
        "/ui/{name}",
    ];
    assert_eq!(BTreeSet::from_iter(paths), BTreeSet::from(known));
}

fn parts(request: &str) -> (Method, &str, &str) {
    let mut words = request.splitn(3, ' ');
    let method = words.next().unwrap().parse().unwrap();
    (
        method,
        words.next().unwrap(),
        words.next().unwrap_or_default(),
    )
}

fn is_instance(request: &str, route: &str) -> bool {
    let ((method, path, _), (declared, pattern, _)) = (parts(request), parts(route));
    let segments = Vec::from_iter(path.split('?').next().unwrap().split('/'));
    let fits = |(wanted, found): (&str, &&str)| wanted.starts_with([':', '{']) || wanted == *found;
    method == declared
        && pattern.split('/').count() == segments.len()
        && pattern.split('/').zip(&segments).all(fits)
}

/// The API's from its description, and the pages' and their calls' from their source.
fn declared_routes(description: &Value) -> BTreeSet<String> {
    let mut routes = BTreeSet::new();
    for (path, methods) in description["paths"].as_object().unwrap() {
        let methods = methods.as_object().unwrap().keys();
        routes.extend(methods.map(|method| format!("{} {path}", method.to_uppercase())));
    }
    let source = source_in(&Path::new(env!("CARGO_MANIFEST_DIR")).join("../app/src"));
    let after = |start: &'static str| {
        source
            .split(start)
            .skip(1)
            .map(|rest| rest.split('"').next().unwrap())
    };
    assert_eq!(
        after("#[server(").count(),
        after("prefix = \"/ui\"").count()
    );
    routes.extend(after(" endpoint = \"").map(|name| format!("POST /ui/{name}")));
    let pages = after("path!(\"").filter(|path| !path.starts_with("/share/"));
    routes.extend(pages.map(|path| format!("GET {path}")));
    assert!(routes.contains("GET /runs/:run/:section?") && routes.contains("POST /ui/launch"));
    routes
}

fn source_in(path: &Path) -> String {
    match path.read_dir() {
        Ok(entries) => entries
            .map(|entry| source_in(&entry.unwrap().path()))
            .collect(),
        Err(_) => std::fs::read_to_string(path).unwrap(),
    }
}
