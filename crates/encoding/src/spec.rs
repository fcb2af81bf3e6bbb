//! The description of an encoder's inputs and outputs, from which a network is built.

use game_rules::{Game, Scoring};
use serde::{Deserialize, Serialize};

use crate::sparse::{list_bytes, read_active_features};

/// The feature that a network reads as 1. So features range from -8 to nearly 8, in sixteenths.
pub const ONE: i8 = 16;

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
    /// If the input is sparse, the most of its features that can be active at once.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub sparse: Option<usize>,
}

/// What an attention network reads off each token of a kind.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Readout {
    /// This many logits. The policy is the logits of all tokens in order.
    Logits(usize),
    /// A seat's value. Only one kind of token has this, and it has a token for each seat.
    Value,
}

/// A kind of token, such as the seats or the cards of a hand. If a kind has several tokens, one whose first
/// feature is 0 counts as absent.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Tokens {
    /// The most tokens of this kind.
    pub count: usize,
    /// The names of the inputs that describe them. Each input is split equally among the tokens. The first is public.
    pub inputs: Vec<String>,
    /// What the network reads off each of them.
    pub readout: Readout,
}

/// Something about the end of a game that a network learns to predict beside the value, such as who will own each cell.
/// Search does not read it. It only gives the network more to learn from in each game.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct ExtraTarget {
    /// What it is.
    pub name: String,
    /// Its sizes. If they start with a board's rows and columns, it is predicted cell by cell.
    pub shape: Vec<usize>,
}

impl ExtraTarget {
    /// The number of its numbers.
    pub fn size(&self) -> usize {
        self.shape.iter().product()
    }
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
    /// The shape of the policy. If it starts with a board's rows and columns, it is predicted cell by cell. If it is
    /// those rows and columns twice, it has a logit for each pair of cells, which is the dot product of their vectors.
    pub policy: Vec<usize>,
    /// The number of logits that follow those of `policy`, for moves that belong to no cell, such as a pass.
    #[serde(default, skip_serializing_if = "is_zero")]
    pub extra_logits: usize,
    /// The number of places in the policy that each move has. Its logit is the sum of theirs.
    #[serde(default = "one", skip_serializing_if = "is_one")]
    pub indices_per_move: usize,
    /// The number of values to predict. There is one for each seat, starting with the mover.
    pub seats: usize,
    /// Whether values lie between -1 and 1.
    pub bounded: bool,
    /// Whether one more value follows those of the seats, from -1 if a draw is impossible to 1 if it is certain. With
    /// the mover's value, it gives the chances of a win, a draw and a loss.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub draws: bool,
    /// Whether a board's value is read from a sum over its cells, so that what is learnt about one cell holds for all.
    #[serde(default)]
    pub pooled: bool,
    /// The number of views of a state.
    pub symmetries: usize,
    /// The inputs as tokens, if an attention network can read them.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub tokens: Vec<Tokens>,
    /// What else the network learns to predict.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub extra_targets: Vec<ExtraTarget>,
}

fn is_zero(number: &usize) -> bool {
    *number == 0
}

fn one() -> usize {
    1
}

