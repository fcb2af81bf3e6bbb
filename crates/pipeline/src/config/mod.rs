//! A run's settings: the defaults, then presets, a file and single changes, each laid over the last.

mod changes;
mod check;
mod comments;
mod device;
mod idle_settings;
mod layer;
mod merge;
mod outline;
mod printer;
mod resolve;
mod ron_text;
mod settings;
mod stored;
mod torch_need;
mod wiring;

pub use self::changes::Change;
pub use self::device::choose_device;
pub use self::layer::Layer;
pub use self::printer::preset_ron;
pub use self::settings::{Config, EvaluationConfig, GateConfig, StoreConfig, StrengthConfig};
pub use self::torch_need::TorchNeed;
pub(crate) use self::wiring::MAX_SEARCH_THREADS_PER_GPU;
