//! `bench-sweep` as a library: suites that show where the time of self-play and training goes, and their report.
//!
//! Flags become a plan of cases. Each case runs in a process of its own, so one that crashes or runs out of memory
//! is only a row. Rows are stored as they come, and the report is made from whatever rows there are.
//!
//! ```no_run
//! fn main() -> std::process::ExitCode {
//!     benches::Bench::new().game(cli::games::chess()).run()
//! }
//! ```

mod arguments;
mod axis;
mod bench;
mod case;
mod measure;
mod plan;
mod report;
mod results;
mod row;
mod sweep;

pub use bench::Bench;
