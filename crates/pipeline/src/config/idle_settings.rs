//! Finds settings that the rest of a configuration leaves with no effect.

use game_rules::Game;
use mcts::Method;
use network::{Body, Device};

use super::settings::Config;

impl<S: Clone + Default> Config<S> {
    /// Why the setting at `path` does nothing on `device` under the other settings, if that is so.
    pub fn why_idle<G: Game<Setup = S>>(&self, device: Device, path: &str) -> Option<&'static str> {
        let searches = self.search.simulations > 0;
        let window = &self.window;
        let (is_idle, reason) = match path.split_once('.')? {
            ("search", "worlds") if self.search.method == Method::OnePlyRealDeal => (true, "there is one real deal"),
            ("search", setting) => return self.search.why_unused::<G>(setting),
            ("play", setting) => return self.play.why_unused::<G>(setting),
            ("gate", "low" | "high") => (self.gate.games == 0, "gate.games is 0"),
            ("strength", "games") => (self.strength.share == 0.0, "strength.share is 0"),
            ("strength", "share") => (self.strength.games == 0, "strength.games is 0"),
            ("training", "entropy") => (searches, "it needs search.simulations to be 0"),
            ("selfplay", "temperature" | "temperature_plies" | "reanalysis") if !searches => {
                (true, "search.simulations is 0")
            }
            ("selfplay", "temperature") => (self.selfplay.temperature_plies == 0, "selfplay.temperature_plies is 0"),
            ("evaluation", "lanes" | "timeout_microseconds") => {
                (device == Device::Cpu, "only a GPU has a queue of batches")
            }
            ("network", "time_steps") => (self.network.body != Body::Spiking, "it needs the body spiking"),
            ("window", "most") => {
                (self.largest_window() < window.most, "without search the window is at most four shards")
            }
            ("window", "least") => (window.least > self.largest_window(), "it is above the window's largest size"),
            ("window", "share") => (window.least >= self.largest_window(), "the window's size is fixed"),
            _ => return None,
        };
        is_idle.then_some(reason)
    }
}
