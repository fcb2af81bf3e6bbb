//! The `bench-sweep` command, with the built-in games.

fn main() -> std::process::ExitCode {
    benches::Bench::built_in().run()
}
