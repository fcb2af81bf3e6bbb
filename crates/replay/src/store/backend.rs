//! `object_store` behind blocking calls, each of which is tried once. Errors are words that are safe to show.

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;

use futures::{StreamExt, TryStreamExt, stream};
use object_store::local::LocalFileSystem;
use object_store::memory::InMemory;
use object_store::path::Path as Key;
use object_store::{Error, ObjectStore, ObjectStoreExt, PutMode};

use super::{Item, s3};
use crate::ReplayError;
use crate::error::damaged;

/// The reads that are under way at once.
const AT_ONCE: usize = 64;

/// A file's bytes if it is there, unless it is too long.
pub(crate) type Fetched = Result<Option<Vec<u8>>, ReplayError>;

#[derive(Debug)]
enum Kind {
    Memory,
    Folder(PathBuf),
    S3(s3::Connection),
}

#[derive(Debug)]
pub(super) struct Backend {
    objects: Arc<dyn ObjectStore>,
    kind: Kind,
    pub requests: AtomicU64,
}

impl Backend {
    pub fn memory() -> Self {
        Self { objects: Arc::new(InMemory::new()), kind: Kind::Memory, requests: 0.into() }
    }

    pub fn folder(folder: &Path) -> Result<Self, String> {
        std::fs::read_dir(folder).map_err(|error| error.to_string())?;
        let objects = LocalFileSystem::new_with_prefix(folder).map_err(|error| error.to_string())?.with_fsync(true);
        Ok(Self { objects: Arc::new(objects), kind: Kind::Folder(folder.to_owned()), requests: 0.into() })
    }

    pub fn s3(bucket: &str, prefix: &str) -> Result<Self, String> {
        let (objects, connection) = s3::connect(bucket, prefix)?;
        Ok(Self { objects, kind: Kind::S3(connection), requests: 0.into() })
    }

    pub fn is_remote(&self) -> bool {
        matches!(self.kind, Kind::S3(_))
    }

    fn wait<T>(&self, requests: usize, work: impl Future<Output = Result<T, Error>>) -> Result<T, String> {
        self.requests.fetch_add(requests as u64, Relaxed);
        match &self.kind {
            Kind::S3(connection) => connection.wait(work),
            _ => futures::executor::block_on(work).map_err(|error| root_cause(&error)),
        }
    }

    /// Fails if the run's folder has been moved or unmounted. A write would make it anew, and a read would find nothing.
    pub fn check_present(&self) -> Result<(), String> {
        match &self.kind {
            Kind::Folder(folder) if !folder.join(Item::Run.to_string()).exists() => Err("the run has gone".to_owned()),
            _ => Ok(()),
        }
    }

    pub fn get(&self, items: &[Item]) -> Result<Vec<Fetched>, String> {
        let get = |&item: &Item| async move {
            let bytes = async {
                let found = self.objects.get(&item.to_string().into()).await?;
                if found.meta.size > item.largest() {
                    return Ok(Err(damaged(format!(
                        "it has {} bytes, of {} at most",
                        found.meta.size,
                        item.largest()
                    ))));
                }
                Ok(Ok(Some(found.bytes().await?.into())))
            };
            bytes.await.or_else(|error| if is_missing(&error) { Ok(Ok(None)) } else { Err(error) })
        };
        self.wait(items.len(), stream::iter(items).map(get).buffered(AT_ONCE).try_collect())
    }

    /// It is false if the mode forbids replacing what is there.
    pub fn put(&self, item: Item, bytes: &[u8], mode: PutMode) -> Result<bool, String> {
        self.wait(1, async {
            match self.objects.put_opts(&item.to_string().into(), bytes.to_vec().into(), mode.into()).await {
                Err(Error::AlreadyExists { .. }) => Ok(false),
                other => other.map(|_| true),
            }
        })
    }

    pub fn delete(&self, items: &[Item]) -> Result<(), String> {
        let keys: Vec<_> = items.iter().map(|item| Ok(Key::from(item.to_string()))).collect();
        let deleted = self.objects.delete_stream(stream::iter(keys).boxed());
        self.wait(1, deleted.map(|result| unless_missing(result.map(drop))).try_collect())
    }

    pub fn rename(&self, item: Item, to: &str) -> Result<(), String> {
        self.wait(1, async { unless_missing(self.objects.rename(&item.to_string().into(), &to.into()).await) })
    }

    /// The names of the files and folders in a folder.
    pub fn names(&self, folder: &str) -> Result<Vec<String>, String> {
        let listing = self.wait(1, self.objects.list_with_delimiter(Some(&folder.into())))?;
        let keys = listing.objects.iter().map(|object| &object.location).chain(&listing.common_prefixes);
        Ok(keys.filter_map(|key| key.filename().map(str::to_owned)).collect())
    }

    /// Removes the files `NAME#N` from a folder. They are what is left of writes that were killed.
    pub fn remove_unfinished(&self, folder: &str) {
        let Kind::Folder(root) = &self.kind else { return };
        for entry in std::fs::read_dir(root.join(folder)).into_iter().flatten().flatten() {
            let name = entry.file_name();
            if name.to_string_lossy().rsplit_once('#').is_some_and(|(_, number)| number.parse::<u32>().is_ok()) {
                std::fs::remove_file(entry.path()).ok();
            }
        }
    }
}

fn is_missing(error: &Error) -> bool {
    matches!(error, Error::NotFound { .. })
}

fn unless_missing(result: Result<(), Error>) -> Result<(), Error> {
    result.or_else(|error| if is_missing(&error) { Ok(()) } else { Err(error) })
}

pub(super) fn root_cause(error: &(dyn std::error::Error + 'static)) -> String {
    std::iter::successors(Some(error), |error| error.source()).last().unwrap_or(error).to_string()
}
