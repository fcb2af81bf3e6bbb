//! Links libtorch, and builds the C++ for CUDA streams and graphs where libtorch has CUDA.

fn main() {
    torch_link::link();
    println!("cargo:rustc-check-cfg=cfg(cuda_graphs)");
    println!("cargo:rerun-if-changed=src/foreign/cuda.cpp");
    let Some(libtorch) = torch_link::Libtorch::from_env() else { return };
    let Some((headers, runtime)) = libtorch.cuda_headers().zip(libtorch.cuda_runtime()) else { return };
    let mut build = cc::Build::new();
    build.cpp(true).std("c++17").opt_level(1).debug(false).warnings(false).includes(headers);
    build.define("_GLIBCXX_USE_CXX11_ABI", "1").file("src/foreign/cuda.cpp").compile("tabula_cuda");
    if let Some((folder, name)) = runtime.parent().zip(runtime.file_name()) {
        println!("cargo:rustc-link-search=native={}", folder.display());
        println!("cargo:rustc-link-lib=dylib:+verbatim={}", name.display());
    }
    println!("cargo:rustc-link-lib=c10_cuda");
    println!("cargo:rustc-cfg=cuda_graphs");
}
