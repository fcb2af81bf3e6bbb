//! The two kinds of noise that make self-play explore.

use game_rules::Random;
use game_rules::rand::RngExt;
use rand_distr::{Distribution, Gamma, Open01};

use crate::distribution::softmax;

/// Replaces a `share` of `priors` with a draw from a symmetric Dirichlet distribution.
pub(crate) fn add_dirichlet(priors: &mut [f32], alpha: f32, share: f32, scratch: &mut Vec<f32>, random: &mut Random) {
    let Ok(gamma) = Gamma::new(alpha + 1.0, 1.0) else { return };
    // Gamma(a) is Gamma(a + 1) * U^(1 / a). In logarithms that cannot underflow, however small `a` is.
    scratch.clear();
    scratch.extend(priors.iter().map(|_| gamma.sample(random).ln() + random.sample::<f32, _>(Open01).ln() / alpha));
    softmax(scratch);
    for (prior, noise) in priors.iter_mut().zip(scratch) {
        *prior += share * (*noise - *prior);
    }
}

/// A draw from the standard Gumbel distribution.
pub(crate) fn gumbel(random: &mut Random) -> f32 {
    -(-random.sample::<f32, _>(Open01).ln()).ln()
}
