//! The pipeline's events in words, where a trainer and a worker put them alike.

use pipeline::{DeviceReport, Event, LargerNetwork};
use serde_json::{Value, json};

use crate::output::{counted, grouped, log, warn};
use crate::shell::invocation;

/// Logs an event that is a single remark, and ignores any other.
pub(crate) fn log_remark(event: &Event) {
    match event {
        Event::Notice(notice) => log(notice),
        Event::Warning(warning) => warn(warning),
        Event::LargerNetwork(networks) => log(larger_network_text(networks)),
        Event::SelfPlayStarted { device, threads, games_in_flight } => {
            let threads = counted(*threads as f64, "thread");
            let games = counted(*games_in_flight as f64, "game");
            log(format!("Self-play on {device}: {threads}, {games} in flight."));
        }
        _ => {}
    }
}

fn larger_network_text(networks: &LargerNetwork) -> String {
    let LargerNetwork { network, larger, preset, minutes, device, .. } = networks;
    let weights = grouped(networks.weights as f64);
    let larger_weights = grouped(networks.larger_weights as f64);
    format!(
        "The run keeps its network, {network} of {weights} weights. A new run of this length on {device} would get \
         {larger} of {larger_weights}: `{} train {preset} --minutes {minutes} --from RUN --run NEW`.",
        invocation(),
    )
}

pub(super) fn device_text(DeviceReport { report, failure, .. }: &DeviceReport) -> String {
    let state = match failure {
        Some(failure) => format!("failed: {failure}"),
        None => format!(
            "{} games/min, {} evaluations/s, model {}",
            grouped(report.games_per_minute),
            grouped(report.evaluations_per_second),
            report.model_version
        ),
    };
    format!("worker {} on {}: {} games, {state}", report.worker.0, report.device, grouped(report.games as f64))
}

pub(super) fn device_json(DeviceReport { report, failure, .. }: &DeviceReport) -> Value {
    let mut fields = json!(report);
    fields["error"] = failure.as_ref().map(ToString::to_string).into();
    fields
}

/// A line for each device, if there are several.
pub(super) fn device_lines(devices: &[DeviceReport]) -> Vec<String> {
    if devices.len() > 1 { devices.iter().map(device_text).collect() } else { Vec::new() }
}
