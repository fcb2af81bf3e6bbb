//! Results go to standard output, and progress to standard error. Neither panics if its reader has gone.

use std::fmt::Display;
use std::io::{self, Write};

pub(crate) fn print(line: impl Display) -> io::Result<()> {
    writeln!(io::stdout(), "{line}")
}

/// Fails as [`print()`] would if the reader has gone, for a command that may have nothing more to print.
pub(crate) fn check_reader() -> io::Result<()> {
    #[cfg(unix)]
    {
        use rustix::event::{PollFd, PollFlags, Timespec, poll};
        let stdout = io::stdout();
        let mut polled = [PollFd::new(&stdout, PollFlags::empty())];
        let gone = PollFlags::ERR | PollFlags::HUP;
        if poll(&mut polled, Some(&Timespec::default())).is_ok() && polled[0].revents().intersects(gone) {
            return Err(io::ErrorKind::BrokenPipe.into());
        }
    }
    Ok(())
}

pub(crate) fn log(line: impl Display) {
    writeln!(io::stderr(), "{line}").ok();
}

/// Text from a file or a user, with nothing that a terminal would act on.
pub(crate) fn printable(text: &str) -> String {
    text.chars().map(|c| if c.is_control() { ' ' } else { c }).collect()
}

/// A count with commas between the thousands.
pub(crate) fn grouped(number: f64) -> String {
    indicatif::HumanCount(number.round() as u64).to_string()
}

/// A count of things, as in `1 worker` or `2,000 workers`.
pub(crate) fn counted(number: f64, thing: &str) -> String {
    format!("{} {thing}{}", grouped(number), if number == 1.0 { "" } else { "s" })
}

/// A number without digits that mean nothing.
pub(crate) fn rounded(number: impl Into<f64>, decimals: i32) -> f64 {
    (number.into() * 10_f64.powi(decimals)).round() / 10_f64.powi(decimals) + 0.0
}
