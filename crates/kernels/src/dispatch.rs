//! The choice of an instruction set.

use std::sync::LazyLock;

use pulp::{Arch, Simd, WithSimd};

/// The widest vector of any instruction set, in fp32 numbers.
pub(crate) const WIDEST_VECTOR: usize = 16;

/// The kernels of one instruction set that this processor has.
#[derive(Clone, Copy, Debug)]
pub struct Kernels(Arch);

impl Kernels {
    /// Those with the widest vectors.
    #[inline]
    pub fn fastest() -> Self {
        static FASTEST: LazyLock<Arch> = LazyLock::new(Arch::new);
        Self(*FASTEST)
    }

    /// Those of every instruction set that this processor has, starting with the plain ones that use no vectors.
    pub fn all() -> Vec<Self> {
        let mut all = vec![Self(Arch::Scalar)];
        #[cfg(target_arch = "x86_64")]
        all.extend(pulp::x86::V3::try_new().map(Arch::V3).map(Self));
        all.push(Self::fastest());
        all.dedup_by_key(|kernels| kernels.lanes());
        all
    }

    /// The number of fp32 numbers in a vector.
    pub fn lanes(self) -> usize {
        struct Lanes;
        impl WithSimd for Lanes {
            type Output = usize;

            fn with_simd<S: Simd>(self, _: S) -> usize {
                S::F32_LANES
            }
        }
        self.run(Lanes)
    }

    /// Runs plain loops that the compiler may vectorise with this instruction set. That reaches only the code that is
    /// inlined into `work`, so mark it and what it calls `#[inline(always)]`.
    #[inline]
    pub fn vectorise<T>(self, work: impl FnOnce() -> T) -> T {
        self.run(work)
    }

    #[inline]
    pub(crate) fn run<Kernel: WithSimd>(self, kernel: Kernel) -> Kernel::Output {
        self.0.dispatch(kernel)
    }
}
