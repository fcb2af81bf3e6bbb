//! Calls of C and C++. This module has all of Tabula's `unsafe`.

#![allow(unsafe_code)]

#[cfg_attr(not(cuda_graphs), path = "absent.rs")]
mod cuda;
mod heap;
mod stream;

pub(crate) use self::cuda::Graph;
pub use self::heap::keep_freed_memory;
pub(crate) use self::stream::{Staging, Stream};
