//! Flags that are refused.

use crate::sandbox::{Sandbox, USAGE_ERROR, stderr};

#[test]
fn wrong_flags_are_refused_before_any_work() {
    let sandbox = Sandbox::new();
    for (flags, cause) in [
        ("--threads 1,129", "1 to 128 threads"),
        ("--batch-size 8:1:1", "does not climb"),
        ("--batch-size 0", "evaluation.batch_size"),
        ("--game hex", "blob, connect-four, chess"),
        ("--device cuda:99", "auto, cpu"),
        ("--network resnet:2x32", "use mlp"),
        ("--backend onnx", "native or torch"),
        ("--backend native --precision fp16", "only on a CPU, in fp32"),
        ("--search huge", "light, medium, heavy"),
        ("--leaves 1:1000 --batch-size 1:1000", "more than 10000 cases"),
        ("--baseline absent", "--baseline"),
        ("--epochs 3", "--epochs has no effect"),
        ("--report other.md", "--report has no effect"),
        ("--device cpu --timeout-us 5", "--timeout-us has no effect"),
        ("--simulated-rate 1000", "--simulated-rate has no effect"),
    ] {
        let refused = sandbox.run(&format!("selfplay {flags}"), USAGE_ERROR);
        assert!(stderr(&refused).contains(cause), "{flags}");
    }
    assert!(!sandbox.path("bench-results").exists());
}
