//! `tabula review`: writes games back with evaluations, marks and better lines, and sums up each player's mistakes.

mod judge;
mod summary;

use std::io::Read;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use arena::{Pace, SearchSession};
use game_rules::{Game, ReadError, Transcript, text};
use games::Registration;
use indicatif::{ProgressBar, ProgressFinish};
use pipeline::LoadedModel;

use self::judge::Judge;
pub(crate) use self::judge::{Judgement, Mark};
use self::summary::Summary;
use crate::arguments::Review;
use crate::effort::Effort;
use crate::error::UsageError;
use crate::interruption::Interruptible;
use crate::lines::{is_stream, open};
use crate::output::{counted, log, warn};
use crate::output_file::{FileKind, OutputFile};
use crate::play_settings::{Overrides, PlaySettings, TREE_REUSE};
use crate::signals::signalled;

/// Who a review says that it is by.
pub(crate) const REVIEWER: &str = concat!("Tabula ", env!("CARGO_PKG_VERSION"));
/// The tag that says so, in a format that has tags of any name.
const REVIEW_TAG: &str = "ReviewedBy";

/// A game for two whose files can hold a review.
pub(crate) trait Reviewable: Game {
    /// A game as its file has it, with whatever the review is to keep.
    type Record;
    /// The simulations for each position, unless a flag says otherwise.
    const SIMULATIONS: u64;
    /// A text that every review has near its start.
    const SIGNATURE: &'static str = "[ReviewedBy \"";

    fn read(source: Box<dyn Read + Send>) -> impl Iterator<Item = Result<Self::Record, ReadError>>;

    fn game_of(record: &Self::Record) -> &Transcript<Self>;

    /// The game as text, with a judgement at each move.
    fn write(record: Self::Record, judgements: &[Judgement<Self>]) -> String;
}

/// Signs a game that has tags. The tag comes first, so that it is near the start of the file however many there are.
pub(crate) fn sign<G: Game>(game: &mut Transcript<G>) {
    game.tags.retain(|(name, _)| name != REVIEW_TAG);
    game.tags.insert(0, (REVIEW_TAG.to_owned(), REVIEWER.to_owned()));
}

pub(crate) fn review<G: Reviewable>(game: &Registration<G>, model: LoadedModel, arguments: &Review) -> Result<()> {
    if arguments.worlds.is_some() {
        let refusal = format!("--worlds is for a game of Blob; in {}, give --simulations or --movetime", G::NAME);
        return Err(UsageError::of(refusal));
    }
    let format = game.game_format()?;
    let input = arguments.file.display();
    let source = open(&arguments.file)?;
    let out = output_path(arguments, format.extension)?;
    let is_review = |head: &[u8]| text::decode(head).contains(G::SIGNATURE);
    let output = OutputFile::new(&out, FileKind::new("a review that Tabula wrote", is_review))?;
    let mut judge = load_judge(game, model, arguments)?;

    let _interruptible = Interruptible::begin();
    let bar = ProgressBar::new_spinner().with_finish(ProgressFinish::AndClear);
    let mut reviewed = Vec::new();
    let mut summary = Summary::default();
    let mut skipped = 0;
    for (number, read) in (1_u64..).zip(G::read(source)) {
        let record = match read {
            Ok(record) => record,
            Err(error @ ReadError::Skipped { .. }) => {
                bar.suspend(|| warn(format!("skipped game {number}: {input}, {error}")));
                skipped += 1;
                continue;
            }
            Err(error) => return Err(error).with_context(|| format!("cannot read {input}")),
        };
        let played = G::game_of(&record);
        if let Err(error) = judge.session.player().check(&played.start) {
            bar.suspend(|| warn(format!("skipped game {number}: {error}")));
            skipped += 1;
            continue;
        }
        bar.set_message(format!("game {number}"));
        let Some(judgements) = judge.judge(played, signalled)? else { break };
        summary.add(played, format.sides, &judgements);
        reviewed.push(G::write(record, &judgements));
    }
    drop(bar);

    ensure!(!reviewed.is_empty() || !signalled(), "interrupted before a game was reviewed");
    ensure!(!reviewed.is_empty(), "{input} holds no game that can be read");
    output.replace(reviewed.join("\n").as_bytes())?;
    let rest = if skipped > 0 { format!(", and left out {skipped} that could not be read") } else { String::new() };
    log(format!("Wrote {} to {}{rest}.", counted(reviewed.len() as f64, "game"), out.display()));
    summary.print(arguments.settings.json)?;
    ensure!(!signalled(), "interrupted; the review is that of the games so far");
    Ok(())
}

/// The review never takes the place of the games, since it leaves out any that cannot be read.
fn output_path(arguments: &Review, extension: &str) -> Result<PathBuf> {
    let input = &arguments.file;
    let Some(out) = &arguments.out else {
        if is_stream(input) {
            return Err(UsageError::of("the games are not in a file, so name one for the review with --out"));
        }
        return Ok(input.with_extension(format!("reviewed.{extension}")));
    };
    let resolved = |path: &Path| path.canonicalize().ok();
    if !is_stream(input) && resolved(out) == resolved(input) {
        return Err(UsageError::of("--out must be another file than the games"));
    }
    Ok(out.clone())
}

fn load_judge<G: Reviewable>(game: &Registration<G>, model: LoadedModel, arguments: &Review) -> Result<Judge<G>> {
    let effort =
        Effort::of_flags(arguments.simulations, arguments.movetime).unwrap_or(Effort::Simulations(G::SIMULATIONS));
    let mut overrides = Overrides::new(&arguments.settings, None)?;
    // The judge ends each search itself. Any pace gives the settings of a search that can be ended at any time.
    overrides.pace = Some(Pace::PerMove(arguments.movetime.unwrap_or_default()));
    let settings = PlaySettings::of_model(game, &model, overrides)?;
    settings.check_overrides(&[TREE_REUSE], &[&settings.search()])?;

    let threads = settings.config.threads_on(settings.device);
    let session = SearchSession::new(&settings.player_for_positions(model)?, threads, settings.config.seed)?;
    log(format!("Reviewing on {}.", settings.device));
    Ok(Judge { session, effort })
}
