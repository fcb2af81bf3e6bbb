use std::path::Path;

use anyhow::Result;
use network::ModelFile;

use crate::UsageError;
use crate::arguments::Export;
use crate::models::Loaded;
use crate::output::print;
use crate::saving::replace_file;

pub(crate) fn export(arguments: &Export) -> Result<()> {
    let file = ModelFile::from_bytes(&Loaded::find(&arguments.model)?.model.bytes)?;
    let onnx = file.to_onnx().map_err(UsageError::of)?;
    let out = arguments.out.clone().unwrap_or_else(|| Path::new(&file.network.spec().game).with_extension("onnx"));
    replace_file(&out, "onnx", &onnx)?;
    Ok(print(out.display())?)
}
