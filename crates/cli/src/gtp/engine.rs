//! What each command does.

use std::time::{Duration, Instant};

use anyhow::Result;
use arena::{MoveTime, Pace, SearchSession};
use game_rules::text::lead_text;
use game_rules::{Seat, Status, Transcript, seeded};
use games::{Registration, View};
use network::ModelFile;
use pipeline::LoadedModel;

use super::clocks::Clocks;
use super::command::{Answer, argument, colour};
use super::served::{Model, Served};
use super::table::{Table, Turn};
use crate::arguments::Gtp;
use crate::effort::Effort;
use crate::error::UsageError;
use crate::output::log;
use crate::play_settings::{Overrides, PlaySettings, RULES, TREE_REUSE};
use crate::score::Score;

/// The time for a move if there is no clock.
const DEFAULT_MOVE_TIME: Duration = Duration::from_secs(1);
/// The commands that every game has.
const COMMANDS: [&str; 17] = [
    "protocol_version",
    "name",
    "version",
    "known_command",
    "list_commands",
    "quit",
    "boardsize",
    "clear_board",
    "komi",
    "play",
    "genmove",
    "reg_genmove",
    "undo",
    "time_settings",
    "time_left",
    "final_score",
    "showboard",
];

pub(super) struct Engine<'a, G: Served> {
    arguments: &'a Gtp,
    view: &'a dyn View<G>,
    model: Model<G>,
    session: SearchSession<G>,
    table: Table<G>,
    clocks: Option<Clocks>,
}

impl<'a, G: Served> Engine<'a, G> {
    pub fn load(game: &'a Registration<G>, loaded: LoadedModel, arguments: &'a Gtp) -> Result<Self> {
        let mut overrides = Overrides::new(&arguments.settings, None)?;
        // The engine ends each search itself. Any pace gives the settings of a search that can be ended at any time.
        overrides.pace = Some(Pace::PerMove(DEFAULT_MOVE_TIME));
        let settings = PlaySettings::of_model(game, &loaded, overrides)?;
        settings.check_overrides(&[RULES, TREE_REUSE], &[&settings.search()])?;

        let model = Model { file: ModelFile::from_bytes(&loaded.model.bytes)?, encoder: loaded.encoder(game)? };
        let usual = G::series(&settings.config.rules, &mut seeded(&[])).remove(0).start;
        // The first board is the one that the model is for.
        let mut boards =
            std::iter::once(usual.clone()).chain((1..=u8::MAX).filter_map(|size| usual.cleared(size.into())));
        let start = boards.find(|start| model.encoder.check(start).is_ok());
        let start = start.ok_or_else(|| UsageError::of("the model fits no board"))?;

        let threads = settings.config.threads.max(1);
        let session = SearchSession::new(&settings.player_for_positions(loaded)?, threads, settings.seed_or_clock())?;
        log(format!("Serving GTP on {}.", settings.device));
        Ok(Self {
            arguments,
            view: game.game_view(),
            model,
            session,
            table: Table::new(Transcript::new(start)),
            clocks: None,
        })
    }

    pub fn answer(&mut self, name: &str, words: &[&str]) -> Answer {
        let known = || COMMANDS.iter().chain(G::OWN_COMMANDS).copied();
        match name {
            "protocol_version" => Ok("2".to_owned()),
            "name" => Ok("Tabula".to_owned()),
            "version" => Ok(env!("CARGO_PKG_VERSION").to_owned()),
            "known_command" => Ok(known().any(|known| words.first() == Some(&known)).to_string()),
            "list_commands" => Ok(known().collect::<Vec<_>>().join("\n")),
            "genmove" => self.generate_move(colour(words)?, true),
            "reg_genmove" => self.generate_move(colour(words)?, false),
            "final_score" => Ok(lead_text(self.table.state().final_lead(&self.model))),
            "showboard" => Ok(self.board_text()),
            _ if G::OWN_COMMANDS.contains(&name) => G::answer_own(name, words, &mut self.table, &self.model),
            _ => self.obey(name, words).map(|()| String::new()),
        }
    }

