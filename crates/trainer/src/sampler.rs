use encoding::Spec;
use game_rules::rand::RngExt;
use game_rules::{Game, Random};
use replay::{Part, Window};

use crate::{Course, Examples};

/// Draws samples from a window and encodes each under a random symmetry.
pub(crate) struct Sampler<'a, G: Game> {
    pub course: &'a Course<G>,
    pub spec: &'a Spec,
    pub window: &'a Window<G>,
}

impl<G: Game> Sampler<'_, G> {
    pub fn draw(&self, part: Part, rows: usize, random: &mut Random) -> Examples {
        let mut examples = Examples::new(self.spec);
        examples.features.reserve(rows * examples.width);
        for _ in 0..rows {
            let Some(sample) = self.window.sample(part, random) else { break };
            let symmetry = random.random_range(0..self.spec.symmetries);
            examples.push(&*self.course.encoder, &sample, symmetry);
        }
        examples
    }
}
