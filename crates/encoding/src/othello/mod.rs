//! The encoders of Othello. A pass is legal only when it is forced, so it needs no logit of its own.

mod patterns;
mod planes;
mod squares;

pub use self::patterns::OthelloPatternEncoder;
pub use self::planes::OthelloEncoder;
