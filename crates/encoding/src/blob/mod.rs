//! The encoders of Blob.

mod feature;
mod hidden;
mod policy;
mod prospects;
mod public;
mod stakes;
mod standings;
mod tokens;
mod view;
mod wish;

pub use self::prospects::BlobProspectEncoder;
pub use self::stakes::BlobStakesEncoder;
pub use self::standings::BlobEncoder;
pub use self::tokens::BlobTokenEncoder;
