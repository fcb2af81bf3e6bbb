//! A game that is written in Python, as a game of Tabula's. All such games share this one type.

use std::fmt;
use std::sync::{Arc, OnceLock};

use anyhow::Result;
use encoding::{Encoder, PolicyIndex, Spec, Visibility};
use game_rules::text::excerpt;
use game_rules::{Game, Notation, Random, RulesError, Status, Values, random_move, seeded};
use games::Registration;
use pipeline::LoadedModel;
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use crate::errors::wrong_argument;
use crate::python_rules::{Rules, State};

const MAX_PLIES: usize = 10_000;

/// Only one thread can run Python at a time, and more would only queue for it.
const PRESET: &str = r#"
    threads: 1,
    games_per_iteration: 2000,
    network: "mlp:1x128",
    search: (simulations: 16, q_scale: 0.5),
    selfplay: (opening_plies: 4, temperature_plies: 0, shard_samples: 1024),
    evaluation: (batch_size: 64),
    window: (least: 10000, most: 200000),
    training: (batch_size: 256, reuse: 4.0),
    play: (simulations: 200),
    strength: (games: 40, final_games: 200, opening_plies: 0),
"#;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Setup {
    /// The name of the game in Python.
    name: String,
}

/// A state is stored and compared as its game's name and the moves that lead to it.
#[derive(Clone)]
pub(crate) struct PythonGame(Arc<Position>);

struct Position {
    rules: Arc<Rules>,
    moves: Vec<u16>,
    /// Unless a move has just led to it, this is worked out from the start when it is first needed.
    state: OnceLock<(State, Status)>,
}

impl PythonGame {
    pub fn registration(rules: Arc<Rules>) -> Registration<Self> {
        // A registration's preset lasts as long as the program. It is a few hundred bytes.
        let preset = format!("({PRESET} rules: (name: {:?}))", rules.name).leak();
        Registration::new(PythonEncoder(rules), preset)
    }

    fn after(rules: Arc<Rules>, moves: Vec<u16>) -> Self {
        Self(Arc::new(Position { rules, moves, state: OnceLock::new() }))
    }

    fn state_and_status(&self) -> &(State, Status) {
        let Position { rules, moves, state } = &*self.0;
        state.get_or_init(|| moves.iter().fold(rules.start(), |(state, _), &chosen| rules.play(&state, chosen)))
    }

    fn state(&self) -> &State {
        &self.state_and_status().0
    }

    /// All that Tabula ever reads of a state.
    fn appearance(&self) -> (Vec<u16>, Vec<i8>) {
        let rules = &self.0.rules;
        let mut features = vec![0; rules.input_shape.iter().product()];
        if let Status::Turn(_) = self.status() {
            rules.encode(self.state(), &mut features);
        }
        (self.moves(), features)
    }
}

impl Game for PythonGame {
    const NAME: &'static str = "python";
    type Move = u16;
    type Setup = Setup;

    fn start(setup: &Setup, _: &mut Random) -> Self {
        Self::after(Rules::named(&setup.name).expect("the set-up has been checked"), Vec::new())
    }

    fn check_setup(setup: &Setup) -> Result<(), RulesError> {
        Rules::named(&setup.name).map(drop).map_err(|reason| RulesError::Setup { field: "name", reason })
    }

    fn seats(&self) -> usize {
        self.0.rules.seats
    }

    fn status(&self) -> Status {
        self.state_and_status().1
    }

    fn result(&self) -> Values {
        self.0.rules.result(self.state())
    }

    fn legal_moves(&self, moves: &mut Vec<u16>) {
        moves.extend(self.0.rules.legal_moves(self.state()));
    }

    fn chance_outcomes(&self) -> Vec<(u16, f32)> {
        self.0.rules.chance_outcomes(self.state())
    }

    fn play(&mut self, chosen: u16) {
        let Position { rules, moves, .. } = &*self.0;
        if moves.len() == MAX_PLIES {
            rules.fail(&format!("mover() must end every game within {MAX_PLIES} plies"));
        }
        let state = OnceLock::from(rules.play(self.state(), chosen));
        self.0 = Arc::new(Position { rules: rules.clone(), moves: [moves, &[chosen][..]].concat(), state });
    }

