//! Writes a site as static files.

use std::fs;
use std::path::Path;

use anyhow::{Context, Result};

use super::site::{INDEX, ListedModel, MODEL_LIST, Site};
use crate::error::UsageError;
use crate::output::print;

/// The folder may hold other files, but none of those is overwritten. An earlier site is replaced, and its models are
/// deleted, so that a host gives out only those that were named this time.
pub(super) fn write(site: &Site, folder: &Path) -> Result<()> {
    let earlier_models = earlier_models(folder)?;
    if earlier_models.is_none()
        && let Some(name) = site.files.keys().find(|name| folder.join(name).exists())
    {
        let path = folder.join(name);
        return Err(UsageError::of(format!("{} is not Tabula's; name another folder with --out", path.display())));
    }

    fs::create_dir_all(folder).with_context(|| format!("cannot make {}", folder.display()))?;
    for ListedModel { file, .. } in earlier_models.unwrap_or_default() {
        let path = folder.join(&file);
        if path.parent() == Some(folder) && path.is_file() {
            fs::remove_file(&path).with_context(|| format!("cannot delete {}", path.display()))?;
        }
    }
    // The list comes first, so that a site that was cut short is known as one.
    let others = site.files.keys().map(String::as_str).filter(|&name| name != MODEL_LIST);
    for name in [MODEL_LIST].into_iter().chain(others) {
        let path = folder.join(name);
        fs::write(&path, &*site.files[name]).with_context(|| format!("cannot write {}", path.display()))?;
    }
    Ok(print(folder.join(INDEX).display())?)
}

/// The models of the site that is in the folder, if one is.
fn earlier_models(folder: &Path) -> Result<Option<Vec<ListedModel>>> {
    let path = folder.join(MODEL_LIST);
    if !path.exists() {
        return Ok(None);
    }
    let read = || -> Result<_> { Ok(serde_json::from_slice(&fs::read(&path)?)?) };
    read().map(Some).with_context(|| format!("cannot read {}; name another folder with --out", path.display()))
}
