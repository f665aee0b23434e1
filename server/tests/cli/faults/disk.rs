//! A disk that is full, and files that may not grow.

use std::fs::{self, File};
use std::io::Read;
use std::path::Path;
use std::process::Command;
use std::time::Duration;

use medladder_stand_in_hub::StandIn;

use super::checkpoint::{Local, MODEL};
use super::limits::oversized;
use super::{Outcome, is_finished, moody, prepared, run, run_limited, spec, until};
use crate::lab::{Ended, Lab};
use crate::scripted::Endpoint;

const FULL: &str = "The data folder's disk is full";

/// Whether the test may mount here. If not, it has been run again in a process that may, or skipped.
fn may_mount() -> bool {
    const MARK: &str = "MEDLADDER_TEST_MAY_MOUNT";
    if std::env::var_os(MARK).is_some() {
        return true;
    }
    let apart = || {
        let mut unshare = Command::new("unshare");
        unshare.args(["--map-root-user", "--mount"]);
        unshare
    };
    let trial = apart()
        .args(["mount", "-t", "tmpfs", "none", "/tmp"])
        .output();
    if !trial.is_ok_and(|ended| ended.status.success()) {
        assert!(
            std::env::var_os("CI").is_none(),
            "CI must allow `unshare` to mount a tmpfs"
        );
        eprintln!("skipped: this user may not mount a tmpfs");
        return false;
    }
    // The folder outlasts what is mounted in it.
    let (folder, thread) = (tempfile::tempdir().unwrap(), std::thread::current());
    let mut again = apart();
    again
        .arg(std::env::current_exe().unwrap())
        .args(["--exact", thread.name().unwrap()]);
    let ended = again
        .env(MARK, "1")
        .env("TMPDIR", folder.path())
        .output()
        .unwrap();
    let said = String::from_utf8_lossy(&ended.stdout);
    assert!(said.contains(" 1 passed"), "{said}");
    false
}

fn mount(folder: &Path, size: &str) {
    fs::create_dir_all(folder).unwrap();
    let mut mount = Command::new("mount");
    mount
        .args(["-t", "tmpfs", "-o", &format!("size={size}"), "none"])
        .arg(folder);
    assert!(mount.status().unwrap().success());
}

/// Leaves not one byte.
fn fill(file: &Path) {
    let zeros = &mut std::io::repeat(0).take(1 << 30);
    let error = std::io::copy(zeros, &mut File::create(file).unwrap()).unwrap_err();
    assert_eq!(error.kind(), std::io::ErrorKind::StorageFull);
}

#[tokio::test]
async fn a_full_disk_stops_the_run_and_says_so_until_there_is_room() {
    if !may_mount() {
        return;
    }
    let endpoint = Endpoint::stalled(moody).await;
    let expected = Outcome::undisturbed(&endpoint).await;
    let disk = std::env::temp_dir();
    mount(&disk, "70m");
    let (lab, eval) = prepared(&endpoint).await;
    let ballast = disk.join("ballast");

    // A disk that is nearly full.
    let eval = lab.start(&eval);
    endpoint.allow(20);
    lab.wait_for_count("generations", 20).await;
    fs::write(&ballast, vec![0; 30 << 20]).unwrap();
    Ended::of(eval).await.failed_with(FULL);
    lab.run("resume").await.failed_with(FULL);
    fs::remove_file(&ballast).unwrap();

    // One that fills up at once, while replies come in.
    let server = lab.serve().await;
    endpoint.allow(20);
    lab.wait_for_count("generations", 40).await;
    fill(&ballast);
    endpoint.allow(8);
    let report = server.owner.get("/runs/1").await;
    let note = report.body["summary"]["note"].as_str();
    assert!(
        note.is_some_and(|note| note.contains(FULL)),
        "{}",
        report.body
    );
    let health = async || {
        reqwest::get(format!("{}/health", server.address))
            .await
            .unwrap()
            .status()
    };
    assert_eq!(health().await, 503);
    let launched = server.owner.post("/runs", spec(&endpoint)).await;
    assert!(
        launched.body.to_string().contains("disk is full"),
        "{}",
        launched.body
    );
    let is_quiet = async || {
        endpoint.take_asked();
        endpoint.allow_all();
        // Longer than the server waits before it tries a run again.
        tokio::time::sleep(Duration::from_secs(7)).await;
        endpoint.take_asked().is_empty()
    };
    until("no more replies are asked for", is_quiet).await;
    assert!(!is_finished(&lab).await);

    fs::remove_file(&ballast).unwrap();
    until("the run has finished", async || is_finished(&lab).await).await;
    assert_eq!(health().await, 200);
    assert_eq!(Outcome::of(&lab).await, expected);
}

#[tokio::test]
async fn a_download_that_cannot_fit_is_not_begun() {
    if !may_mount() {
        return;
    }
    let local = Local::new().await;
    let (hub, cache) = (
        StandIn::serve(local.beside_data("")).await.unwrap(),
        local.beside_data("cache"),
    );
    mount(&cache, "48k");
    let mut eval = local.command(&format!(
        "eval --model {MODEL} --benchmark cases --strategy loglik"
    ));
    eval.env("HF_ENDPOINT", hub.endpoint())
        .env("HF_HUB_CACHE", cache)
        .env_remove("HF_HUB_OFFLINE");
    run(&mut eval)
        .await
        .failed_with("the download needs 1 MB, and the disk has 0 MB free");
    assert!(!hub.downloads().contains(&"model.safetensors".to_owned()));
}

#[tokio::test]
async fn no_room_to_unpack_a_file_is_not_blamed_on_the_file() {
    if !may_mount() {
        return;
    }
    let lab = Lab::new();
    let temporary = lab.data().with_file_name("temporary");
    mount(&temporary, "48k");
    let mut import = lab.command(&format!(
        "import big --test {}",
        oversized("newlines-1MiB.gz")
    ));
    run(import.env("TMPDIR", temporary))
        .await
        .failed_with("There is no room to unpack it");
}

#[tokio::test]
async fn a_quota_stops_the_run_and_is_named() {
    let endpoint = Endpoint::stalled(moody).await;
    let expected = Outcome::undisturbed(&endpoint).await;
    endpoint.allow_all();
    let (lab, eval) = prepared(&endpoint).await;
    run_limited(&lab, "-f 1500", &eval)
        .await
        .failed_with("full, over quota or failing");
    assert!((1..expected.generations).contains(&lab.count("generations").await));
    lab.run("resume").await.ok();
    assert_eq!(Outcome::of(&lab).await, expected);
}
