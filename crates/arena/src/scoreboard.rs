use std::collections::{BTreeMap, HashSet};

use game_rules::Scoring;

use crate::{Evidence, GameResult, Outcome, Sprt, Verdict};

/// Takes results as games end, and counts them in the order that they began, so that a match which stops early does
/// not favour short games.
pub(crate) struct Scoreboard {
    scoring: Scoring,
    group_size: usize,
    counted: Vec<GameResult>,
    /// By their numbers, the games that wait for an earlier one.
    waiting: BTreeMap<u64, GameResult>,
    /// The groups so far. One that repeats another move for move is no evidence.
    seen: HashSet<Vec<u64>>,
    evidence: Option<Evidence>,
}

impl Scoreboard {
    pub fn new(scoring: Scoring, group_size: usize, sprt: Option<Sprt>) -> Self {
        let (counted, waiting, seen) = Default::default();
        Self { scoring, group_size, counted, waiting, seen, evidence: sprt.map(|sprt| sprt.start(scoring)) }
    }

    pub fn is_decided(&self) -> bool {
        self.evidence.as_ref().is_some_and(|evidence| evidence.verdict() != Verdict::Undecided)
    }

    pub fn add(&mut self, number: u64, result: GameResult) {
        self.waiting.insert(number, result);
        while let Some(result) = self.waiting.remove(&(self.counted.len() as u64)).filter(|_| !self.is_decided()) {
            self.counted.push(result);
            if let Some(evidence) =
                self.evidence.as_mut().filter(|_| self.counted.len().is_multiple_of(self.group_size))
            {
                let group = &self.counted[self.counted.len() - self.group_size..];
                if self.seen.insert(group.iter().map(|result| result.history).collect()) {
                    evidence.add(group);
                }
            }
        }
    }

    pub fn outcome(self) -> Outcome {
        let mut outcome = Outcome::new(&self.counted, self.scoring);
        outcome.evidence = self.evidence;
        outcome
    }
}
