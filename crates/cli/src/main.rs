//! The `tabula` command, with the built-in games.

fn main() -> std::process::ExitCode {
    cli::App::built_in().run()
}
