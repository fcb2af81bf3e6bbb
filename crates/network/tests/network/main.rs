//! Tests of networks, their files, their devices and their evaluators.

mod architectures;
mod devices;
mod encoders;
mod evaluators;
mod growth;
mod model_files;
mod models;
mod spiking;
