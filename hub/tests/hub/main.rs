mod retries;

use std::collections::HashMap;
use std::path::PathBuf;
use std::sync::Mutex;

use medladder_hub::{Hub, HubError, Snapshot};
use medladder_stand_in_hub::StandIn;
use tempfile::TempDir;

const MODEL: &str = "team/model";
const WEIGHTS: [&str; 1] = ["weights/all.safetensors"];
const WEIGHT_BYTES: u64 = 3000;

struct Site {
    folder: TempDir,
    server: StandIn,
}

impl Site {
    async fn new() -> Self {
        let folder = TempDir::new().unwrap();
        let server = StandIn::serve(folder.path()).await.unwrap();
        let site = Self { folder, server };
        site.put("models/team/model/config.json", "{}");
        site.put(
            "models/team/model/weights/all.safetensors",
            &"abc".repeat(1000),
        );
        site
    }

    fn path(&self, path: &str) -> PathBuf {
        self.folder.path().join(path)
    }

    fn put(&self, path: &str, content: &str) {
        let path = self.path(path);
        std::fs::create_dir_all(path.parent().unwrap()).unwrap();
        std::fs::write(path, content).unwrap();
    }

    fn hub(&self) -> Hub {
        self.server.hub(self.path("home/hub"))
    }

    fn hub_with(&self, variables: &[(&str, &str)]) -> Hub {
        let home = self.path("home");
        let usual = [
            ("HF_ENDPOINT", self.server.endpoint()),
            ("HF_HOME", home.to_str().unwrap()),
        ];
        let variables: HashMap<_, _> = usual.iter().chain(variables).copied().collect();
        Hub::from_variables(|name| variables.get(name).map(|value| value.to_string()))
    }

    /// The same cache, and a port that was ours a moment ago and is closed now.
    fn unreachable_hub(&self) -> Hub {
        let listener = std::net::TcpListener::bind("127.0.0.1:0").unwrap();
        let endpoint = format!("http://{}", listener.local_addr().unwrap());
        Hub::new(&endpoint, self.path("home/hub"))
    }
}

async fn get_weights(hub: &Hub) -> Result<Snapshot, HubError> {
    let snapshot = hub.model(MODEL, None).await?;
    snapshot.download(&WEIGHTS, &|_, _| {}).await?;
    Ok(snapshot)
}

#[tokio::test]
async fn downloads_only_what_is_asked_into_the_usual_layout_with_progress() {
    let site = Site::new().await;
    let snapshot = site.hub().model(MODEL, None).await.unwrap();
    assert_eq!(snapshot.missing_bytes(&WEIGHTS), WEIGHT_BYTES);
    let reports = Mutex::new(Vec::new());
    let report = |done, total| reports.lock().unwrap().push((done, total));
    snapshot.download(&WEIGHTS, &report).await.unwrap();
    snapshot.download(&WEIGHTS, &report).await.unwrap();

    let reports = reports.into_inner().unwrap();
    assert_eq!(reports.first(), Some(&(0, WEIGHT_BYTES)));
    assert_eq!(reports.last(), Some(&(WEIGHT_BYTES, WEIGHT_BYTES)));
    assert_eq!(site.server.downloads(), WEIGHTS);
    assert_eq!(snapshot.missing_bytes(&WEIGHTS), 0);
    let repo = site.path("home/hub/models--team--model");
    let commit = std::fs::read_to_string(repo.join("refs/main")).unwrap();
    assert_eq!(snapshot.folder(), repo.join("snapshots").join(commit));
    let content = std::fs::read_to_string(snapshot.folder().join(WEIGHTS[0])).unwrap();
    assert_eq!(content, "abc".repeat(1000));
}

#[tokio::test]
async fn lists_every_page_of_a_data_set() {
    let site = Site::new().await;
    for part in 0..12 {
        site.put(&format!("datasets/team/exam/data/{part}.csv"), "a,b");
    }
    let snapshot = site.hub().dataset("team/exam", None).await.unwrap();
    assert_eq!(snapshot.files().len(), 12);
    snapshot
        .download(&["data/9.csv"], &|_, _| {})
        .await
        .unwrap();
    assert!(snapshot.folder().join("data/9.csv").is_file());
    let absent = snapshot.download(&["data/12.csv"], &|_, _| {}).await;
    assert_eq!(
        absent.unwrap_err().to_string(),
        "team/exam has no file data/12.csv."
    );
}

#[tokio::test]
async fn a_new_commit_does_not_download_unchanged_weights_again() {
    let site = Site::new().await;
    let old = get_weights(&site.hub()).await.unwrap();
    site.put("models/team/model/README.md", "News");
    let new = get_weights(&site.hub()).await.unwrap();
    assert_ne!(old.commit(), new.commit());
    assert!(new.folder().join(WEIGHTS[0]).is_file());
    assert_eq!(site.server.downloads(), WEIGHTS);
    let pinned = site.hub().model(MODEL, Some(old.commit())).await.unwrap();
    assert_eq!(pinned.files(), old.files());
}

