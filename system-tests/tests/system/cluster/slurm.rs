//! `tabula slurm` against a real Slurm of one machine.

use std::fs;
use std::process::Command;
use std::time::Duration;

use replay::RunStore;
use serde_json::{Value, json};
use system_tests::{Sandbox, TINY, assert_contains, assert_lacks, peers, send_signal, text, until};

use super::elsewhere::{AN_HOUR, RemoteProcess, TRAINER};
use super::runs::{SMALL, assert_learnt, assert_sound, await_gain, await_workers};

/// The test's own Slurm. Dropping it cancels the jobs that the test submitted.
struct Cluster {
    configuration: String,
    jobs: Vec<String>,
}

impl Cluster {
    /// The cluster, and a sandbox whose commands reach it. They look for programs in the sandbox's `bin` first.
    fn open() -> Option<(Self, Sandbox)> {
        let configuration = peers::service("TABULA_TEST_SLURM")?;
        let path = format!("bin:{}", std::env::var("PATH").unwrap());
        let sandbox = Sandbox::new().with(&[("SLURM_CONF", &configuration), ("PATH", &path)]);
        Some((Self { configuration, jobs: Vec::new() }, sandbox))
    }

    /// Runs one of Slurm's own commands, and gives what it prints.
    fn call(&self, words: &str) -> String {
        let mut words = words.split_whitespace();
        let mut command = Command::new(words.next().unwrap());
        command.args(words).env("SLURM_CONF", &self.configuration);
        String::from_utf8(command.output().unwrap().stdout).unwrap()
    }

    /// Runs `tabula slurm` on the run `r`, and notes the jobs that it names.
    fn tabula_slurm(&mut self, sandbox: &Sandbox, flags: &str) -> Value {
        let done = sandbox.ok(&format!("slurm {flags} --run r --json")).first_json();
        for job in done["worker_jobs"].as_array().unwrap() {
            self.track(text(job));
        }
        if let Some(job) = done["trainer_job"].as_str() {
            self.track(job);
        }
        done
    }

    fn track(&mut self, job: &str) {
        if !self.jobs.iter().any(|known| known == job) {
            self.jobs.push(job.to_owned());
        }
    }

    fn show(&self, job: &str) -> String {
        self.call(&format!("scontrol show job {job}"))
    }

    /// How many of the test's jobs are in one of these states.
    fn count_jobs(&self, states: &str) -> usize {
        let jobs = self.jobs.join(",");
        self.call(&format!("squeue --all --noheader --array --states={states} --jobs={jobs}")).lines().count()
    }

    fn await_restart(&self, job: &str, restarts: u32) {
        until("a job to start again", || {
            let shown = self.show(job);
            assert!(!shown.contains("Priority=0"), "it is held: {shown}");
            shown.contains(&format!("Restarts={restarts}")) && shown.contains("JobState=RUNNING")
        });
    }

    fn has_failed(&self, job: &str) -> bool {
        self.show(job).contains("JobState=FAILED")
    }
}

impl Drop for Cluster {
    fn drop(&mut self) {
        self.call(&format!("scancel {}", self.jobs.join(" ")));
    }
}

/// All that the jobs of a role have said.
fn logs(sandbox: &Sandbox, folder: &str, role: &str) -> String {
    let mut said = String::new();
    for entry in fs::read_dir(sandbox.path(folder)).unwrap() {
        let path = entry.unwrap().path();
        if path.to_string_lossy().contains(role) {
            said += &fs::read_to_string(path).unwrap();
        }
    }
    said
}

