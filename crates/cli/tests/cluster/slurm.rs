//! `tabula slurm` against a real Slurm of one machine.

use std::fs;
use std::process::Command;

use crate::fleet::{SMALL, service, until};
use crate::sandbox::Sandbox;

/// The test's own Slurm. Dropping it cancels the jobs that the test submitted.
struct Cluster {
    configuration: String,
    jobs: Vec<String>,
}

impl Cluster {
    fn call(&self, words: &str) -> String {
        let mut words = words.split_whitespace();
        let output =
            Command::new(words.next().unwrap()).args(words).env("SLURM_CONF", &self.configuration).output().unwrap();
        String::from_utf8(output.stdout).unwrap()
    }

    fn slurm(&mut self, sandbox: &Sandbox, flags: &str) -> serde_json::Value {
        let done = sandbox.ok(&format!("slurm {flags} --run r --json")).json().remove(0);
        self.jobs.extend(["trainer_job", "worker_job"].iter().filter_map(|job| Some(done[job].as_str()?.to_owned())));
        done
    }

    fn in_state(&self, states: &str) -> usize {
        self.call(&format!("squeue --noheader --array --states={states} --jobs={}", self.jobs.join(",")))
            .lines()
            .count()
    }

    fn restarts(&self, job: &str, count: u32) {
        until("a job to start again", || {
            let shown = self.call(&format!("scontrol show job {job}"));
            assert!(!shown.contains("Priority=0"), "it is held: {shown}");
            shown.contains(&format!("Restarts={count}")) && shown.contains("JobState=RUNNING")
        });
    }
}

impl Drop for Cluster {
    fn drop(&mut self) {
        self.call(&format!("scancel {}", self.jobs.join(" ")));
    }
}

#[test]
fn connect_four_learns_under_slurm_as_workers_are_added_killed_and_pre_empted() {
    let Some(configuration) = service("TABULA_TEST_SLURM") else { return };
    let sandbox = Sandbox::new().with(&[("SLURM_CONF", &configuration), ("PATH", &std::env::var("PATH").unwrap())]);
    let mut cluster = Cluster { configuration, jobs: Vec::new() };
    let flags = format!("{SMALL} --set store.keep_shards=true --workers 1 --partition main --time 30 --logs log%s");
    let first = cluster.slurm(&sandbox, &flags);
    let [trainer, worker] = ["trainer_job", "worker_job"].map(|job| first[job].as_str().unwrap().to_owned());
    sandbox.gains("r", "steps", 1);

    let added = cluster.slurm(&sandbox, "--add 2")["worker_job"].as_str().unwrap().to_owned();
    assert!(cluster.call(&format!("scontrol show job {added}_0")).contains("TimeLimit=00:30:00"), "like the others");
    sandbox.has_workers("r", 3);
    assert_eq!(cluster.slurm(&sandbox, "--workers 2")["cancelled"], serde_json::json!([format!("{added}_1")]));
    sandbox.has_workers("r", 2);

    let pid = sandbox.status("r")["workers"][0]["process"]["pid"].clone();
    assert!(Command::new("sh").args(["-c", &format!("kill -KILL {pid}")]).status().unwrap().success());
    cluster.restarts(&format!("{worker}_0"), 1);
    // This is the warning that comes before the time limit.
    cluster.call(&format!("scancel --batch --signal=USR1 {trainer}"));
    cluster.restarts(&trainer, 1);
    sandbox.gains("r", "steps", 100);

    let urgent = cluster.call("sbatch --parsable --partition=urgent --exclusive --output=/dev/null --wrap=true");
    cluster.jobs.push(urgent.trim().to_owned());
    cluster.restarts(&trainer, 2);
    cluster.restarts(&format!("{added}_0"), 1);
    sandbox.gains("r", "steps", 3000);

    cluster.slurm(&sandbox, "--add 2 --sbatch=--hold");
    sandbox.ok("stop r");
    until("an empty queue", || cluster.in_state("PENDING,RUNNING,COMPLETING") == 0);
    assert!(cluster.call(&format!("scontrol show job {trainer}")).contains("JobState=COMPLETED"));
    let log = fs::read_dir(sandbox.path("log%s")).unwrap().map(|entry| entry.unwrap().path());
    let log =
        log.filter(|path| path.to_string_lossy().contains("trainer")).map(|path| fs::read_to_string(path).unwrap());
    assert_eq!(log.collect::<String>().matches("interrupted budget").count(), 2);
    // A worker that was killed or still starting may have stored a shard after the trainer's last look.
    sandbox.ok("trainer --run r --minutes 0.01 --device cpu");
    sandbox.assert_sound("r");
    sandbox.assert_learnt("r");
}

#[test]
fn printed_scripts_carry_the_flags_and_keep_text_as_text() {
    let sandbox = Sandbox::new().with(&[("PATH", "")]);
    let mut command =
        sandbox.command("slurm chess --workers 3 --gpus 2 --partition a100 --time 1-00:00:00 --minutes 90 --print");
    let output = command.args(["--run", "it's $(a) run", "--logs", "my logs", "--sbatch=--mem=16G"]).output().unwrap();
    let scripts = String::from_utf8(output.stdout).unwrap();
    let (trainer, worker) = scripts.rsplit_once("#!/bin/bash").unwrap();
    for (script, parts) in [
        (trainer, ["--gres=gpu:1", "--device=cuda:0", "--minutes=90 -- chess", "--cpus-per-task=8"]),
        (worker, ["--gres=gpu:2", "--gpus=0,1", "--array=0-2", "--threads=14"]),
    ] {
        let both =
            ["--partition=a100", "--time=1-00:00:00", "--requeue", "--mem=16G", "\"my logs/", r"it'\''s $(a) run'"];
        assert!(parts.iter().chain(&both).all(|part| script.contains(part)), "{script}");
    }
    assert_eq!(fs::read_dir(sandbox.path("")).unwrap().count(), 0);
    sandbox.refused("slurm --workers 1 --time 2:59", 2, "3 minutes or more");
    sandbox.refused("slurm --workers 1 --set search.simulation=3", 2, "did you mean");
    sandbox.refused("slurm --workers 1", 1, "cannot run Slurm's `squeue`");
}
