//! Makes an agent of a built-in model or a model file.

use std::fs::File;
use std::io::{self, Read};
use std::path::Path;

use game_rules::Notation;

use crate::{Agent, GameError, GameVisitor, Registration, StoredModel, UnknownName, visit_built_in};

/// A safetensors file begins with the length of its header in 8 bytes, and the header is a JSON object.
const HEADER_START: usize = 8;
/// The largest checkpoint that a run can store.
const LARGEST_MODEL_FILE: u64 = 6_500_000_000;

/// These agents run on the CPU, and search as the `play` section of their game's preset says.
impl Agent {
    /// The agent of a model file of a built-in game. If there is no such file, `model` may be a game's name, which
    /// stands for its built-in model. For a run, see `pipeline::load_agent`.
    pub fn load(model: impl AsRef<Path>) -> Result<Self, GameError> {
        let path = model.as_ref();
        let name = path.display().to_string();
        let file = if path.exists() { Some(read_stored_model(path)?) } else { None };
        let game = file.as_ref().map_or(name, |file| file.game().to_owned());
        let mut finder = AgentFinder { game, file, names: Vec::new(), agent: None };
        visit_built_in(&mut finder);
        let kind = if finder.file.is_some() { "built-in game" } else { "model file or game" };
        finder.agent.unwrap_or_else(|| Err(UnknownName::new(kind, &finder.game, finder.names).into()))
    }

    /// The agent of a game's built-in model.
    pub fn built_in<G: Notation>(game: &Registration<G>) -> Result<Self, GameError> {
        Self::from_bytes(game, game.built_in_model()?.to_vec())
    }

    /// The agent of a model file's contents.
    pub fn from_bytes<G: Notation>(game: &Registration<G>, bytes: Vec<u8>) -> Result<Self, GameError> {
        StoredModel::parse("the model", bytes)?.ready(game)?.agent()
    }
}

/// The bytes of a model or a checkpoint. Of any other file it gives only the first few, so that a large file of the
/// wrong kind is refused at once.
pub fn read_model_file(path: &Path) -> io::Result<Vec<u8>> {
    let has_header = |head: &[u8]| head.get(HEADER_START) == Some(&b'{');
    read_if_it_begins_well(path, HEADER_START + 1, has_header, LARGEST_MODEL_FILE)
}

/// Reads the first `head_bytes` of a file, and if `is_wanted` accepts those, up to `most_bytes` more.
pub fn read_if_it_begins_well(
    path: &Path,
    head_bytes: usize,
    is_wanted: impl Fn(&[u8]) -> bool,
    most_bytes: u64,
) -> io::Result<Vec<u8>> {
    let mut file = File::open(path)?.take(head_bytes as u64);
    let mut bytes = Vec::new();
    file.read_to_end(&mut bytes)?;
    if is_wanted(&bytes) {
        file.set_limit(most_bytes);
        file.read_to_end(&mut bytes)?;
    }
    Ok(bytes)
}

fn read_stored_model(path: &Path) -> Result<StoredModel, GameError> {
    let model = path.display().to_string();
    if path.is_dir() {
        let cause = "it is a folder; name a model file, or open a run with `pipeline::load_agent`".to_owned();
        return Err(GameError::Unreadable { model, cause });
    }
    match read_model_file(path) {
        Ok(bytes) => StoredModel::parse(&model, bytes),
        Err(error) => Err(GameError::Unreadable { model, cause: error.to_string() }),
    }
}

/// Looks among the built-in games for the one called `game`, and makes its agent.
struct AgentFinder {
    game: String,
    /// Without a file, the agent plays the built-in model.
    file: Option<StoredModel>,
    /// The games that it has seen, for the error if none fits.
    names: Vec<&'static str>,
    agent: Option<Result<Agent, GameError>>,
}

impl GameVisitor for AgentFinder {
    fn visit<G: Notation>(&mut self, game: Registration<G>) {
        self.names.push(G::NAME);
        if self.game.eq_ignore_ascii_case(G::NAME) {
            self.agent = Some(match &self.file {
                Some(file) => file.ready(&game).and_then(|model| model.agent()),
                None => Agent::built_in(&game),
            });
        }
    }
}