#[test]
fn connect_four_learns_under_slurm_as_workers_are_added_killed_and_pre_empted() {
    let Some((mut cluster, sandbox)) = Cluster::open() else { return };
    let flags = format!("{SMALL} --set store.keep_shards=true --workers 1 --partition main --time 30 --logs log%s");
    let first = cluster.tabula_slurm(&sandbox, &flags);
    let trainer = text(&first["trainer_job"]);
    let worker = text(&first["worker_job"]);
    await_gain(&sandbox, "r", "steps", 1);

    // Added workers get the resources of the others, and the last is the first to be removed.
    let grown = cluster.tabula_slurm(&sandbox, "--add 2");
    let added = text(&grown["worker_job"]);
    assert_contains(&cluster.show(&format!("{added}_0")), "TimeLimit=00:30:00");
    await_workers(&sandbox, "r", 3);
    let shrunk = cluster.tabula_slurm(&sandbox, "--workers 2");
    assert_eq!(shrunk["cancelled"], json!([format!("{added}_1")]));
    await_workers(&sandbox, "r", 2);

    // A killed worker starts again, and so does a trainer that is warned of its time limit.
    let status = sandbox.status("r");
    send_signal("KILL", &status["workers"][0]["process"]["pid"]);
    cluster.await_restart(&format!("{worker}_0"), 1);
    cluster.call(&format!("scancel --batch --signal=USR1 {trainer}"));
    cluster.await_restart(trainer, 1);
    await_gain(&sandbox, "r", "steps", 100);

    // An urgent job takes the whole machine for a moment.
    let urgent = cluster.call("sbatch --parsable --partition=urgent --exclusive --output=/dev/null --wrap=true");
    cluster.track(urgent.trim());
    cluster.await_restart(trainer, 2);
    cluster.await_restart(&format!("{added}_0"), 1);
    await_gain(&sandbox, "r", "steps", 3000);

    // `stop` ends the jobs that run, and cancels those that wait.
    cluster.tabula_slurm(&sandbox, "--add 2 --sbatch=--hold");
    sandbox.ok("stop r");
    until("an empty queue", || cluster.count_jobs("PENDING,RUNNING,COMPLETING") == 0);
    assert_contains(&cluster.show(trainer), "JobState=COMPLETED");
    assert_eq!(logs(&sandbox, "log%s", "trainer").matches("interrupted budget").count(), 2);

    // A worker that was killed or still starting may have stored a shard after the trainer's last look.
    let last_trainer = sandbox.start("trainer --run r --device cpu");
    last_trainer.await_log("Device");
    sandbox.ok("stop r");
    last_trainer.ends_with(0);
    assert_sound(&sandbox, "r");
    assert_learnt(&sandbox, "r");
}

#[test]
fn queued_jobs_are_found_and_cancelled_whatever_the_environment_says() {
    let Some((mut cluster, sandbox)) = Cluster::open() else { return };
    let sandbox = sandbox.with(&[
        ("SBATCH_JOB_NAME", "another"),
        ("SBATCH_PARTITION", "main"),
        ("SBATCH_EXPORT", "NONE"),
        ("SBATCH_ARRAY_INX", "0-1"),
        ("SQUEUE_PARTITION", "main"),
        ("SCANCEL_PARTITION", "main"),
    ]);
    let flags = "connect-four --minutes 5 --workers 5 --partition unlisted --sbatch=--hold";
    let first = cluster.tabula_slurm(&sandbox, flags);
    assert_eq!(first["worker_jobs"].as_array().unwrap().len(), 3, "this cluster's arrays hold two");
    let shown = cluster.call(&format!("scontrol --all show job {}", text(&first["trainer_job"])));
    assert_contains(&shown, "Partition=unlisted");
    assert_contains(&shown, "JobName=tabula-");

    // The same command submits nothing more, and one that differs is refused.
    let again = cluster.tabula_slurm(&sandbox, flags);
    assert_eq!(again["trainer_job"], first["trainer_job"]);
    assert!(again["worker_job"].is_null(), "{again}");
    sandbox.refused(&format!("slurm --run r {}", flags.replace("minutes 5", "minutes 6")), 2, "with other flags");
    sandbox.refused("slurm --run r --workers 5 --cpus 2", 2, "resources apply to new jobs");
    sandbox.refused("slurm --run r --workers 6 --trainer-cpus 2", 2, "a trainer with other resources");
    assert_eq!(cluster.count_jobs("PENDING"), 6);

    assert_contains(&sandbox.ok("stop r").out, "Cancelled 6 jobs");
    assert_eq!(cluster.count_jobs("PENDING"), 0);
}

#[test]
fn cluster_without_arrays_gets_a_job_for_each_worker() {
    let Some((mut cluster, sandbox)) = Cluster::open() else { return };
    // A shell writes the false `scontrol`. A file that this process had open could still be busy when it is run.
    fs::create_dir(sandbox.path("bin")).unwrap();
    let script = "printf '#!/bin/sh\\necho MaxArraySize = 0' >bin/scontrol; chmod +x bin/scontrol";
    let written = Command::new("sh").args(["-c", script]).current_dir(sandbox.root()).status().unwrap();
    assert!(written.success());

    let done = cluster.tabula_slurm(&sandbox, "--workers 2 --sbatch=--hold");
    assert_eq!(done["worker_jobs"].as_array().unwrap().len(), 2);
    assert_eq!(cluster.count_jobs("PENDING"), 3);
    assert_lacks(&cluster.show(text(&done["worker_job"])), "ArrayJobId");
}

#[test]
fn new_trainer_is_cancelled_if_its_workers_are_refused() {
    let Some((mut cluster, sandbox)) = Cluster::open() else { return };
    let ran = sandbox.run("slurm --run r --workers 2 --partition none --trainer-partition main --sbatch=--hold");
    ran.assert_status(1);
    assert_contains(&ran.err, "invalid partition");

    let (_, rest) = ran.err.split_once("Cancelled the trainer, job ").unwrap();
    cluster.track(rest.split(',').next().unwrap());
    assert_eq!(cluster.count_jobs("PENDING"), 0);
    assert_eq!(cluster.count_jobs("CANCELLED"), 1);
}