    /// The commands that give nothing back.
    fn obey(&mut self, name: &str, words: &[&str]) -> Result<(), String> {
        match name {
            "quit" => {}
            "boardsize" => self.clear_board(argument(words, 0)?)?,
            "clear_board" => self.clear_board(self.table.state().board_size())?,
            "komi" => {
                let komi = argument(words, 0)?;
                self.table.change(|state| state.given_komi(komi)).ok_or("unacceptable komi")?;
            }
            "play" => self.play(colour(words)?, &argument::<String>(words, 1)?)?,
            "undo" if self.table.undo() => {}
            "undo" => return Err("cannot undo".to_owned()),
            "time_settings" => self.clocks = Clocks::of_settings(words)?,
            "time_left" => self.clocks = Some(Clocks::with_time_left(self.clocks, colour(words)?, words)?),
            _ => return Err("unknown command".to_owned()),
        }
        Ok(())
    }

    fn clear_board(&mut self, size: usize) -> Result<(), String> {
        let start = self.table.state().cleared(size).ok_or("unacceptable size")?;
        if let Err(cause) = self.model.encoder.check(&start) {
            // The protocol fixes the words of the refusal.
            log(cause);
            return Err("unacceptable size".to_owned());
        }
        self.table = Table::new(Transcript::new(start));
        self.clocks = self.clocks.map(Clocks::reset);
        Ok(())
    }

    /// The turn of this seat: the table's own, or else the start of a new stretch, if there can be one.
    fn turn_of(&self, seat: Seat) -> Option<Turn<G>> {
        let state = self.table.state();
        if state.status() == Status::Turn(seat) {
            return Some(Turn { state: state.clone(), starts_stretch: false });
        }
        Some(Turn { state: state.handed_to(seat)?, starts_stretch: true })
    }

    fn play(&mut self, seat: Seat, vertex: &str) -> Result<(), String> {
        let turn = self.turn_of(seat).ok_or("illegal move")?;
        let chosen = turn.state.parse_move(vertex).map_err(|_| "illegal move")?;
        self.table.play(turn, chosen);
        Ok(())
    }

    /// Chooses a move for a seat, and plays it if it `commits` to it.
    fn generate_move(&mut self, seat: Seat, commits: bool) -> Answer {
        let began = Instant::now();
        let Some(turn) = self.turn_of(seat) else {
            let state = self.table.state();
            return if state.status() == Status::Over {
                Ok(state.move_text(G::PASS))
            } else {
                Err("out of turn".to_owned())
            };
        };
        let Some(chosen) = self.choose(&turn, seat).map_err(|error| error.to_string())? else {
            return Ok("resign".to_owned());
        };

        let text = turn.state.move_text(chosen);
        if commits {
            self.table.play(turn, chosen);
            if let Some(clocks) = &mut self.clocks {
                clocks.spend(seat, began.elapsed());
            }
        }
        Ok(text)
    }

    /// A move, or `None` to resign.
    fn choose(&mut self, turn: &Turn<G>, seat: Seat) -> Result<Option<G::Move>> {
        let state = &turn.state;
        if let [forced] = state.moves()[..] {
            return Ok(Some(forced));
        }
        if state.has_nothing_to_play(&self.model) {
            return Ok(Some(G::PASS));
        }

        let stretch = self.table.stretch_up_to(turn);
        let decision = self.effort(seat).search(&mut self.session, &stretch, || false)?;
        let best = decision.moves.iter().find(|root_move| root_move.chosen == decision.chosen);
        let is_lost = best.is_some_and(|best| Score::of_move(state, best).value < G::RESIGNS_BELOW);
        let resigns = is_lost && state.may_resign() && !self.arguments.no_resign;
        Ok((!resigns).then_some(decision.chosen))
    }

    fn effort(&self, seat: Seat) -> Effort {
        let Gtp { simulations, movetime, .. } = *self.arguments;
        match (simulations, self.clocks) {
            (Some(simulations), _) => Effort::Simulations(simulations.into()),
            (None, Some(clocks)) => Effort::Time(clocks.move_time(seat).at_most(movetime.unwrap_or(Duration::MAX))),
            (None, None) => Effort::Time(MoveTime::fixed(movetime.unwrap_or(DEFAULT_MOVE_TIME))),
        }
    }

    fn board_text(&self) -> String {
        let names = ["Black", "White"].map(str::to_owned);
        let picture = self.view.draw(self.table.state(), Seat::new(0), &names);
        format!("\n{}", console::strip_ansi_codes(&picture))
    }
}
