//! Links libtorch, and notes the commit that results come from.

fn main() {
    torch_link::link();
    for watched in ["src", "../crates", "../.git/logs/HEAD"].iter().filter(|path| std::path::Path::new(path).exists()) {
        println!("cargo:rerun-if-changed={watched}");
    }
    let described = std::process::Command::new("git").args(["describe", "--always", "--dirty"]).output();
    let commit = described
        .ok()
        .filter(|output| output.status.success())
        .and_then(|output| String::from_utf8(output.stdout).ok());
    println!("cargo:rustc-env=TABULA_COMMIT={}", commit.as_deref().unwrap_or("unknown").trim());
}
