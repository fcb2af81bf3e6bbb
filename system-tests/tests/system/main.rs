//! Tests that train, wait on clocks, start other programs, or start `tabula` many times. They are one binary, so that
//! those that mostly wait overlap with those that compute. The quick tests of each command are in `crates/cli/tests`.

mod backends;
mod chess;
mod cluster;
mod custom_game;
mod experiment;
mod export;
mod files;
mod fuzz;
mod go;
mod growing;
mod gtp;
mod house_rules;
mod import;
#[cfg(unix)]
mod interruption;
mod models;
#[cfg(feature = "torch")]
mod null_gpu;
mod open_spiel;
mod pgn_files;
mod progress;
mod refusals;
#[cfg(unix)]
mod resume;
mod review;
mod shell;
mod spellings;
mod terms;
mod train;
mod tune;
mod uci;
mod web;
