//! Uploaded files, which wait in the data folder as `uploads/ID/NAME`.

use std::fmt::Display;
use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::Context;
use futures::{Stream, StreamExt};
use medladder_core::limits::{MAX_FILE_BYTES, UPLOAD_HOURS};
use medladder_core::view::banks::Upload;
use tokio::io::{AsyncWriteExt, BufWriter};

use crate::{Lab, LabError, Result};

const ID_LENGTH: usize = 20;
const MAX_NAME_BYTES: usize = 200;
const WRITE_BUFFER: usize = 1 << 20;
const CANNOT_STORE: &str = "Cannot store the upload in the data folder";

impl Lab {
    /// Streams a file to disk, up to [`MAX_FILE_BYTES`]. Nothing stays of one that breaks off.
    pub async fn upload(
        &self,
        file_name: &str,
        chunks: impl Stream<Item = Result<impl AsRef<[u8]>, impl Display>>,
    ) -> Result<Upload> {
        self.remove_expired_uploads().await;
        crate::private::folder(&self.uploads()).context(CANNOT_STORE)?;
        let folder = tempfile::Builder::new()
            .prefix("")
            .rand_bytes(ID_LENGTH)
            .tempdir_in(self.uploads());
        let folder = folder.context(CANNOT_STORE)?;
        let file_name = plain_name(file_name);
        let file = tokio::fs::File::create(folder.path().join(&file_name)).await;
        let mut file = BufWriter::with_capacity(WRITE_BUFFER, file.context(CANNOT_STORE)?);
        let mut chunks = std::pin::pin!(chunks);
        let mut bytes = 0;
        while let Some(chunk) = chunks.next().await.map(|chunk| chunk.map_err(broken_off)) {
            let chunk = chunk?;
            bytes += chunk.as_ref().len() as u64;
            check_upload_size(bytes)?;
            self.require_room()?;
            file.write_all(chunk.as_ref()).await.context(CANNOT_STORE)?;
        }
        file.flush().await.context(CANNOT_STORE)?;
        let id = folder
            .keep()
            .file_name()
            .unwrap_or_default()
            .to_string_lossy()
            .into_owned();
        Ok(Upload {
            id,
            file_name,
            bytes,
        })
    }

    /// Deletes an upload, if it is still there.
    pub async fn discard_upload(&self, id: &str) {
        if let Some(folder) = self.upload_folder(id) {
            tokio::fs::remove_dir_all(folder).await.ok();
        }
    }

    /// Deletes the uploads that are older than [`UPLOAD_HOURS`].
    pub async fn remove_expired_uploads(&self) {
        let folders = self.uploads().read_dir().into_iter().flatten().flatten();
        for folder in folders
            .map(|entry| entry.path())
            .filter(|folder| is_expired(folder))
        {
            tokio::fs::remove_dir_all(folder).await.ok();
        }
    }

    pub(crate) fn uploaded_file(&self, id: &str) -> Result<PathBuf> {
        let folder = self.upload_folder(id).filter(|folder| !is_expired(folder));
        let file = folder.and_then(|folder| Some(folder.read_dir().ok()?.next()?.ok()?.path()));
        file.ok_or_else(|| {
            LabError::NotFound(format!(
                "There is no such upload. Files are kept until they are imported, or for {UPLOAD_HOURS} hours. Upload it again."
            ))
        })
    }

    fn upload_folder(&self, id: &str) -> Option<PathBuf> {
        let is_id = id.len() == ID_LENGTH && id.bytes().all(|byte| byte.is_ascii_alphanumeric());
        is_id.then(|| self.uploads().join(id))
    }

    fn uploads(&self) -> PathBuf {
        self.data().join("uploads")
    }
}

/// Refuses a size past [`MAX_FILE_BYTES`]. With a request's declared length, it does so before the upload.
pub fn check_upload_size(bytes: u64) -> Result<()> {
    if bytes > MAX_FILE_BYTES {
        return Err(LabError::Refused(format!(
            "A file can have up to {} GiB. Leave out columns that you do not need, or split it.",
            MAX_FILE_BYTES >> 30
        )));
    }
    Ok(())
}

fn broken_off(cause: impl Display) -> LabError {
    LabError::Refused(format!("The upload was interrupted: {cause}."))
}

fn is_expired(folder: &Path) -> bool {
    let modified = folder.metadata().and_then(|about| about.modified());
    let age = modified.ok().and_then(|time| time.elapsed().ok());
    age.is_some_and(|age| age > Duration::from_secs(UPLOAD_HOURS * 3600))
}

/// The name is kept because MMLU's files tell their subject by it.
fn plain_name(given: &str) -> String {
    let name = given.rsplit(['/', '\\']).next().unwrap_or_default();
    let name = name[..name.floor_char_boundary(MAX_NAME_BYTES)].replace(char::is_control, "");
    match name.trim_start_matches('.') {
        "" => "questions".to_owned(),
        name => name.to_owned(),
    }
}
