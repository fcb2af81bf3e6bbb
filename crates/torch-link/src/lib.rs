//! The one line of `build.rs` for every package that links libtorch, in this workspace or outside it.
//!
//! Linker arguments do not pass from a library to the packages that use it. Without them a binary needs
//! `LD_LIBRARY_PATH`, and the linker drops `libtorch_cuda`, so that CUDA is silently absent.
//!
//! ```no_run
//! // In the `main` of build.rs:
//! torch_link::link();
//! ```

use std::path::{Path, PathBuf};

/// The CUDA runtime that PyTorch 2.11 is built against.
const CUDA_RUNTIME: &str = "libcudart.so.13";

/// A libtorch folder, such as the `torch` folder of PyTorch from PyPI.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Libtorch {
    root: PathBuf,
}

impl Libtorch {
    /// The one in this folder. Links are resolved, so that binaries outlive the checkout that holds the link.
    pub fn at(root: &Path) -> Self {
        Self { root: root.canonicalize().unwrap_or_else(|_| root.to_owned()) }
    }

    /// The one that `LIBTORCH` names. For build scripts: it asks Cargo to run them again when that changes.
    pub fn from_env() -> Option<Self> {
        println!("cargo:rerun-if-env-changed=LIBTORCH");
        let libtorch = Self::at(Path::new(&std::env::var_os("LIBTORCH")?));
        // A script whose file is gone runs again, so binaries follow a libtorch that has moved.
        println!("cargo:rerun-if-changed={}", libtorch.root.join("include/ATen/ATen.h").display());
        Some(libtorch)
    }

    /// Whether it was built with CUDA.
    fn has_cuda(&self) -> bool {
        self.root.join("lib/libtorch_cuda.so").exists()
    }

    /// The CUDA runtime library that came with it, if one did.
    pub fn cuda_runtime(&self) -> Option<PathBuf> {
        let library = self.root.parent()?.join("nvidia/cu13/lib").join(CUDA_RUNTIME);
        (self.has_cuda() && library.exists()).then_some(library)
    }

    /// The folders of the headers for C++ that uses its CUDA streams, if they are all there. No nvcc is needed.
    pub fn cuda_headers(&self) -> Option<Vec<PathBuf>> {
        let packages = self.root.parent()?;
        let folders = vec![
            self.root.join("include"),
            packages.join("nvidia/cu13/include"),
            // NVIDIA's package lacks `crt/`, and Triton's has it.
            packages.join("triton/backends/nvidia/include"),
        ];
        (self.cuda_runtime().is_some() && folders.iter().all(|folder| folder.is_dir())).then_some(folders)
    }

    /// The arguments that make a binary find these libraries when it starts, and keep CUDA in.
    pub fn linker_arguments(&self) -> Vec<String> {
        let runtime = self.cuda_runtime();
        let folders = [Some(self.root.join("lib")), runtime.as_deref().and_then(Path::parent).map(Path::to_owned)];
        let rpath = |folder: &PathBuf| {
            ["-Xlinker".to_owned(), "-rpath".to_owned(), "-Xlinker".to_owned(), folder.display().to_string()]
        };
        let mut arguments: Vec<String> = folders.iter().flatten().flat_map(rpath).collect();
        if self.has_cuda() {
            arguments.push(format!("-L{}", self.root.join("lib").display()));
            arguments.push("-Wl,--push-state,--no-as-needed,-ltorch_cuda,-lc10_cuda,--pop-state".to_owned());
        }
        arguments
    }
}

/// Links the calling package's binaries, tests and benchmarks to the libtorch in `LIBTORCH`.
pub fn link() {
    let arguments = Libtorch::from_env().map(|libtorch| libtorch.linker_arguments()).unwrap_or_default();
    if std::env::var_os("CARGO_CFG_UNIX").is_some() {
        arguments.iter().for_each(|argument| println!("cargo:rustc-link-arg={argument}"));
    }
}
