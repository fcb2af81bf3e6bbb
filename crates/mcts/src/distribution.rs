/// Turns logits into probabilities. Logits that are not all finite give equal ones, so one bad evaluation cannot
/// spread through a tree.
pub(crate) fn softmax(logits: &mut [f32]) {
    let largest = logits.iter().copied().fold(f32::NEG_INFINITY, f32::max);
    logits.iter_mut().for_each(|logit| *logit = (*logit - largest).exp());
    normalise(logits);
}

fn normalise(weights: &mut [f32]) {
    let total: f32 = weights.iter().sum();
    if total > 0.0 && total.is_finite() {
        weights.iter_mut().for_each(|weight| *weight /= total);
    } else {
        weights.fill(1.0 / weights.len() as f32);
    }
}

/// Turns weights into probabilities in proportion to `weight^(1 / temperature)`, without overflow. At a temperature
/// of 0 the largest weights share it all.
pub(crate) fn sharpen(weights: &mut [f32], temperature: f32) {
    let largest = weights.iter().copied().fold(0.0, f32::max);
    for weight in weights.iter_mut().filter(|weight| **weight > 0.0) {
        *weight = if *weight == largest { 1.0 } else { (*weight / largest).powf(temperature.recip()) };
    }
    normalise(weights);
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #[test]
        fn any_temperature_gives_a_distribution(
            visits in prop::collection::vec(0..10_000_000_u32, 1..40),
            temperature in prop_oneof![Just(0.0), 0.0..0.01_f32, 0.0..100.0_f32],
        ) {
            let mut weights: Vec<f32> = visits.iter().map(|&visits| visits as f32).collect();
            sharpen(&mut weights, temperature);
            prop_assert!((weights.iter().sum::<f32>() - 1.0).abs() < 1e-4 && weights.iter().all(|&weight| weight >= 0.0));
        }
    }
}
