//! Networks, their files, and the evaluators that run them on a CPU or with CUDA.
//!
//! A [`Network`] is built from an encoder's `Spec` and an [`Architecture`]. It describes the layers, and where each
//! lies in one flat vector of weights. It has no batch normalisation, so it gives the same outputs in training and in
//! any batch. A [`ModelFile`] holds a network with its weights, and an [`AutoLoader`] makes evaluators of model files.
//!
//! There are two [back ends](Backend). The native one needs nothing but Rust. The default feature `torch` adds libtorch,
//! and with it `TorchLoader`.
//!
//! ```
//! use encoding::{ConnectFourEncoder, Encoder};
//! use evaluator::{Engine, EngineConfig};
//! use network::{AutoLoader, Device, ModelFile, Network, Precision};
//!
//! let network = Network::new(ConnectFourEncoder.spec(), "resnet:2x32".parse()?)?;
//! let model = ModelFile::untrained(network, 0).to_model()?;
//!
//! let config = EngineConfig::default();
//! let loader = AutoLoader::new(Device::Cpu, Precision::Fp32, config.batch_size);
//! let engine = Engine::new(loader, model, config)?;
//! assert_eq!(engine.version().0, 0);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod architecture;
mod auto_loader;
mod backend;
mod builder;
mod device;
mod error;
mod ffi;
mod finite;
#[cfg_attr(feature = "torch", path = "gpus/cuda.rs")]
#[cfg_attr(not(feature = "torch"), path = "gpus/absent.rs")]
mod gpus;
mod growth;
mod layout;
mod model_file;
mod native;
mod onnx;
mod outputs;
mod parameter;
mod precision;
mod spiking;
mod tensor_file;
mod tokens;
#[cfg(feature = "torch")]
mod torch;

pub use architecture::{Architecture, Body};
pub use auto_loader::AutoLoader;
pub use backend::Backend;
pub use device::Device;
pub use error::NetworkError;
pub use ffi::{CUDA_GRAPHS, keep_freed_memory};
#[cfg(feature = "torch")]
pub use ffi::{Entered, Event, HostBuffer, Priority, Stream};
pub use layout::Network;
pub use model_file::ModelFile;
pub use native::{NativeLoader, NativeNetwork, Pass, predict_extra_targets};
pub use parameter::Parameter;
pub use precision::Precision;
/// The version of `tch` that this crate's tensors belong to.
#[cfg(feature = "torch")]
pub use tch;
pub use tensor_file::TensorFile;
#[cfg(feature = "torch")]
pub use torch::{TorchLoader, Weights, feature_tensor, leaky_integrate_and_fire, sum_per_move, use_one_thread, widen};