#[tokio::test]
async fn a_cached_repository_works_without_the_hub() {
    let site = Site::new().await;
    let offline = site.hub_with(&[("HF_HUB_OFFLINE", "1")]);
    assert!(matches!(
        get_weights(&offline).await,
        Err(HubError::Offline { .. })
    ));
    let unreachable = get_weights(&site.unreachable_hub()).await.err().unwrap();
    assert!(unreachable.is_transient() && unreachable.to_string().contains("refused"));

    let online = get_weights(&site.hub()).await.unwrap();
    for hub in [offline, site.unreachable_hub()] {
        let cached = get_weights(&hub).await.unwrap();
        assert_eq!(
            (cached.commit(), cached.files()),
            (online.commit(), online.files())
        );
        assert!(cached.download(&["config.json"], &|_, _| {}).await.is_err());
    }
}

#[tokio::test]
async fn another_clients_download_works_offline() {
    let site = Site::new().await;
    let commit = "ab".repeat(20);
    let repo = "elsewhere/models--team--model";
    site.put(&format!("{repo}/refs/main"), &commit);
    site.put(&format!("{repo}/snapshots/{commit}/{}", WEIGHTS[0]), "abc");
    let cache = site.path("elsewhere");
    let hub = site.hub_with(&[
        ("HF_HUB_CACHE", cache.to_str().unwrap()),
        ("HF_HUB_OFFLINE", "True"),
    ]);
    assert_eq!(get_weights(&hub).await.unwrap().commit(), commit);
}

#[tokio::test]
async fn the_cache_variables_have_the_python_clients_precedence() {
    let site = Site::new().await;
    let [current, legacy] = ["current", "legacy"].map(|name| site.path(name));
    let variables = [
        ("HUGGINGFACE_HUB_CACHE", legacy.to_str().unwrap()),
        ("HF_HUB_CACHE", current.to_str().unwrap()),
    ];
    for (variable_count, expected) in [(0, &site.path("home/hub")), (1, &legacy), (2, &current)] {
        let snapshot = get_weights(&site.hub_with(&variables[..variable_count])).await;
        assert!(snapshot.unwrap().folder().starts_with(expected));
    }
}

#[tokio::test]
async fn a_gated_repository_takes_the_token_from_the_variable_or_the_file() {
    let site = Site::new().await;
    site.server.require_token("hf_right");
    site.put("home/token", "hf_right\n");
    let denied = get_weights(&site.hub_with(&[("HF_TOKEN", "hf_wrong")])).await;
    let denied = denied.err().unwrap();
    assert!(denied.to_string().contains("set HF_TOKEN") && !denied.is_transient());
    let legacy = site.hub_with(&[("HUGGING_FACE_HUB_TOKEN", "hf_wrong")]);
    assert!(get_weights(&legacy).await.is_err());
    get_weights(&site.hub_with(&[])).await.unwrap();
}

#[tokio::test]
async fn a_damaged_download_is_not_kept() {
    let site = Site::new().await;
    site.server.damage_downloads(true);
    let error = get_weights(&site.hub()).await.err().unwrap();
    assert!(error.is_transient() && error.to_string().contains("damaged"));
    let snapshot = site.hub().model(MODEL, None).await.unwrap();
    assert_eq!(snapshot.missing_bytes(&WEIGHTS), WEIGHT_BYTES);
    site.server.damage_downloads(false);
    get_weights(&site.hub()).await.unwrap();
}

#[tokio::test]
async fn a_broken_download_continues_where_it_stopped() {
    let site = Site::new().await;
    site.server.break_downloads_after(Some(700));
    get_weights(&site.hub()).await.unwrap();
    assert_eq!(site.server.downloads(), WEIGHTS);
}

#[tokio::test]
async fn a_download_that_gets_nowhere_gives_up() {
    let site = Site::new().await;
    site.server.break_downloads_after(Some(0));
    assert!(get_weights(&site.hub()).await.err().unwrap().is_transient());
    assert_eq!(site.server.downloads().len(), 3);
}

#[tokio::test]
async fn a_truncated_file_in_the_cache_is_downloaded_again() {
    let site = Site::new().await;
    let file = get_weights(&site.hub())
        .await
        .unwrap()
        .folder()
        .join(WEIGHTS[0]);
    std::fs::write(&file, "ab").unwrap();
    get_weights(&site.hub()).await.unwrap();
    assert_eq!(file.metadata().unwrap().len(), WEIGHT_BYTES);
}

#[tokio::test]
async fn two_downloads_of_one_file_fetch_it_once() {
    let site = Site::new().await;
    let hub = site.hub();
    let (first, second) = tokio::join!(get_weights(&hub), get_weights(&hub));
    assert_eq!(first.unwrap().missing_bytes(&WEIGHTS), 0);
    assert_eq!(second.unwrap().missing_bytes(&WEIGHTS), 0);
    assert_eq!(site.server.downloads(), WEIGHTS);
}

#[tokio::test]
async fn wrong_names_are_refused() {
    let site = Site::new().await;
    let hub = site.hub();
    for (id, revision) in [("team/other", None), (MODEL, Some("v2"))] {
        assert!(matches!(
            hub.model(id, revision).await,
            Err(HubError::NotFound { .. })
        ));
    }
    for id in [
        "",
        "/models/yi",
        "../model",
        "a/b/c",
        "a b",
        "a/b?c",
        "team--model",
    ] {
        assert!(
            matches!(hub.model(id, None).await, Err(HubError::BadName(_))),
            "{id}"
        );
    }
    let climbing = hub.model(MODEL, Some("../../token")).await;
    assert!(matches!(climbing, Err(HubError::BadRevision(_))));
}
