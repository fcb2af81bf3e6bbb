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
pub fn sharpen(weights: &mut [f32], temperature: f32) {
    let largest = weights.iter().copied().fold(0.0, f32::max);
    for weight in weights.iter_mut().filter(|weight| **weight > 0.0) {
        *weight = if *weight == largest { 1.0 } else { (*weight / largest).powf(temperature.recip()) };
    }
    normalise(weights);
}
