//! Other programs as players, in whichever protocol they speak.

mod config;
mod dialogue;
mod external;
mod gtp;
mod process;

pub use self::config::EngineConfig;
pub(crate) use self::dialogue::{Dialogue, READY_TIMEOUT, Request};
pub use self::external::{EngineError, ExternalEngine};
pub use self::gtp::GtpGame;
pub(crate) use self::process::Process;
