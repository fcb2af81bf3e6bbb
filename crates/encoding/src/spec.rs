use game_rules::{Game, Scoring};
use serde::{Deserialize, Serialize};

/// Who may read an input.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Visibility {
    /// The mover can see it, so the policy and the value both read it.
    Public,
    /// It describes a whole world, so only the value reads it.
    Hidden,
}

/// A named block of features.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Input {
    /// What it holds.
    pub name: String,
    /// Its sizes, the last varying fastest. A board is rows, columns and planes.
    pub shape: Vec<usize>,
    /// Who may read it.
    pub visibility: Visibility,
}

/// What an attention network reads off each token of a kind.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Readout {
    /// This many logits. The policy is those of all tokens in order.
    Logits(usize),
    /// A seat's value. One kind has these, with a token for each seat.
    Value,
}

/// A kind of token, such as the seats or the cards of a hand. Where there are several of a kind, one whose first
/// feature is 0 is absent.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Tokens {
    /// The most that there are.
    pub count: usize,
    /// The inputs that describe them, each with an equal share for every token. The first is public.
    pub inputs: Vec<String>,
    /// What is read off each.
    pub readout: Readout,
}

/// What an encoder writes, and what it wants back. A row of features is the public inputs, then the hidden ones.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Spec {
    /// The game's name.
    pub game: String,
    /// The encoder's name among those of the game.
    pub name: String,
    /// The encoder's version.
    pub version: u32,
    /// The inputs, in the order of a row.
    pub inputs: Vec<Input>,
    /// The shape of the policy. One that starts with a board's rows and columns is predicted cell by cell, and one
    /// that is those twice has a logit for each pair of cells: the product of a vector of each.
    pub policy: Vec<usize>,
    /// The values to predict, one for each seat from the mover on.
    pub seats: usize,
    /// Whether values lie between -1 and 1.
    pub bounded: bool,
    /// Whether a board's value is read from a sum over its cells, so that what is learnt of one holds for all.
    #[serde(default)]
    pub pooled: bool,
    /// The number of views of a state.
    pub symmetries: usize,
    /// The inputs as tokens, if an attention network can read them.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub tokens: Vec<Tokens>,
}

impl Spec {
    /// An encoder of `G` for up to `seats` seats, as yet with no inputs and no symmetries.
    pub fn new<G: Game>(name: &str, version: u32, policy: &[usize], seats: usize) -> Self {
        Self {
            game: G::NAME.to_owned(),
            name: name.to_owned(),
            version,
            inputs: Vec::new(),
            policy: policy.to_vec(),
            seats,
            bounded: G::SCORING == Scoring::WinLoss,
            pooled: false,
            symmetries: 1,
            tokens: Vec::new(),
        }
    }

    /// Adds an input after the others of its visibility.
    pub fn input(mut self, name: &str, shape: &[usize], visibility: Visibility) -> Self {
        self.inputs.push(Input { name: name.to_owned(), shape: shape.to_vec(), visibility });
        self.inputs.sort_by_key(|input| input.visibility);
        self
    }

    /// Adds a kind of token.
    pub fn tokens(mut self, count: usize, inputs: &[&str], readout: Readout) -> Self {
        self.tokens.push(Tokens { count, inputs: inputs.iter().map(|&name| name.to_owned()).collect(), readout });
        self
    }

    /// Sets the number of views of a state.
    pub fn symmetries(self, symmetries: usize) -> Self {
        Self { symmetries, ..self }
    }

    /// Has the value read from a sum over the board's cells.
    pub fn pooled(self) -> Self {
        Self { pooled: true, ..self }
    }

    /// Whether the policy has a logit for each pair of this board's cells.
    pub fn pairs_cells(&self, board: [usize; 2]) -> bool {
        self.policy == [board, board].as_flattened()
    }

    /// The features in a row.
    pub fn width(&self) -> usize {
        self.inputs.iter().map(Input::size).sum()
    }

    /// The features at the start of a row that the policy may read.
    pub fn public_width(&self) -> usize {
        self.inputs.iter().filter(|input| input.visibility == Visibility::Public).map(Input::size).sum()
    }

    /// The number of logits.
    pub fn policy_size(&self) -> usize {
        self.policy.iter().product()
    }
}

impl Input {
    /// The number of features.
    pub fn size(&self) -> usize {
        self.shape.iter().product()
    }
}
