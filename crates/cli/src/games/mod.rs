//! The built-in games.

mod blob;
mod chess;
mod connect_four;

pub use blob::blob;
pub use chess::chess;
pub use connect_four::connect_four;
