//! `tabula web`: the page in which people play and analyse, with the models that it offers.

mod folder;
mod server;
mod site;

use std::path::PathBuf;

use anyhow::Result;
use pipeline::LoadedModel;

use self::site::Site;
use crate::arguments::Web;

/// Each model comes with its path, unless it is built in.
pub(crate) fn web(arguments: &Web, models: Vec<(Option<PathBuf>, LoadedModel)>) -> Result<()> {
    let site = Site::new(models, arguments.models as usize)?;
    match &arguments.out {
        Some(out) => folder::write(&site, out),
        None => server::serve(&site, arguments.port),
    }
}
