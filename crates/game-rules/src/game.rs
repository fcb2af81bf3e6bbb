//! The trait that a game implements.

use std::fmt::Debug;

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use crate::{Random, RulesError, Scoring, Seat, Values};

/// What happens next in a game.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Status {
    /// This seat chooses a move. It may have made the last one too.
    Turn(Seat),
    /// One of [`Game::chance_outcomes`] happens.
    Chance,
    /// The rules have ended the game, and [`Game::result`] holds.
    Over,
}

/// The set-up of a game that has no options.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct NoSetup {}

/// One of the games that a match adds up to a single result, such as a round of Blob.
#[derive(Clone, Debug, PartialEq)]
pub struct Leg<G> {
    /// Where it starts.
    pub start: G,
    /// The player of the match who has seat 0 in this leg. The other players follow in order.
    pub first: Seat,
}

/// The whole state of a game, hidden cards included, and its rules.
///
/// States are stored through serde, so deserialising must refuse any state that the other methods cannot handle.
pub trait Game: Clone + Debug + PartialEq + Send + Sync + Serialize + DeserializeOwned + 'static {
    /// The name in commands, shards and model files.
    const NAME: &'static str;
    /// What the values mean.
    const SCORING: Scoring = Scoring::WinLoss;
    /// Whether the state holds something that the mover cannot see. If so, implement [`Game::sample_world`].
    const HIDDEN: bool = false;
    /// Whether [`perft`](crate::perft) counts a game that ends before the full depth, as the game's published counts do.
    const PERFT_COUNTS_SHORT_GAMES: bool = false;

    /// A seat's move, or a chance outcome.
    type Move: Copy + Debug + Eq + Send + Sync + 'static;
    /// The options that a configuration sets, such as the number of players.
    type Setup: Clone + Debug + Default + PartialEq + Send + Sync + Serialize + DeserializeOwned + 'static;

    /// A new game. The set-up has passed [`Game::check_setup`].
    fn start(setup: &Self::Setup, random: &mut Random) -> Self;

    /// The number of seats, from 1 to 8. It is the same for the whole game.
    fn seats(&self) -> usize;

    /// What happens next.
    fn status(&self) -> Status;

    /// Each seat's value once the game is over.
    fn result(&self) -> Values;

    /// Appends the mover's moves, of which there is at least one. They and their order depend only on what the
    /// mover can see. Called on a seat's turn only.
    fn legal_moves(&self, moves: &mut Vec<Self::Move>);

    /// Makes a legal move or applies a chance outcome.
    fn play(&mut self, chosen: Self::Move);

    /// The number that a move is stored as. It tells apart the moves of one state, and never changes.
    fn move_code(chosen: Self::Move) -> u16;

    /// What search and training take a finished game to be worth. A game may shade its result by the margin, so that a
    /// model still plays well once the winner is certain. Matches count only the result.
    #[inline]
    fn reward(&self) -> Values {
        self.result()
    }

    /// Refuses a set-up that cannot be played.
    fn check_setup(_setup: &Self::Setup) -> Result<(), RulesError> {
        Ok(())
    }

    /// Each rule of this game that differs in the games of `setup`, in words such as `bonus is 5 and not 10`. Commands
    /// warn of these when a model that was trained under `setup` is asked to play this game.
    fn rules_unlike(&self, _setup: &Self::Setup) -> Vec<String> {
        Vec::new()
    }

    /// The outcomes of a chance event, with positive weights.
    fn chance_outcomes(&self) -> Vec<(Self::Move, f32)> {
        Vec::new()
    }

    /// A world: a state that the mover cannot tell from this one, drawn without a look at what is hidden.
    fn sample_world(&self, _random: &mut Random) -> Self {
        self.clone()
    }

    /// Like [`Game::sample_world`], but the seats in `kept` keep what they hold in this world. A game that cannot deal
    /// only the other seats again may return the state unchanged.
    fn resample_world(&self, _kept: &[Seat], _random: &mut Random) -> Self {
        self.clone()
    }

    /// Returns this world's first state, and appends all moves and chance outcomes since then to `history`. Search can
    /// then weigh worlds by how likely those moves were. A game that does not remember its past returns `None`.
    fn rewind(&self, _history: &mut Vec<Self::Move>) -> Option<Self> {
        None
    }

    /// A move that ends the game with the mover's win, if the rules can find one cheaply. Search then plays
    /// that move, and spends no evaluation on the position.
    fn winning_move(&self) -> Option<Self::Move> {
        None
    }

    /// Whether a legal move lets another seat win with a [`winning_move`](Game::winning_move) straight after, if the
    /// rules can tell cheaply. Search then passes over it, and spends no evaluation where only one move is left.
    fn loses_at_once(&self, _chosen: Self::Move) -> bool {
        false
    }

    /// Whether a legal move leaves the other seats little choice, as a check or a capture does in chess. Search for play
    /// can then give it a second look, however unlikely the policy finds it.
    fn is_forcing(&self, _chosen: Self::Move) -> bool {
        false
    }

    /// A number that is equal for states that offer the same moves and play on alike, and all but certainly differs for
    /// others. Search for play then has one node for a position, whatever moves led to it.
    ///
    /// A game has keys for all its states or for none. A line that comes back to one of its own keys counts as a draw,
    /// so a game in which that is wrong must have none.
    fn position_key(&self) -> Option<u64> {
        None
    }

    /// The legs of one game of a match. They all have the same number of seats.
    fn series(setup: &Self::Setup, random: &mut Random) -> Vec<Leg<Self>> {
        vec![Leg { start: Self::start(setup, random), first: Seat::new(0) }]
    }

    /// If the game is over only by a rule that human players need not invoke, such as a draw by repetition, this is the
    /// same position with the game still going on. It lets an imported game continue past that point.
    fn played_on(&self) -> Option<Self> {
        None
    }

    /// Appends the moves that [`perft`](crate::perft) follows, and that an imported game may continue with. They differ
    /// from [`Game::moves`] only where the game is over by such a rule.
    fn continuations(&self, moves: &mut Vec<Self::Move>) {
        moves.extend(self.moves());
    }

    /// The legal moves or chance outcomes in a new list, which is empty once the game is over.
    fn moves(&self) -> Vec<Self::Move> {
        let mut moves = Vec::new();
        match self.status() {
            Status::Turn(_) => self.legal_moves(&mut moves),
            Status::Chance => moves.extend(self.chance_outcomes().iter().map(|&(outcome, _)| outcome)),
            Status::Over => {}
        }
        moves
    }
}
