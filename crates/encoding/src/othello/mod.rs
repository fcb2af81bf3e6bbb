//! The encoders of Othello.

mod patterns;
mod planes;
mod squares;

pub use self::patterns::OthelloPatternEncoder;
pub use self::planes::OthelloEncoder;
