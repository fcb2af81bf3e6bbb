//! Games as they were played, the store that a run keeps them in, and the window that training samples.
//!
//! A [`GameRecord`] is a start and moves, not tensors, so a better encoder needs no new data. Records travel in
//! checksummed [`Shard`]s through a [`RunStore`], which is all that a trainer and its workers share.
//!
//! ```
//! use game_rules::{ConnectFour, Game};
//! use replay::{End, GameRecord, Ply, Shard};
//!
//! let start = ConnectFour::default();
//! let plies = vec![Ply::unsearched(ConnectFour::move_code(start.moves()[3]))];
//! let shard = Shard { games: vec![GameRecord::new(start, plies, End::Cut)] };
//! assert_eq!(Shard::from_bytes(&shard.to_bytes()?)?, shard);
//! # Ok::<(), replay::ReplayError>(())
//! ```

mod error;
mod record;
mod shard;
mod status;
mod store;
mod targets;
mod window;

pub use error::ReplayError;
pub use record::{End, GameRecord, Ply};
pub use shard::{Shard, ShardId, WorkerId};
pub use status::RunStatus;
pub use store::{Item, RunStore};
pub use window::{Attempt, Part, Sample, Window, WindowConfig};
