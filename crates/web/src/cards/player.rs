//! A model of Blob, which plays the other seats, advises the person and reviews their game.

use anyhow::{Context, Result, ensure};
use blob_table::{Adviser, Choice, TableGame};
use game_rules::{Blob, Game, Notation, Random, seeded};
use games::{ReadyModel, StoredModel};
use serde::Serialize;

use super::dealt_game::DealtGame;
use super::view::RoundView;

#[derive(Serialize)]
struct ChoiceView {
    text: String,
    prior: f32,
    points: f32,
    lead: f32,
    chance: f32,
}

impl ChoiceView {
    fn new(round: &Blob, choice: &Choice) -> Self {
        let Choice { chosen, prior, points, lead, chance, .. } = *choice;
        Self { text: round.move_text(chosen), prior, points, lead, chance }
    }
}

#[derive(Serialize)]
pub(crate) struct Advice {
    /// The best comes first. A forced move has none.
    choices: Vec<ChoiceView>,
    /// The deals in which each was played out.
    deals: u32,
    warning: Option<String>,
}

#[derive(Serialize)]
pub(crate) struct Verdict {
    round: RoundView,
    played: ChoiceView,
    best: ChoiceView,
    cost: f32,
}

pub(crate) struct CardPlayer {
    model: ReadyModel<Blob>,
    random: Random,
}

impl CardPlayer {
    pub fn new(model: &StoredModel, seed: u64) -> Result<Self> {
        Ok(Self { model: model.ready(&games::blob())?, random: seeded(&[seed]) })
    }

    /// The next move of a game that the page has dealt. `player` is `policy`, `search` or the name of a bot.
    pub fn choose(&mut self, dealt: &str, player: &str) -> Result<String> {
        let observation = DealtGame::read(dealt)?.observation()?;
        match player {
            "search" => Ok(self.model.agent()?.best_move(&observation)?),
            "policy" => Ok(self.model.agent()?.simulations(0).best_move(&observation)?),
            bot => {
                let world = Blob::parse_position(&observation)?;
                let chosen = games::blob().find_bot(bot)?.choose(&world, &world.moves(), &mut self.random);
                Ok(world.move_text(chosen))
            }
        }
    }

    pub fn advise(&self, table: &str, deals: u32) -> Result<Advice> {
        let game = TableGame::from_json(table)?;
        let seen = game.current_round().context("no round is under way")?;
        ensure!(seen.round().mover() == seen.viewer(), "it is not your turn");
        let round = seen.world();
        let choices = self.adviser(deals)?.advise(&round)?;
        let choices = choices.iter().map(|choice| ChoiceView::new(&round, choice)).collect();
        Ok(Advice { choices, deals, warning: self.model.rules.warning(&round) })
    }

    /// Judges one of the person's decisions, counted from 0.
    pub fn judge(&self, table: &str, decision: usize, deals: u32) -> Result<Verdict> {
        let game = TableGame::from_json(table)?;
        let turn = game.turns().into_iter().nth(decision).context("the game has no such decision")?;
        let judgement = self.adviser(deals)?.judge(&turn)?;
        Ok(Verdict {
            round: RoundView::new(&turn.position, turn.round_number, game.seating()),
            played: ChoiceView::new(&turn.position, &judgement.played),
            best: ChoiceView::new(&turn.position, &judgement.best),
            cost: judgement.cost(),
        })
    }

    /// Its seed is fixed, so that a position always gets the same advice.
    fn adviser(&self, deals: u32) -> Result<Adviser> {
        let mut search = self.model.search.clone();
        search.worlds = deals;
        Ok(Adviser::new(self.model.encoder.clone(), &self.model.engine, search, 0)?)
    }
}