fn is_one(number: &usize) -> bool {
    *number == 1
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
            extra_logits: 0,
            indices_per_move: 1,
            seats,
            bounded: G::SCORING == Scoring::WinLoss,
            draws: false,
            pooled: false,
            symmetries: 1,
            tokens: Vec::new(),
            extra_targets: Vec::new(),
        }
    }

    /// Adds an input after the others of its visibility.
    pub fn input(self, name: &str, shape: &[usize], visibility: Visibility) -> Self {
        self.with_input(Input { name: name.to_owned(), shape: shape.to_vec(), visibility, sparse: None })
    }

    /// Adds an input for a sparse network, which has `features` features of which at most `most_active` are active in
    /// a position. Such an encoder has one public input and at most one hidden input, and both are sparse.
    pub fn sparse_input(self, name: &str, features: usize, most_active: usize, visibility: Visibility) -> Self {
        self.with_input(Input { name: name.to_owned(), shape: vec![features], visibility, sparse: Some(most_active) })
    }

    fn with_input(mut self, input: Input) -> Self {
        self.inputs.push(input);
        self.inputs.sort_by_key(|input| input.visibility);
        self
    }

    /// Adds a kind of token.
    pub fn tokens(mut self, count: usize, inputs: &[&str], readout: Readout) -> Self {
        let inputs = inputs.iter().map(|&name| name.to_owned()).collect();
        self.tokens.push(Tokens { count, inputs, readout });
        self
    }

    /// Sets the number of views of a state.
    pub fn symmetries(self, symmetries: usize) -> Self {
        Self { symmetries, ..self }
    }

    /// Gives each move this many places in the policy, so that moves which are alike can share some.
    pub fn indices_per_move(self, indices_per_move: usize) -> Self {
        Self { indices_per_move, ..self }
    }

    /// Adds logits after those of the policy's shape.
    pub fn extra_logits(self, extra_logits: usize) -> Self {
        Self { extra_logits, ..self }
    }

    /// Adds a target that [`encode_targets`](crate::Encoder::encode_targets) writes. Each target has the same weight in
    /// the loss as the value. An attention network cannot have any.
    pub fn extra_target(mut self, name: &str, shape: &[usize]) -> Self {
        self.extra_targets.push(ExtraTarget { name: name.to_owned(), shape: shape.to_vec() });
        self
    }

    /// Makes the network also predict whether the game will be drawn.
    pub fn with_draws(self) -> Self {
        Self { draws: true, ..self }
    }

    /// Makes the network read the value from a sum over the board's cells.
    pub fn pooled(self) -> Self {
        Self { pooled: true, ..self }
    }

    /// Whether the policy has a logit for each pair of this board's cells.
    pub fn pairs_cells(&self, board: [usize; 2]) -> bool {
        self.policy == [board, board].as_flattened() && self.extra_logits == 0
    }

    /// The number of bytes in a row. Unless the inputs are sparse, each is a feature.
    pub fn width(&self) -> usize {
        self.inputs.iter().map(Input::bytes).sum()
    }

    /// The number of bytes at the start of a row that the policy may read.
    pub fn public_width(&self) -> usize {
        self.inputs_read(Visibility::Public).map(Input::bytes).sum()
    }

    /// The public inputs, or with [`Visibility::Hidden`] all of them.
    pub fn inputs_read(&self, reads: Visibility) -> impl Iterator<Item = &Input> {
        self.inputs.iter().filter(move |input| input.visibility <= reads)
    }

    /// The number of features in [those inputs](Self::inputs_read).
    pub fn features_read(&self, reads: Visibility) -> usize {
        self.inputs_read(reads).map(Input::size).sum()
    }

    /// Whether any input is sparse.
    pub fn is_sparse(&self) -> bool {
        self.inputs.iter().any(|input| input.sparse.is_some())
    }

    /// A row as a number for each feature. That of a sparse input's feature is how often it is listed.
    pub fn dense_row(&self, mut row: &[i8]) -> Vec<f32> {
        let mut numbers = Vec::new();
        for input in &self.inputs {
            let (bytes, rest) = row.split_at(input.bytes());
            row = rest;
            if input.sparse.is_none() {
                numbers.extend(bytes.iter().map(|&byte| f32::from(byte) / f32::from(ONE)));
                continue;
            }

            let start = numbers.len();
            numbers.resize(start + input.size(), 0.0);
            for feature in read_active_features(bytes) {
                numbers[start + usize::from(feature)] += 1.0;
            }
        }
        numbers
    }

    /// The number of values that a position gets: one for each seat, and one more if it has [`draws`](Self::draws).
    pub fn value_outputs(&self) -> usize {
        self.seats + usize::from(self.draws)
    }

    /// The number of numbers in all its extra targets.
    pub fn extra_outputs(&self) -> usize {
        self.extra_targets.iter().map(ExtraTarget::size).sum()
    }

    /// The number of outputs that training has targets for besides the policy: the values, and then the extra targets.
    pub fn trained_outputs(&self) -> usize {
        self.value_outputs() + self.extra_outputs()
    }

    /// The number of logits.
    pub fn policy_size(&self) -> usize {
        self.policy.iter().product::<usize>() + self.extra_logits
    }
}

impl Input {
    /// The number of features.
    pub fn size(&self) -> usize {
        self.shape.iter().product()
    }

    /// The number of bytes that it takes in a row.
    pub fn bytes(&self) -> usize {
        self.sparse.map_or(self.size(), list_bytes)
    }
}
