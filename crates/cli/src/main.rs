//! The `tabula` command, with the built-in games.

/// Games are made on one thread and freed on another, at which glibc's allocator is slow.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> std::process::ExitCode {
    cli::App::built_in().run()
}
