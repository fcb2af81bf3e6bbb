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

    /// Says that `name` is no `kind`, with the nearest of those that there are, and all of them.
    pub fn unknown<'a>(kind: &str, name: &str, known: impl IntoIterator<Item = &'a str>) -> anyhow::Error {
        let known: Vec<&str> = known.into_iter().collect();
        let last = name.rsplit('.').next().unwrap_or(name).to_ascii_lowercase();
        let distance = |other: &&&str| strsim::damerau_levenshtein(&last, &other.to_ascii_lowercase());
        let nearest = known.iter().min_by_key(distance).filter(|other| distance(other) <= 2);
        let hint = nearest.map(|other| format!(" (did you mean `{other}`?)")).unwrap_or_default();
        let choices = if known.is_empty() {
            "there are none".to_owned()
        } else {
            format!("the choices are {}", known.join(", "))
        };
        Self::of(format!("there is no {kind} `{name}`{hint}; {choices}"))
    }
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
