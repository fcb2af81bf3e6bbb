//! How to run another engine.

use std::path::PathBuf;

use crate::TimeControl;

const DEFAULT_MOVETIME_MILLISECONDS: u32 = 100;

/// How to run an engine. With no limit, a chess engine has 100 ms for a move, and a GTP engine takes its own time.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct EngineConfig {
    /// The program.
    pub path: PathBuf,
    /// Its command-line arguments.
    pub arguments: Vec<String>,
    /// Its options by name, which GTP does not have. `UCI_Elo` also turns on `UCI_LimitStrength`.
    pub options: Vec<(String, String)>,
    /// Lines to send it once its options are set.
    pub commands: Vec<String>,
    /// Its time for a whole game.
    pub clock: Option<TimeControl>,
    /// Milliseconds for a move.
    pub movetime: Option<u32>,
    /// Nodes for a move, which only UCI can limit.
    pub nodes: Option<u32>,
    /// The depth of each search.
    pub depth: Option<u32>,
    /// The milliseconds after which it is taken to hang. The default is 5 s more than its `movetime` or its clock, or a
    /// minute if it has neither.
    pub timeout: Option<u32>,
}

impl EngineConfig {
    pub(crate) fn with_default_limit(mut self) -> Self {
        let has_limit = self.clock.is_some() || self.movetime.is_some() || self.nodes.is_some() || self.depth.is_some();
        if !has_limit {
            self.movetime = Some(DEFAULT_MOVETIME_MILLISECONDS);
        }
        self
    }
}
