//! Which back end a command gets, and what a build without libtorch or S3 says of those that need them.

use std::fs;

use system_tests::{Sandbox, TINY, assert_contains, fixture_run};

/// Command lines that need libtorch, each with the device that it needs it on.
fn commands_that_need_libtorch() -> [(String, &'static str); 7] {
    let run = fixture_run("connect-four");
    [
        ("train chess-snn".to_owned(), "cpu"),
        ("trainer connect-four --set network=resnet:1x4".to_owned(), "cpu"),
        ("train blob --set training.precision=bf16".to_owned(), "cpu"),
        ("train blob --set evaluation.precision=fp16".to_owned(), "cpu"),
        (format!("match connect-four {run} random --set evaluation.precision=bf16"), "cpu"),
        ("slurm connect-four --workers 2 --gpus 1 --print".to_owned(), "cuda:0"),
        ("slurm connect-four --workers 2 --gpus 1 --trainer-gpus 0 --print".to_owned(), "cuda:0"),
    ]
}

#[track_caller]
fn assert_nothing_was_written(sandbox: &Sandbox) {
    assert_eq!(fs::read_dir(sandbox.root()).unwrap().count(), 0);
}

#[test]
fn backend_for_says_what_a_command_needs_and_writes_nothing() {
    let sandbox = Sandbox::new().with(&[("CUDA_VISIBLE_DEVICES", "")]);
    for (words, device) in commands_that_need_libtorch() {
        let answer = sandbox.ok(&format!("backend-for {words}")).out;
        assert!(answer.starts_with(&format!("torch\n{device}\n")), "{words}: {answer}");
        assert_eq!(answer.lines().count(), 3, "{words}: {answer}");
    }

    // A ResNet plays without libtorch, and is trained only with it.
    let resnet_run = fixture_run("chess");
    assert!(sandbox.ok(&format!("backend-for train --run {resnet_run}")).out.starts_with("torch\n"));
    for words in [
        "train",
        "train blob --minutes 600",
        "train connect-four --minutes 5",
        "slurm connect-four --workers 2 --print",
        "worker --run absent",
        &format!("worker --run {resnet_run}"),
        &format!("match chess {resnet_run} random"),
        "play blob",
        "doctor",
    ] {
        assert_eq!(sandbox.ok(&format!("backend-for {words}")).out, "native\n", "{words}");
    }
    sandbox.refused("backend-for train ches", 2, "did you mean `chess`");
    assert_nothing_was_written(&sandbox);
}

#[test]
fn minimal_build_refuses_what_needs_libtorch_before_it_writes() {
    let Some(sandbox) = Sandbox::minimal() else { return };
    for (words, _) in commands_that_need_libtorch() {
        sandbox.refused(&words, 2, "cargo xtask build");
    }
    sandbox.refused("train --device cuda", 2, "libtorch");
    assert_nothing_was_written(&sandbox);
}

#[test]
fn minimal_build_names_the_build_that_has_s3() {
    let Some(sandbox) = Sandbox::minimal() else { return };
    let sandbox = sandbox.with(&[
        ("AWS_ENDPOINT_URL", "http://127.0.0.1:9"),
        ("AWS_ACCESS_KEY_ID", "made-up-key-id"),
        ("AWS_SECRET_ACCESS_KEY", "made-up-secret-key"),
    ]);
    sandbox.refused("train --run s3://bucket/run", 2, "cargo xtask build");
}

#[cfg(unix)]
#[test]
fn minimal_build_reports_the_gpu_that_it_cannot_use() {
    use std::os::unix::fs::PermissionsExt;

    let Some(sandbox) = Sandbox::minimal() else { return };
    sandbox.write("nvidia-smi", "#!/bin/sh\necho 'GPU 0: A made-up card'\n");
    fs::set_permissions(sandbox.path("nvidia-smi"), fs::Permissions::from_mode(0o755)).unwrap();
    let folder = sandbox.root().display().to_string();
    let ran = sandbox.with(&[("PATH", &folder)]).ok("match connect-four connect-four,simulations=0 random --games 2");
    assert_contains(&ran.err, "cuda:0 is not used: it needs libtorch");
}

#[test]
fn doctor_works_without_libtorch() {
    let Some(sandbox) = Sandbox::minimal() else { return };
    let report = sandbox.ok("doctor --json").first_json();
    assert_eq!(report["backends"], serde_json::json!(["native"]));
    assert!(report["libtorch"].is_null(), "{report}");
    assert_eq!(report["devices"][0]["usable"], true);
}

#[test]
fn training_names_its_back_ends() {
    assert_contains(&Sandbox::new().train("connect-four").err, "with the native back end");
    if cfg!(feature = "torch") {
        let words =
            format!("train connect-four --iterations 1 --games-per-iter 4 {TINY} --set training.precision=bf16");
        assert_contains(&Sandbox::full().ok(&words).err, "playing with the native back end and learning with libtorch");
    }
}
