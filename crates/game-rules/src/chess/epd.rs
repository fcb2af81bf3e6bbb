use cozy_chess::Move;

use super::Chess;
use crate::{Notation, RulesError};

/// A line of EPD: a position, and operations such as `bm Nf3; id "one";`.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Epd {
    /// The position.
    pub state: Chess,
    /// Each opcode with its operands, without their quotes.
    pub operations: Vec<(String, String)>,
}

impl Epd {
    /// Reads a line. A FEN's counters may stand before the operations, and the last `;` may be missing.
    pub fn parse(line: &str) -> Result<Self, RulesError> {
        let state = Chess::parse_position(line)?;
        let mut quoted = false;
        let mut parts = line.split(|letter| {
            quoted ^= letter == '"';
            letter == ';' && !quoted
        });
        let after_position = parts.next().unwrap_or_default().split_whitespace().skip(4);
        let first: Vec<&str> = after_position.skip_while(|word| !word.starts_with(char::is_alphabetic)).collect();
        let operation = |text: &str| {
            let (opcode, operands) = text.trim().split_once(char::is_whitespace).unwrap_or((text.trim(), ""));
            (!opcode.is_empty()).then(|| (opcode.to_ascii_lowercase(), operands.replace('"', "").trim().to_owned()))
        };
        Ok(Self {
            state,
            operations: operation(&first.join(" ")).into_iter().chain(parts.filter_map(operation)).collect(),
        })
    }

    /// The operands of an opcode, if the line has it.
    pub fn operands(&self, opcode: &str) -> Option<&str> {
        self.operations.iter().find(|(known, _)| known == opcode).map(|(_, operands)| operands.as_str())
    }

    /// The moves that an opcode such as `bm` lists, which are none if the line lacks it.
    pub fn moves(&self, opcode: &str) -> Result<Vec<Move>, RulesError> {
        let words = self.operands(opcode).unwrap_or_default().split([' ', '\t', ',']);
        words.filter(|word| !word.is_empty() && *word != opcode).map(|word| self.state.parse_move(word)).collect()
    }
}