    fn move_code(chosen: u16) -> u16 {
        chosen
    }
}

impl Notation for PythonGame {
    /// The first line is the game's name, which the package adds. The numbers of the moves played follow, or `start`.
    fn parse_position(text: &str) -> Result<Self, RulesError> {
        let (name, moves) = text.split_once('\n').unwrap_or((text, ""));
        let mut state = Self::after(Rules::named(name).map_err(RulesError::Position)?, Vec::new());
        let words = moves.split([' ', ',', '\t', '\r', '\n']).filter(|word| !word.is_empty());
        for (index, word) in words.enumerate() {
            if index == 0 && word.eq_ignore_ascii_case("start") {
                continue;
            }
            if state.status() == Status::Over {
                return Err(RulesError::Position(format!("the game is over before `{}`", excerpt(word))));
            }
            state.play(state.parse_move(word)?);
        }
        Ok(state)
    }

    fn move_text(&self, chosen: u16) -> String {
        chosen.to_string()
    }
}

impl PartialEq for PythonGame {
    fn eq(&self, other: &Self) -> bool {
        self.0.rules.name == other.0.rules.name && self.0.moves == other.0.moves
    }
}

impl fmt::Debug for PythonGame {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "{} after the moves {:?}", self.0.rules.name, self.0.moves)
    }
}

impl Serialize for PythonGame {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        (&self.0.rules.name, &self.0.moves).serialize(serializer)
    }
}

impl<'de> Deserialize<'de> for PythonGame {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let (name, moves) = <(String, Vec<u16>)>::deserialize(deserializer)?;
        Ok(Self::after(Rules::named(&name).map_err(serde::de::Error::custom)?, moves))
    }
}

/// It has the game's name, so that a model fits only its own game.
struct PythonEncoder(Arc<Rules>);

impl Encoder<PythonGame> for PythonEncoder {
    fn spec(&self) -> Spec {
        let Rules { name, seats, move_count, input_shape, .. } = &*self.0;
        Spec::new::<PythonGame>(name, 1, &[*move_count], *seats).input("state", input_shape, Visibility::Public)
    }

    fn encode(&self, game: &PythonGame, moves: &[u16], _: usize, features: &mut [i8], indices: &mut Vec<PolicyIndex>) {
        self.0.encode(game.state(), features);
        indices.extend(moves.iter().copied().map(PolicyIndex));
    }
}

/// Refuses a model of another game in Python, or of this one when it had other sizes.
pub(crate) fn check_model<G: Game>(game: &Registration<G>, model: &LoadedModel) -> Result<()> {
    let own = game.encoders()[0].spec();
    if own.game != PythonGame::NAME || model.spec.game != own.game || model.spec == own {
        return Ok(());
    }
    let describe = |spec: &Spec| {
        let (shape, moves) = (&spec.inputs[0].shape, spec.policy_size());
        format!("`{}` with {} seats, {moves} moves and inputs of {shape:?}", spec.name, spec.seats)
    };
    Err(wrong_argument(format!("the model is of {}, and the game is {}", describe(&model.spec), describe(&own))))
}

/// Plays random games, and checks all that Tabula relies on.
pub(crate) fn check_rules(rules: &Arc<Rules>, games: u64, should_stop: impl Fn() -> bool) -> Result<()> {
    for number in (0..games).take_while(|_| !should_stop()) {
        let random = &mut seeded(&[number]);
        let mut state = PythonGame::after(rules.clone(), Vec::new());
        while let Some(chosen) = random_move(&state, random) {
            let appearance = state.appearance();
            let earlier = state.clone();
            state.play(chosen);
            if earlier.appearance() != appearance {
                rules.fail("play() changes the state that it is given, and must return a new one");
            }
            let mut again = earlier;
            again.play(chosen);
            if again.status() != state.status() || again.appearance() != state.appearance() {
                rules.fail("play() gives different states for the same move, and may leave luck only to CHANCE");
            }
        }
    }
    if should_stop() {
        return Ok(());
    }
    let setup = Setup { name: rules.name.clone() };
    game_rules::conformance::check::<PythonGame>(&setup, games).map_err(wrong_argument)?;
    encoding::conformance::check(&PythonEncoder(rules.clone()), &setup, games).map_err(wrong_argument)
}
