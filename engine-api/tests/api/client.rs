//! The client against shell scripts that misbehave as an engine might.

use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::path::Path;
use std::time::Duration;

use medladder_engine_api::{Device, Engine, EngineError, Load};

use crate::assert_says;

const READY: &str = r#"read -r load
echo '{"Loaded":{"Ok":{"context_length":8,"cache_tokens":8,"kernels":"'$$'"}}}'"#;

async fn start(script: &str) -> Result<Engine, EngineError> {
    let folder = tempfile::tempdir().unwrap();
    let file = folder.path().join("engine");
    fs::write(&file, format!("#!/bin/sh\n{script}\n")).unwrap();
    fs::set_permissions(&file, fs::Permissions::from_mode(0o755)).unwrap();
    let load = Load::Encoder {
        folder: "model".into(),
        device: Device::Cpu,
    };
    Engine::start_at(&file, &load).await
}

// One test, since a script cannot be run while a process forked elsewhere holds it open.
#[tokio::test]
async fn faults_become_errors_and_the_process_ends_with_its_client() {
    let error = start("echo 'libtorch.so is missing' >&2; exit 127")
        .await
        .err()
        .unwrap();
    assert_says(error, &["127", "libtorch.so is missing"]);

    let script =
        format!("{READY}; read -r request; seq 99999 >&2; echo 'out of memory' >&2; exit 3");
    let engine = start(&script).await.unwrap();
    let (first, second) = tokio::join!(engine.stats(), engine.stats());
    for error in [first, second, engine.stats().await].map(Result::unwrap_err) {
        assert!(error.to_string().len() < 5000);
        assert_says(error, &["exit status: 3", "out of memory"]);
    }

    let engine = start(&format!("{READY}; echo nonsense; exec sleep 60"))
        .await
        .unwrap();
    assert_says(engine.stats().await.unwrap_err(), &["unreadable message"]);

    let engine = start(&format!("{READY}; exec sleep 60")).await.unwrap();
    let id = engine.ready().kernels.clone();
    let process = Path::new("/proc").join(&id);
    let status = fs::read_to_string(process.join("stat")).unwrap();
    assert_eq!(
        status.split(' ').nth(4),
        Some(&*id),
        "it leads no process group"
    );
    drop(engine);
    let gone = async {
        while process.exists() {
            tokio::time::sleep(Duration::from_millis(5)).await;
        }
    };
    tokio::time::timeout(Duration::from_secs(30), gone)
        .await
        .unwrap();
}
