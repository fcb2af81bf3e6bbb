//! Writes the JavaScript bindings of a WebAssembly file into a folder.
//!
//! It does the work of the program `wasm-bindgen`, whose version must be that of the library. Here the lock file sees
//! to that, and nothing has to be installed.

use anyhow::{Result, bail};
use wasm_bindgen_cli_support::Bindgen;

fn main() -> Result<()> {
    let arguments: Vec<_> = std::env::args_os().skip(1).collect();
    let [wasm, folder] = &arguments[..] else { bail!("give a WebAssembly file and a folder") };
    let mut bindgen = Bindgen::new();
    bindgen.input_path(wasm).web(true)?.typescript(true).omit_default_module_path(true);
    bindgen.remove_name_section(true).generate(folder)
}
