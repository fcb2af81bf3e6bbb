//! safetensors with a format version, a description and a checksum, for models and checkpoints.
//!
//! The metadata has one key, `tabula`: JSON with `format`, `checksum` and `about`. The checksum is XXH3-64 of
//! `about` and then of each tensor's name, shape and bytes, in the order of their names. Its seed is the format less
//! one, so that a flipped bit in the format is not taken for a later release.

use std::collections::{BTreeMap, HashMap};

use safetensors::tensor::TensorView;
use safetensors::{Dtype, SafeTensors};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::Xxh3;

use crate::NetworkError;

const FORMAT: u32 = 1;
const KEY: &str = "tabula";

#[derive(Serialize, Deserialize)]
struct Header {
    format: u32,
    #[serde(default)]
    checksum: String,
    #[serde(default)]
    about: serde_json::Value,
}

/// Named fp32 tensors and a description of them.
#[derive(Clone, Debug, PartialEq)]
pub struct TensorFile<A> {
    /// What the tensors are.
    pub about: A,
    /// Each tensor's shape and numbers.
    pub tensors: BTreeMap<String, (Vec<usize>, Vec<f32>)>,
}

fn damaged(cause: impl ToString) -> NetworkError {
    NetworkError::Damaged(cause.to_string())
}

fn all_finite(numbers: &[f32]) -> bool {
    numbers.iter().fold(true, |finite, number| finite & number.is_finite())
}

fn checksum(about: &serde_json::Value, tensors: &BTreeMap<String, (Vec<usize>, Vec<f32>)>) -> String {
    let mut hash = Xxh3::with_seed(u64::from(FORMAT - 1));
    hash.update(about.to_string().as_bytes());
    for (name, (shape, numbers)) in tensors {
        hash.update(format!("{name}{shape:?}").as_bytes());
        hash.update(bytemuck::cast_slice(numbers));
    }
    format!("{:016x}", hash.digest())
}

impl<A: Serialize + DeserializeOwned> TensorFile<A> {
    /// The file's bytes. Numbers that are not finite are refused, so they are never published.
    pub fn to_bytes(&self) -> Result<Vec<u8>, NetworkError> {
        let mut views = Vec::new();
        for (name, (shape, numbers)) in &self.tensors {
            if !all_finite(numbers) {
                return Err(NetworkError::NotFinite(name.clone()));
            }
            views.push((
                name,
                TensorView::new(Dtype::F32, shape.clone(), bytemuck::cast_slice(numbers)).map_err(damaged)?,
            ));
        }
        let about = serde_json::to_value(&self.about).map_err(damaged)?;
        let header = Header { format: FORMAT, checksum: checksum(&about, &self.tensors), about };
        let metadata = HashMap::from([(KEY.to_owned(), serde_json::to_string(&header).map_err(damaged)?)]);
        safetensors::serialize(views, Some(metadata)).map_err(damaged)
    }

    /// Reads and checks a whole file.
    pub fn from_bytes(bytes: &[u8]) -> Result<Self, NetworkError> {
        let (_, metadata) = SafeTensors::read_metadata(bytes).map_err(damaged)?;
        let header = metadata.metadata().as_ref().and_then(|metadata| metadata.get(KEY));
        let header: Header =
            serde_json::from_str(header.ok_or_else(|| damaged("it has no description"))?).map_err(damaged)?;
        let mut tensors = BTreeMap::new();
        for (name, view) in SafeTensors::deserialize(bytes).map_err(damaged)?.iter() {
            let numbers =
                if view.dtype() == Dtype::F32 { bytemuck::pod_collect_to_vec(view.data()) } else { Vec::new() };
            tensors.insert(name.to_owned(), (view.shape().to_vec(), numbers));
        }
        let whole = |(shape, numbers): &(Vec<usize>, Vec<f32>)| {
            shape.iter().product::<usize>() == numbers.len() && all_finite(numbers)
        };
        match (header.format, checksum(&header.about, &tensors) == header.checksum) {
            (FORMAT, true) if tensors.values().all(whole) => {}
            (FORMAT, true) => return Err(damaged("it holds other things than finite fp32 numbers")),
            (format, true) => return Err(damaged(format!("it names format {format}, but is of format {FORMAT}"))),
            (format, false) if format > FORMAT => return Err(NetworkError::NewerFormat(format)),
            _ => return Err(damaged("its checksum is wrong")),
        }
        Ok(Self { about: serde_json::from_value(header.about).map_err(damaged)?, tensors })
    }

    /// Removes a tensor, which must have this shape.
    pub fn take(&mut self, name: &str, shape: &[usize]) -> Result<Vec<f32>, NetworkError> {
        let found = self.tensors.remove(name).filter(|(stored, _)| stored == shape);
        found.map(|(_, numbers)| numbers).ok_or_else(|| damaged(format!("it has no `{name}` of shape {shape:?}")))
    }
}
