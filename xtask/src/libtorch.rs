//! Finds or downloads the one version of libtorch that tch is built for, and points the checkout's link at it.

use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result, bail, ensure};

use crate::machine;

/// The one version that works.
pub const VERSION: &str = "2.11.0";

/// Makes `link` lead to libtorch, which is downloaded if there is none.
pub fn provide(link: &Path) -> Result<()> {
    let torch = match find(Some(link))? {
        Some(torch) => torch,
        None => machine::check_compiler().and_then(|()| fetch())?,
    };
    point(link, &torch)
}

/// The libtorch in `LIBTORCH`, the one that was `used` before, an earlier download, or Python's own, in that order.
pub fn find(used: Option<&Path>) -> Result<Option<PathBuf>> {
    // Cargo sets LIBTORCH to the link unless the user has set it.
    let named = std::env::var_os("LIBTORCH")
        .map(PathBuf::from)
        .filter(|named| !named.ends_with(".libtorch") && !named.as_os_str().is_empty());
    if let Some(named) = named {
        let found =
            version(&named).with_context(|| format!("LIBTORCH is {}, which holds no libtorch", named.display()))?;
        ensure!(
            found == VERSION,
            "LIBTORCH is version {found}, and Tabula needs {VERSION}; unset it to have that downloaded"
        );
        return Ok(Some(named));
    }
    let downloaded = packages().ok().map(|packages| packages.join("torch"));
    let known = used.map(Path::to_owned).into_iter().chain(downloaded);
    Ok(known.chain(std::iter::once_with(pythons_own).flatten()).find(|torch| is_usable(torch)))
}

/// Downloads libtorch from PyPI into the user's cache, and gives its folder.
pub fn fetch() -> Result<PathBuf> {
    let packages = packages()?;
    install(&packages, |staging| machine::check(staging).and_then(|()| download(staging)))?;
    Ok(packages.join("torch"))
}

/// The version in a libtorch's headers, if it has those and its libraries.
fn version(root: &Path) -> Option<String> {
    ["so", "dylib"].iter().find(|extension| root.join("lib/libtorch_cpu").with_extension(extension).exists())?;
    let headers = ["include/torch/headeronly/version.h", "include/torch/csrc/api/include/torch/version.h"];
    let text: String = headers.iter().filter_map(|header| fs::read_to_string(root.join(header)).ok()).collect();
    let part = |name: &str| text.lines().find_map(|line| line.strip_prefix(&format!("#define TORCH_VERSION_{name} ")));
    Some([part("MAJOR")?, part("MINOR")?, part("PATCH")?].map(str::trim).join("."))
}

fn is_usable(root: &Path) -> bool {
    version(root).as_deref() == Some(VERSION)
}

/// The per-user folder that downloads go to.
fn packages() -> Result<PathBuf> {
    let variable = |name| std::env::var_os(name).filter(|value| !value.is_empty()).map(PathBuf::from);
    let shared = variable("XDG_CACHE_HOME").or_else(|| Some(std::env::home_dir()?.join(".cache")));
    variable("TABULA_CACHE")
        .or(shared.map(|cache| cache.join("tabula")))
        .map(|cache| cache.join(format!("pytorch-{VERSION}")))
        .context("there is no home folder; set TABULA_CACHE")
}

fn pythons_own() -> Option<PathBuf> {
    let script = "import importlib.util; print(importlib.util.find_spec('torch').submodule_search_locations[0])";
    machine::output("python3", &["-c", script]).map(PathBuf::from)
}

