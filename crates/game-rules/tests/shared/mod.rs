//! The public test data, which lies beside the checkout.

use std::io::Write;
use std::path::{Path, PathBuf};

/// A file in `../shared/data`, or `None`, with a notice, where that folder is absent.
pub fn path(name: &str) -> Option<PathBuf> {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../../shared/data");
    if !folder.is_dir() {
        // The test harness would swallow `eprintln!`.
        writeln!(std::io::stderr().lock(), "skipped: {name} needs the folder ../shared/data").unwrap();
        return None;
    }
    Some(folder.join(name))
}

/// The text of such a file.
pub fn read(name: &str) -> Option<String> {
    path(name).map(|path| std::fs::read_to_string(path).unwrap())
}
