//! `tabula experiment`: trains each variant of a configuration with several seeds, and rates all the models together.

mod jobs;
mod page;
mod plan;
mod pool;
mod request;
mod runs;
mod summary;
mod tables;
mod variants;

use anyhow::{Result, ensure};
use game_rules::Notation;
use games::Registration;
use pipeline::TorchNeed;

pub(crate) use self::request::Request;
use self::summary::Summary;
use crate::output::{log, print};
use crate::output_file::OutputFile;

pub(crate) fn experiment<G: Notation>(game: &Registration<G>, request: Request) -> Result<()> {
    let arguments = request.arguments;
    let plan = request.into_plan(game)?;
    TorchNeed::check(plan.torch_need(game)?)?;
    if let Some(number) = arguments.task {
        return runs::train_as_job(game, &plan, number);
    }
    runs::warn_of_idle_settings(game, &plan)?;
    if arguments.jobs.slurm {
        return jobs::submit(&plan, arguments);
    }

    plan.store()?;
    let page_file = OutputFile::new(&plan.folder.join("report.html"), page::kind())?;
    let curves_file = OutputFile::new(&plan.folder.join("curves.csv"), tables::curves_kind())?;
    let models_file = OutputFile::new(&plan.folder.join("models.csv"), tables::models_kind())?;

    let finished = runs::train_all(game, &plan)?;
    let pool = pool::rate(game, &plan, &finished)?;
    let summary = Summary::new(&plan, &pool, G::SCORING);
    page_file.replace(page::page(&plan, &pool, &summary).as_bytes())?;
    curves_file.replace(&tables::curves_csv(&summary)?)?;
    models_file.replace(&tables::models_csv(&plan, &pool)?)?;

    let lines = if arguments.train.settings.json { tables::json_lines(&summary) } else { tables::text_lines(&summary) };
    print(lines.join("\n"))?;
    log(format!("The curves are in {}.", plan.folder.join("report.html").display()));
    let failures = plan.tasks().len() - finished.len();
    ensure!(failures == 0, "{failures} of the runs failed, and are left out of these results");
    Ok(())
}
