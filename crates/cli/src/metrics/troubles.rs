use super::Point;

/// The last points by which the machine is judged.
const RECENT: usize = 5;
/// A held-out loss climbs when a stretch of this many readings is this many times the best such stretch.
const STRETCH: usize = 4;
const CLIMB: f64 = 1.1;

fn mean(values: &[f64]) -> f64 {
    values.iter().sum::<f64>() / values.len() as f64
}

/// What is wrong with a run lately, in words, and what might mend it.
pub(crate) fn troubles(points: &[Point]) -> Vec<String> {
    let recent = |figure: fn(&Point) -> Option<f64>| {
        points.last_chunk::<RECENT>()?.iter().map(figure).collect::<Option<Vec<f64>>>().map(|values| mean(&values))
    };
    let mut troubles = Vec::new();
    if let Some(busy) = recent(|point| point.gpu_percent.filter(|_| point.trainer_plays)).filter(|&busy| busy < 50.0) {
        troubles.push(format!(
            "The GPU is idle {:.0}% of the time. Give it more --threads, a larger evaluation.batch_size or a larger network.",
            100.0 - busy
        ));
    }
    let lasting = recent(|point| (!point.idle_gpus.is_empty()).then_some(1.0)).and(points.last());
    troubles.extend(lasting.iter().flat_map(|point| &point.idle_gpus).map(|(host, count)| {
        format!("On {host}, {count} of the workers' GPUs are idle most of the time. Give them more --threads.")
    }));
    if let Some(share) =
        recent(|point| (!point.trainer_plays).then_some(point.trainer_waiting)).filter(|&share| share > 0.5)
    {
        troubles.push(format!(
            "The trainer is starved: it waits for games {:.0}% of the time. `tabula plan` says how many workers feed it.",
            100.0 * share
        ));
    }
    let held_out: Vec<f64> = points.iter().filter_map(|point| Some(point.held_out_loss?.total())).collect();
    let stretches: Vec<f64> = held_out.windows(STRETCH).map(mean).collect();
    let best = stretches.iter().copied().fold(f64::INFINITY, f64::min);
    // Under policy gradient the loss is near 0, and a ratio means nothing.
    if let Some(latest) = stretches.last().filter(|&&latest| best > 0.2 && latest > CLIMB * best) {
        troubles.push(format!(
            "The held-out loss has climbed from {best:.3} to {latest:.3}. Unless strength is rising too, the network is \
             memorising: lower --epochs, or raise window.most."
        ));
    }
    troubles
}

#[cfg(test)]
mod tests {
    use super::*;

    fn run(change: impl Fn(&mut Point, f64)) -> Vec<String> {
        let point = |index: u32| {
            let mut point =
                Point { trainer_plays: true, trainer_waiting: 0.7, gpu_percent: Some(95.0), ..Point::default() };
            point.held_out_loss.insert(Default::default()).policy = 2.0 - 0.01 * f64::from(index);
            change(&mut point, index.into());
            point
        };
        troubles(&(0..20).map(point).collect::<Vec<_>>())
    }

    #[test]
    fn each_trouble_is_named_and_a_sound_run_has_none() {
        let named = |troubles: Vec<String>, words: &str| {
            assert!(matches!(&troubles[..], [only] if only.contains(words)), "{troubles:?}")
        };
        assert_eq!(run(|_, _| {}), [""; 0]);
        named(run(|point, _| point.gpu_percent = Some(10.0)), "idle 90%");
        named(run(|point, _| point.idle_gpus = [("node".to_owned(), 2)].into()), "On node, 2");
        named(run(|point, _| point.trainer_plays = false), "starved: it waits for games 70%");
        named(run(|point, index| point.held_out_loss.as_mut().unwrap().value = 0.05 * index), "climbed");
    }
}
