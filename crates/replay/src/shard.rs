//! A shard's bytes are `TBLSHARD`, the format as a little-endian `u32`, the XXH3-64 of the rest, and a zstd frame
//! of the game's name and its records in postcard.

use std::fmt;

use game_rules::Game;
use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::xxh3_64_with_seed;

use crate::error::damaged;
use crate::{GameRecord, ReplayError};

/// What every shard begins with.
pub const SHARD_MAGIC: &[u8; 8] = b"TBLSHARD";
const FORMAT: u32 = 1;
const SKIPPABLE_FRAME: u32 = 0x184D_2A50;
/// The most that a shard may unpack to.
pub(crate) const LARGEST: u64 = 1 << 28;
/// Past this size it may unpack to only `GREATEST_RATIO` times its own, so a small file cannot fill memory.
const ANY_RATIO_UP_TO: u64 = 1 << 22;
const GREATEST_RATIO: u64 = 100;

/// A worker's number in its run. Every start of a worker gets a new one, and seeds its games with it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(transparent)]
pub struct WorkerId(pub u32);

/// A shard's place in a run. Each worker counts its shards from 0 with no gaps, so readers need no listing.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct ShardId {
    /// Who wrote it.
    pub worker: WorkerId,
    /// How many that worker wrote before it.
    pub sequence: u32,
}

impl fmt::Display for ShardId {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "{:06}/{:08}", self.worker.0, self.sequence)
    }
}

/// Games that are stored together.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Shard<G: Game> {
    /// The games, in the order that they ended.
    pub games: Vec<GameRecord<G>>,
}

fn most_unpacked(packed: &[u8]) -> u64 {
    (GREATEST_RATIO * packed.len() as u64).clamp(ANY_RATIO_UP_TO, LARGEST)
}

/// The size that a frame declares, if that is within the limits.
fn unpacked_size(packed: &[u8]) -> Result<usize, ReplayError> {
    match (zstd::zstd_safe::get_frame_content_size(packed), most_unpacked(packed)) {
        (Ok(Some(size)), most) if size <= most => Ok(size as usize),
        (Ok(Some(size)), most) => Err(damaged(format!("it unpacks to {size} bytes, of {most} at most"))),
        _ => Err(damaged("it does not say what it unpacks to")),
    }
}

impl<G: Game> Shard<G> {
    /// A shard of these games.
    pub fn new(games: Vec<GameRecord<G>>) -> Self {
        Self { games }
    }

    /// The shard as it is stored.
    pub fn to_bytes(&self) -> Result<Vec<u8>, ReplayError> {
        let plain = postcard::to_stdvec(&(G::NAME, &self.games)).map_err(damaged)?;
        let mut packed = zstd::bulk::compress(&plain, 1).map_err(damaged)?;
        // Very many games that are all alike need a skippable frame of padding to stay within the ratio.
        if plain.len() as u64 > most_unpacked(&packed) {
            let padding = plain.len().div_ceil(GREATEST_RATIO as usize);
            packed.extend([SKIPPABLE_FRAME, padding as u32].map(u32::to_le_bytes).as_flattened());
            packed.resize(packed.len() + padding, 0);
        }
        unpacked_size(&packed)?;
        let checksum = xxh3_64_with_seed(&packed, FORMAT.into());
        Ok([SHARD_MAGIC, &FORMAT.to_le_bytes()[..], &checksum.to_le_bytes(), &packed].concat())
    }

    /// Reads a shard, and checks its bytes.
    pub fn from_bytes(bytes: &[u8]) -> Result<Self, ReplayError> {
        let split = || {
            let (format, rest) = bytes.strip_prefix(SHARD_MAGIC)?.split_first_chunk()?;
            let (checksum, packed) = rest.split_first_chunk()?;
            Some((u32::from_le_bytes(*format), u64::from_le_bytes(*checksum), packed))
        };
        let (format, checksum, packed) = split().ok_or_else(|| damaged("it does not begin as a shard does"))?;
        // The checksum covers the format, so a flipped bit there is not taken for a later release.
        if checksum != xxh3_64_with_seed(packed, format.into()) {
            return Err(damaged("its checksum is wrong"));
        }
        if format != FORMAT {
            return Err(ReplayError::NewerFormat(format));
        }
        let plain = zstd::bulk::decompress(packed, unpacked_size(packed)?).map_err(damaged)?;
        let (game, records) = postcard::take_from_bytes::<&str>(&plain).map_err(damaged)?;
        if game != G::NAME {
            return Err(damaged(format!("it holds games of {game}, not {}", G::NAME)));
        }
        Ok(Self { games: postcard::from_bytes(records).map_err(damaged)? })
    }
}
