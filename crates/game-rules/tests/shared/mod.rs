//! The public test data, which lies beside the checkout.

use std::io::Write;
use std::path::Path;

/// The text of a file in `../shared/data`, or `None`, with a notice, where that folder is absent.
pub fn read(name: &str) -> Option<String> {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../../shared/data");
    if !folder.is_dir() {
        // The test harness would swallow `eprintln!`.
        writeln!(std::io::stderr().lock(), "skipped: {name} needs the folder ../shared/data").unwrap();
        return None;
    }
    Some(std::fs::read_to_string(folder.join(name)).unwrap())
}
