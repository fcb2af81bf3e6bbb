use std::fmt::Display;
use std::io::ErrorKind;

/// A wrong command line or configuration. It ends the program with status 2, where any other error gives 1.
#[derive(Debug, thiserror::Error)]
#[error("{0}")]
pub struct UsageError(String);

impl UsageError {
    /// Wraps a message as an error of this kind.
    pub fn of(message: impl Display) -> anyhow::Error {
        Self(message.to_string()).into()
    }
}

/// Says that `name` is no `kind`, with the nearest of those that there are, and all of them.
pub(crate) fn unknown<'a>(kind: &str, name: &str, known: impl IntoIterator<Item = &'a str>) -> anyhow::Error {
    let known: Vec<&str> = known.into_iter().collect();
    let last = name.rsplit('.').next().unwrap_or(name);
    let nearest = known.iter().min_by_key(|other| strsim::damerau_levenshtein(last, other));
    let hint = nearest
        .filter(|other| strsim::damerau_levenshtein(last, other) <= 2)
        .map(|other| format!(" (did you mean `{other}`?)"));
    let choices =
        if known.is_empty() { "there are none".to_owned() } else { format!("the choices are {}", known.join(", ")) };
    UsageError::of(format!("there is no {kind} `{name}`{}; {choices}", hint.unwrap_or_default()))
}

/// Reports how a command ended, and gives its exit status. A reader that has closed its pipe is no failure.
pub fn exit_status(outcome: anyhow::Result<()>) -> u8 {
    let Err(error) = outcome else { return 0 };
    if error.downcast_ref::<std::io::Error>().is_some_and(|error| error.kind() == ErrorKind::BrokenPipe) {
        return 0;
    }
    crate::output::log(format!("error: {error:#}"));
    if error.is::<UsageError>() { 2 } else { 1 }
}
