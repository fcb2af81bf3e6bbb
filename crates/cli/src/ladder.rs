//! The rated programs that `rate` plays after the bots.

use crate::engines::find_program;
use crate::output::warn;

/// Opponents whose ratings are known, on one scale.
pub(crate) struct Ladder {
    /// The name of the scale, for the result line.
    pub scale: String,
    /// From the weakest up.
    pub rungs: Vec<Rung>,
}

impl Ladder {
    /// The ladder of one opponent, who fixes the scale.
    pub fn anchored_on(player: &str, name: &str, rating: f64) -> Self {
        let rung = Rung { player: player.to_owned(), name: name.to_owned(), rating };
        Self { scale: format!("{name} = {rating}"), rungs: vec![rung] }
    }

    /// This ladder if its program is installed. Otherwise it warns, and names the program's package.
    pub fn if_installed(self, program: &str, package: &str) -> Vec<Self> {
        if find_program(program).is_some() {
            return vec![self];
        }
        warn(format!("the ladder has only bots. On Debian or Ubuntu, `apt install {package}` adds {program}."));
        Vec::new()
    }
}

pub(crate) struct Rung {
    /// Its PLAYER.
    pub player: String,
    /// What it is called in results for people.
    pub name: String,
    pub rating: f64,
}
