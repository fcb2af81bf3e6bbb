//! The vector arithmetic that networks need on a CPU, over plain slices.
//!
//! Each kernel is written once, for vectors of any length. [`Kernels::fastest`] chooses the instruction set when the
//! program runs: AVX-512 or AVX2 on x86-64, NEON on Arm, and plain code on a processor that has none of them.
//! WebAssembly cannot choose at run time, so it uses vectors only if it is built with `+simd128`.
//!
//! ```
//! use kernels::Kernels;
//!
//! let matrix = Kernels::fastest().pack_rows(&[1.0, 2.0, 3.0, 4.0], 2);
//! let mut product = [0.0; 2];
//! matrix.add_product(&[1.0, 10.0], &mut product);
//! assert_eq!(product, [31.0, 42.0]);
//! ```

mod aligned;
mod attention;
mod convolution;
mod dense;
mod dispatch;
mod elementwise;
mod exponential;
mod layer_norm;
mod matrix;
mod quantised;
mod table;
mod tile;

pub use attention::{Attended, Sequences};
pub use convolution::Convolution;
pub use dispatch::Kernels;
pub use layer_norm::Normalised;
pub use matrix::{Matrix, transpose};
pub use quantised::QuantisedTable;
pub use table::RowGroups;
