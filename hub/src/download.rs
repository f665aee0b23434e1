//! One file's download into the cache: locked, continued after a break, and checked.

use std::fs::{File, TryLockError};
use std::io::{self, BufRead, BufReader};
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use reqwest::StatusCode;
use reqwest::header::RANGE;
use sha2::{Digest, Sha256};
use tokio::io::AsyncWriteExt;

use crate::cache::{create_parent, has_size};
use crate::retry::MAX_RATE_LIMIT_WAIT;
use crate::{HubError, RepoFile, Snapshot};

const TRIES_WITHOUT_PROGRESS: u32 = 3;
const PAUSE: Duration = Duration::from_millis(200);
const REPORT_EVERY: Duration = Duration::from_millis(200);
const BUFFER_BYTES: usize = 1 << 20;

pub struct Download<'a> {
    pub snapshot: &'a Snapshot,
    pub file: &'a RepoFile,
    pub blob: &'a str,
    pub on_bytes: &'a (dyn Fn(u64) + Sync),
}

impl Download<'_> {
    /// Afterwards the blob is in the cache, whoever fetched it.
    pub async fn run(&self) -> Result<(), HubError> {
        let cache_error = |error| self.snapshot.cache_error(error);
        (self.on_bytes)(self.received());
        let _lock = self.lock().await.map_err(cache_error)?;
        let blob = self.snapshot.cache.blob(self.blob);
        if !has_size(&blob, self.file.size) {
            self.receive_all().await?;
            if !self.is_intact().await.map_err(cache_error)? {
                std::fs::remove_file(self.partial()).map_err(cache_error)?;
                return Err(self.fault("arrived damaged"));
            }
            std::fs::rename(self.partial(), blob).map_err(cache_error)?;
        }
        (self.on_bytes)(self.file.size);
        Ok(())
    }

    async fn lock(&self) -> io::Result<File> {
        let path = self.snapshot.cache.lock(self.blob);
        create_parent(&path)?;
        create_parent(&self.partial())?;
        let lock = File::create(path)?;
        loop {
            match lock.try_lock() {
                Ok(()) => return Ok(lock),
                Err(TryLockError::Error(error)) => return Err(error),
                Err(TryLockError::WouldBlock) => tokio::time::sleep(PAUSE).await,
            }
            (self.on_bytes)(self.received());
        }
    }

    async fn receive_all(&self) -> Result<(), HubError> {
        let (mut furthest, mut tries) = (self.received(), 0);
        loop {
            let error = match self.receive_rest().await {
                Err(error @ HubError::Unreachable { .. }) => error,
                ended => return ended,
            };
            tries = if self.received() > furthest {
                1
            } else {
                tries + 1
            };
            furthest = furthest.max(self.received());
            if tries == TRIES_WITHOUT_PROGRESS {
                return Err(error);
            }
            tokio::time::sleep(PAUSE * tries * tries).await;
        }
    }

    async fn receive_rest(&self) -> Result<(), HubError> {
        let Snapshot {
            hub, id, commit, ..
        } = self.snapshot;
        let failed = |error| HubError::request(id, commit, error);
        let cache_error = |error| self.snapshot.cache_error(error);
        let mut options = tokio::fs::OpenOptions::new();
        let partial = options.create(true).append(true).open(self.partial()).await;
        let partial = partial.map_err(cache_error)?;
        let mut received = self.received();
        if received == self.file.size {
            return Ok(());
        }

        let mut request = hub.get(id, self.snapshot.url_path(self.file), None)?;
        if received > 0 {
            request = request.header(RANGE, format!("bytes={received}-"));
        }
        let mut response = hub.send(request, id, commit, MAX_RATE_LIMIT_WAIT).await?;
        if response.status() != StatusCode::PARTIAL_CONTENT {
            partial.set_len(0).await.map_err(cache_error)?;
            received = 0;
        }

        let mut partial = tokio::io::BufWriter::with_capacity(BUFFER_BYTES, partial);
        let mut reported = Instant::now();
        let ended = loop {
            let chunk = match response.chunk().await {
                Ok(Some(chunk)) => chunk,
                Ok(None) => break Err(self.fault("arrived in part")),
                Err(error) => break Err(failed(error)),
            };
            partial.write_all(&chunk).await.map_err(cache_error)?;
            received += chunk.len() as u64;
            if received >= self.file.size {
                break Ok(());
            }
            if reported.elapsed() >= REPORT_EVERY {
                (self.on_bytes)(received);
                reported = Instant::now();
            }
        };
        partial.flush().await.map_err(cache_error)?;
        // Once renamed, the file is trusted by its size, also after a power cut.
        partial.get_ref().sync_data().await.map_err(cache_error)?;
        ended
    }

    async fn is_intact(&self) -> io::Result<bool> {
        let partial = self.partial();
        let Some(expected) = self.file.blob.as_deref().filter(|name| name.len() == 64) else {
            return Ok(has_size(&partial, self.file.size));
        };
        Ok(tokio::task::spawn_blocking(move || sha256(&partial)).await?? == expected)
    }

    fn partial(&self) -> PathBuf {
        self.snapshot.cache.partial(self.blob)
    }

    fn received(&self) -> u64 {
        let length = self.partial().metadata().map_or(0, |found| found.len());
        length.min(self.file.size)
    }

    fn fault(&self, what: &str) -> HubError {
        HubError::unreachable(&self.snapshot.id, format!("{} {what}", self.file.path))
    }
}

pub fn sha256(path: &Path) -> io::Result<String> {
    let mut reader = BufReader::with_capacity(BUFFER_BYTES, File::open(path)?);
    let mut digest = Sha256::new();
    while let block @ [_, ..] = reader.fill_buf()? {
        digest.update(block);
        let length = block.len();
        reader.consume(length);
    }
    Ok(hex::encode(digest.finalize()))
}
