//! The other programs that tests check against. `.ci/run` installs them.

use std::io::Write;
use std::process::Command;

/// Whether a program starts. If not the test is skipped with a notice, or fails where `TABULA_TEST_PEERS` is set.
pub fn works(name: &str, command: &mut Command) -> bool {
    let works = command.output().is_ok_and(|output| output.status.success());
    if !works {
        assert!(std::env::var_os("TABULA_TEST_PEERS").is_none(), "{name} is missing");
        // The test harness would swallow `eprintln!`.
        writeln!(std::io::stderr().lock(), "skipped: a check against {name}, which is not installed").unwrap();
    }
    works
}

/// What Python prints for these arguments, if it has python-chess.
pub fn python_chess(arguments: &[&str]) -> Option<String> {
    works("python-chess", Command::new("python3").args(["-c", "import chess"])).then(|| {
        let output = Command::new("python3").args(arguments).output().unwrap();
        assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
        String::from_utf8(output.stdout).unwrap()
    })
}