#[test]
fn job_that_is_ending_before_it_is_queued_again_is_not_submitted_twice() {
    let Some((mut cluster, sandbox)) = Cluster::open() else { return };
    let first = cluster.tabula_slurm(&sandbox, "--workers 0 --sbatch=--hold");
    let trainer_name = cluster.call(&format!("squeue --noheader --format=%j --jobs={}", text(&first["trainer_job"])));

    // This job has a worker's name, and is slow to end because it ignores TERM.
    let name = trainer_name.replace("trainer", "worker");
    let began = sandbox.path("began");
    sandbox.write("slow.sh", format!("#!/bin/sh\ntrap '' TERM\ntouch {}\nsleep 12\n", began.display()));
    let script = sandbox.path("slow.sh");
    let slow = cluster.call(&format!("sbatch --parsable --output=/dev/null --job-name={name} {}", script.display()));
    cluster.track(slow.trim());
    until("the job's start", || began.exists());
    cluster.call(&format!("scontrol requeuehold {slow}"));

    let done = cluster.tabula_slurm(&sandbox, "--workers 1");
    assert!(done["worker_job"].is_null(), "{done}");
}

#[test]
fn trainer_whose_clock_is_behind_gets_no_second_and_keeps_its_settings() {
    let Some((mut cluster, sandbox)) = Cluster::open() else { return };
    sandbox.ok(&format!("train connect-four --run r --iterations 1 --games-per-iter 4 {TINY}"));
    let store = RunStore::open(sandbox.path("r")).unwrap();
    let _trainer = RemoteProcess::start(&store, TRAINER, -AN_HOUR);

    let done = cluster.tabula_slurm(&sandbox, "--workers 1 --games-per-iter 4 --sbatch=--hold");
    assert!(done["trainer_job"].is_null(), "{done}");
    sandbox.refused("slurm --run r --workers 1 --games-per-iter 5", 2, "games_per_iteration cannot change from 4 to 5");
}

#[test]
fn worker_ends_for_good_when_its_trainer_has_left_the_queue() {
    let Some((mut cluster, sandbox)) = Cluster::open() else { return };
    sandbox.ok(&format!("train connect-four --run r --iterations 1 --games-per-iter 4 {TINY}"));
    let done = cluster.tabula_slurm(&sandbox, "--workers 1 --sbatch=--hold");
    let trainer = text(&done["trainer_job"]);
    let worker = text(&done["worker_job"]);
    let worker_log = || logs(&sandbox, "slurm-logs", "worker");

    cluster.call(&format!("scontrol release {worker}"));
    until("a worker that plays", || worker_log().contains("Self-play"));
    cluster.call(&format!("scancel {trainer}"));
    until("the worker's end", || cluster.has_failed(&format!("{worker}_0")));
    assert_contains(&worker_log(), "Slurm has no job for one");
}

#[test]
fn trainer_waits_for_queued_workers_and_ends_for_good_when_there_are_none() {
    let Some((mut cluster, sandbox)) = Cluster::open() else { return };
    let flags = format!("{SMALL} --set store.patience_seconds=1 --workers 1 --sbatch=--hold");
    let done = cluster.tabula_slurm(&sandbox, &flags);
    let trainer = text(&done["trainer_job"]);
    let worker = text(&done["worker_job"]);
    let trainer_log = || logs(&sandbox, "slurm-logs", "trainer");

    // While a worker is queued, the trainer waits far beyond its patience.
    cluster.call(&format!("scontrol release {trainer}"));
    until("a trainer that waits", || trainer_log().contains("No worker is at work"));
    std::thread::sleep(Duration::from_secs(8));
    assert!(!cluster.has_failed(trainer));

    cluster.call(&format!("scancel {worker}"));
    until("the trainer's end", || cluster.has_failed(trainer));
    assert_contains(&trainer_log(), "no worker has been at work");
    assert_sound(&sandbox, "r");
}

#[test]
fn experiment_trains_as_an_array_and_is_then_rated() {
    let Some((mut cluster, sandbox)) = Cluster::open() else { return };
    let flags = format!("{} --iterations 1 --seeds 2 --out e", crate::experiment::BRIEF);
    let submitted = sandbox.ok(&format!("experiment {flags} --slurm --json")).first_json();
    for job in ["training_job", "rating_job"] {
        cluster.track(text(&submitted[job]));
    }
    until("the experiment's results", || sandbox.path("e/models.csv").exists());
    assert_eq!(sandbox.read_text("e/models.csv").lines().count(), 5);
    let rating_log = sandbox.read_text(&format!("e/logs/tabula-experiment-{}.log", text(&submitted["rating_job"])));
    assert_lacks(&rating_log, "Training");
}
