//! A shard's bytes are `TBLSHARD`, the format as a little-endian `u32`, the XXH3-64 of the rest, and a zstd frame
//! of the game's name and its records in postcard.

use std::fmt;
use std::io::Read;

use game_rules::Game;
use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::xxh3_64_with_seed;

use crate::error::damaged;
use crate::{GameRecord, ReplayError};

const MAGIC: &[u8; 8] = b"TBLSHARD";
const FORMAT: u32 = 1;
/// The most that a shard may unpack to.
const LARGEST: u64 = 1 << 30;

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
pub struct Shard<G: Game> {
    /// The games, in the order that they ended.
    pub games: Vec<GameRecord<G>>,
}

impl<G: Game> Shard<G> {
    /// The shard as it is stored.
    pub fn to_bytes(&self) -> Result<Vec<u8>, ReplayError> {
        let plain = postcard::to_stdvec(&(G::NAME, &self.games)).map_err(damaged)?;
        let packed = zstd::bulk::compress(&plain, 1).map_err(damaged)?;
        let checksum = xxh3_64_with_seed(&packed, FORMAT.into());
        Ok([MAGIC, &FORMAT.to_le_bytes()[..], &checksum.to_le_bytes(), &packed].concat())
    }

    /// Reads a shard, and checks its bytes.
    pub fn from_bytes(bytes: &[u8]) -> Result<Self, ReplayError> {
        let split = || {
            let (format, rest) = bytes.strip_prefix(MAGIC)?.split_first_chunk()?;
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
        let mut plain = Vec::new();
        zstd::Decoder::with_buffer(packed)
            .and_then(|decoder| decoder.take(LARGEST).read_to_end(&mut plain))
            .map_err(damaged)?;
        let (game, records) = postcard::take_from_bytes::<&str>(&plain).map_err(damaged)?;
        if game != G::NAME {
            return Err(damaged(format!("it holds games of {game}, not {}", G::NAME)));
        }
        Ok(Self { games: postcard::from_bytes(records).map_err(damaged)? })
    }
}
