use game_rules::chess::Epd;
use game_rules::chess::cozy_chess::Move;
use game_rules::text::excerpt;
use game_rules::{Chess, Game, RulesError, Status};

use crate::Solved;

/// Reads a line of an EPD suite. The moves in `c9` or `c7` are worth their points in `c8`, as in the Strategic Test
/// Suite. Without those, each of `bm` is worth 1, or failing that every move. Those in `am` are worth nothing.
pub fn read_solved(line: &str) -> Result<Solved<Chess>, RulesError> {
    let refuse = |reason: &str| Err(RulesError::Position(reason.to_owned()));
    let epd = Epd::parse(line)?;
    if epd.state.status() == Status::Over {
        return refuse("the game is over");
    }
    let (best, avoided) = (epd.moves("bm")?, epd.moves("am")?);
    let mut worth = match points(&epd)? {
        Some(points) => points,
        None if best.is_empty() && avoided.is_empty() => return refuse("it names no move with `bm` or `am`"),
        None => if best.is_empty() { epd.state.moves() } else { best }.into_iter().map(|good| (good, 1)).collect(),
    };
    worth.retain(|(listed, _)| !avoided.contains(listed));
    Ok(Solved::new(epd.state, worth))
}

/// The moves with points, unless `c8` and its neighbours are absent or mere comments.
fn points(epd: &Epd) -> Result<Option<Vec<(Move, u32)>>, RulesError> {
    let (text, listing) = (
        epd.operands("c8").unwrap_or_default(),
        ["c9", "c7"].into_iter().find(|opcode| epd.operands(opcode).is_some()),
    );
    let points = text.split_whitespace().map(str::parse).collect::<Result<Vec<u32>, _>>().ok();
    let Some((points, listing)) = points.filter(|points| !points.is_empty()).zip(listing) else { return Ok(None) };
    let moves = epd.moves(listing)?;
    if moves.len() != points.len() {
        return Err(RulesError::Position(format!(
            "`c8 {}` does not give points to each move of `{listing}`",
            excerpt(text)
        )));
    }
    Ok(Some(moves.into_iter().zip(points).collect()))
}
