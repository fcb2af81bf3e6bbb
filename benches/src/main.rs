//! The `bench-sweep` command, with the built-in games.

/// The allocator of `tabula`, so that what is measured is what trains.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> std::process::ExitCode {
    benches::Bench::built_in().run()
}
