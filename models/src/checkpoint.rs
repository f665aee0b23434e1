//! A model's files, in a folder or on the hub.

use std::collections::{BTreeSet, HashMap};
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};

use medladder_hub::{Hub, Snapshot};
use serde::Deserialize;
use serde::de::DeserializeOwned;
use sha2::{Digest, Sha256};

use crate::{Loading, ModelError, OnLoading};

const SINGLE_WEIGHTS: &str = "model.safetensors";
const WEIGHTS_INDEX: &str = "model.safetensors.index.json";

#[derive(Clone)]
pub struct Checkpoint {
    /// The hub name, or the folder's absolute path.
    pub id: String,
    /// The hub commit, or a digest of the folder's files.
    pub revision: String,
    pub folder: PathBuf,
    snapshot: Option<Snapshot>,
}

impl Checkpoint {
    /// A folder of that name comes before the hub, as in transformers.
    pub async fn open(hub: &Hub, id: &str, revision: Option<&str>) -> Result<Self, ModelError> {
        if id.is_empty() {
            return Err(ModelError::Invalid(
                "Name a model: a hub name or a folder.".into(),
            ));
        }
        if Path::new(id).is_dir() || id.starts_with(['/', '.', '~']) {
            return Self::open_folder(id, revision);
        }
        let snapshot = hub.model(id, revision).await?;
        Ok(Self {
            id: id.to_owned(),
            revision: snapshot.commit().to_owned(),
            folder: snapshot.folder().to_owned(),
            snapshot: Some(snapshot),
        })
    }

    fn open_folder(path: &str, revision: Option<&str>) -> Result<Self, ModelError> {
        let unreadable =
            |error| ModelError::Invalid(format!("Cannot open the model folder {path}: {error}."));
        let folder = std::fs::canonicalize(path).map_err(unreadable)?;
        let digest = digest(&folder).map_err(unreadable)?;
        if let Some(revision) = revision.filter(|revision| *revision != digest) {
            return Err(ModelError::Invalid(format!(
                "The files in {path} are at revision {digest}, not {revision}. \
                 Start a new run, with no revision set."
            )));
        }
        Ok(Self {
            id: folder.to_string_lossy().into_owned(),
            revision: digest,
            folder,
            snapshot: None,
        })
    }

    fn has(&self, file: &str) -> bool {
        match &self.snapshot {
            Some(snapshot) => snapshot.file(file).is_some(),
            None => self.folder.join(file).is_file(),
        }
    }

    /// Brings those of these small files that exist into the folder.
    pub async fn fetch(&self, files: &[&str]) -> Result<(), ModelError> {
        if let Some(snapshot) = &self.snapshot {
            let present: Vec<&str> = files
                .iter()
                .copied()
                .filter(|file| self.has(file))
                .collect();
            snapshot.download(&present, &|_, _| {}).await?;
        }
        Ok(())
    }

    pub async fn read(&self, file: &str) -> Result<String, ModelError> {
        if !self.has(file) {
            return Err(self.lacks(file));
        }
        self.fetch(&[file]).await?;
        let text = tokio::fs::read_to_string(self.folder.join(file)).await;
        text.map_err(|error| self.unreadable(file, error))
    }

    /// `None` where the checkpoint has no such file.
    pub async fn json<T: DeserializeOwned>(&self, file: &str) -> Result<Option<T>, ModelError> {
        if !self.has(file) {
            return Ok(None);
        }
        serde_json::from_str(&self.read(file).await?).map_err(|error| self.unreadable(file, error))
    }

    /// The safetensors files that hold the model, and not the other copies beside them.
    pub async fn weights(&self) -> Result<Vec<String>, ModelError> {
        #[derive(Deserialize)]
        struct Index {
            weight_map: HashMap<String, String>,
        }

        if self.has(SINGLE_WEIGHTS) {
            return Ok(vec![SINGLE_WEIGHTS.to_owned()]);
        }
        let Some(Index { weight_map }) = self.json(WEIGHTS_INDEX).await? else {
            return Err(ModelError::Invalid(format!(
                "{} has neither {SINGLE_WEIGHTS} nor {WEIGHTS_INDEX}. Weights in other formats \
                 must first be saved as safetensors, or be used through an endpoint.",
                self.id
            )));
        };
        let shards: BTreeSet<String> = weight_map.into_values().collect();
        match shards.iter().find(|shard| !self.has(shard)) {
            Some(shard) => Err(self.lacks(shard)),
            None => Ok(shards.into_iter().collect()),
        }
    }

    pub fn missing_bytes(&self, weights: &[String]) -> u64 {
        let snapshot = self.snapshot.as_ref();
        snapshot.map_or(0, |snapshot| snapshot.missing_bytes(weights))
    }

    /// Afterwards the folder holds the weights of `self.revision`.
    pub async fn download(
        &self,
        weights: &[String],
        on_loading: OnLoading<'_>,
    ) -> Result<(), ModelError> {
        let Some(snapshot) = &self.snapshot else {
            return Self::open_folder(&self.id, Some(&self.revision)).map(drop);
        };
        let report = |done, total| on_loading(Loading::Downloading { done, total });
        Ok(snapshot.download(weights, &report).await?)
    }

    fn lacks(&self, file: &str) -> ModelError {
        ModelError::Invalid(format!(
            "{} is not a whole checkpoint: it lacks {file}.",
            self.id
        ))
    }

    fn unreadable(&self, file: &str, reason: impl std::fmt::Display) -> ModelError {
        ModelError::Invalid(format!("Cannot read {file} of {}: {reason}.", self.id))
    }
}

/// Covers the name, size and time of each file that could affect the model's answers.
fn digest(folder: &Path) -> std::io::Result<String> {
    let entries = |folder: &Path| -> std::io::Result<Vec<PathBuf>> {
        let entries = std::fs::read_dir(folder)?;
        entries.map(|entry| Ok(entry?.path())).collect()
    };
    let mut paths = entries(folder)?;
    // An embedder keeps its pooling settings in a numbered folder.
    let modules = paths.iter().filter(|path| name(path).ends_with("_Pooling"));
    let in_modules: Vec<_> = modules
        .flat_map(|module| entries(module))
        .flatten()
        .collect();
    paths.extend(in_modules);
    paths.sort();

    let mut digest = Sha256::new();
    for path in paths.iter().filter(|path| affects_answers(name(path))) {
        let file = path.metadata()?;
        let (size, seconds, nanoseconds) = (file.len(), file.mtime(), file.mtime_nsec());
        digest.update(format!("{} {size} {seconds} {nanoseconds}\n", name(path)));
    }
    Ok(hex::encode(&digest.finalize()[..8]))
}

fn name(path: &Path) -> &str {
    path.file_name()
        .and_then(|name| name.to_str())
        .unwrap_or_default()
}

fn affects_answers(name: &str) -> bool {
    medladder_tokenizer::FILES.contains(&name)
        || crate::embedder::FILES.contains(&name)
        || name == WEIGHTS_INDEX
        || name.ends_with(".safetensors")
}