/// Has `fetch` fill `packages` within a staging folder, and renames it into place when it is whole. What an
/// interrupted try left is cleared first, and two at once take turns.
fn install(packages: &Path, fetch: impl FnOnce(&Path) -> Result<()>) -> Result<()> {
    let staging = packages.with_added_extension("partial");
    let cannot_write = || format!("cannot write beside {}; set TABULA_CACHE to another folder", packages.display());
    fs::create_dir_all(&staging).with_context(cannot_write)?;
    let lock = File::create(packages.with_added_extension("lock")).with_context(cannot_write)?;
    if lock.try_lock().is_err() {
        eprintln!("Waiting for another download of PyTorch to end.");
        lock.lock()?;
    }
    let clear = |folder: &Path| if folder.exists() { fs::remove_dir_all(folder) } else { Ok(()) };
    clear(&staging)?;
    if is_usable(&packages.join("torch")) {
        return Ok(());
    }
    clear(packages)?;
    fs::create_dir(&staging)?;
    fetch(&staging)?;
    ensure!(is_usable(&staging.join("packages/torch")), "the download does not hold libtorch {VERSION}");
    fs::rename(staging.join("packages"), packages)?;
    Ok(clear(&staging)?)
}

/// pip unpacks in the staging folder too, as the system's temporary one is often too small.
fn download(staging: &Path) -> Result<()> {
    let mut pip = Command::new("python3");
    pip.args([
        "-m",
        "pip",
        "install",
        "--no-compile",
        "--disable-pip-version-check",
        "--only-binary",
        ":all:",
        "--target",
    ]);
    pip.arg(staging.join("packages")).arg(format!("torch=={VERSION}")).env("TMPDIR", staging).stdout(std::io::stderr());
    ensure!(pip.status()?.success(), "pip could not install torch=={VERSION}; the same command tries again");
    Ok(())
}

#[cfg(unix)]
fn point(link: &Path, target: &Path) -> Result<()> {
    let target = target.canonicalize()?;
    if link.canonicalize().is_ok_and(|current| current == target) {
        return Ok(());
    }
    if link.is_symlink() {
        fs::remove_file(link)?;
    } else if link.exists() {
        bail!("{} should be a link to libtorch {VERSION}; move it away", link.display());
    }
    std::os::unix::fs::symlink(target, link).with_context(|| format!("cannot make the link {}", link.display()))
}

#[cfg(not(unix))]
fn point(_link: &Path, _target: &Path) -> Result<()> {
    bail!("xtask runs on Linux and macOS; on Windows use WSL")
}

#[cfg(test)]
mod tests {
    use super::*;

    fn fake(torch: &Path, minor: u32) -> Result<()> {
        fs::create_dir_all(torch.join("include/torch/headeronly"))?;
        fs::create_dir_all(torch.join("lib"))?;
        fs::write(torch.join("lib/libtorch_cpu.so"), "")?;
        let header = format!(
            "#define TORCH_VERSION_MAJOR 2\n#define TORCH_VERSION_MINOR {minor}\n#define TORCH_VERSION_PATCH 0\n"
        );
        Ok(fs::write(torch.join("include/torch/headeronly/version.h"), header)?)
    }

    #[test]
    fn interrupted_download_is_never_used_and_the_next_recovers() {
        let cache = tempfile::tempdir().unwrap();
        let packages = cache.path().join("pytorch-2.11.0");
        let interrupted =
            |staging: &Path| fake(&staging.join("packages/torch"), 11).and_then(|()| bail!("interrupted"));
        assert!(install(&packages, interrupted).is_err() && !packages.exists());
        install(&packages, |staging| {
            assert_eq!(fs::read_dir(staging)?.count(), 0);
            fake(&staging.join("packages/torch"), 11)
        })
        .unwrap();
        install(&packages, |_| bail!("it is there already")).unwrap();
        assert!(is_usable(&packages.join("torch")));
    }

    #[test]
    fn another_version_is_not_used() {
        let folder = tempfile::tempdir().unwrap();
        fake(folder.path(), 10).unwrap();
        assert_eq!((version(folder.path()).as_deref(), is_usable(folder.path())), (Some("2.10.0"), false));
    }

    #[test]
    fn dangling_link_is_replaced_and_a_real_folder_is_not() {
        let folder = tempfile::tempdir().unwrap();
        let [link, old, new] = ["link", "old", "new"].map(|name| folder.path().join(name));
        [&old, &new].iter().for_each(|torch| fake(torch, 11).unwrap());
        point(&link, &old).unwrap();
        assert!(point(&old, &new).is_err());
        fs::remove_dir_all(old).unwrap();
        point(&link, &new).unwrap();
        assert!(is_usable(&link));
    }
}
