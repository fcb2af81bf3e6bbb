//! `tabula_rl._native`: the part of the Python package that is written in Rust.
//!
//! It gives plain data to the package's Python modules in `python/tabula_rl`: JSON for records, and bytes for arrays.
//! Those modules are what users see. No call holds the interpreter's lock while it works.

mod actors;
mod agent;
mod any_game;
mod arrays;
mod callbacks;
mod errors;
mod game;
mod python_game;
mod python_network;
mod python_rules;
mod records;
mod samples;
mod settings;
mod training;
mod waiting;

#[pyo3::pymodule]
mod _native {
    #[pymodule_export]
    use crate::actors::Actors;
    #[pymodule_export]
    use crate::agent::Agent;
    #[pymodule_export]
    use crate::errors::TabulaError;
    #[pymodule_export]
    use crate::game::Game;
    #[pymodule_export]
    use crate::records::Run;
    #[pymodule_export]
    use crate::samples::Samples;
}
