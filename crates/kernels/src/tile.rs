//! Tiles. A tile is a run of columns whose sums stay in registers while a kernel works through many rows.

use bytemuck::Pod;

/// The most vectors in a tile. A processor needs about this many independent sums to keep its multipliers busy.
pub(crate) const MAX_VECTORS: usize = 8;

/// Evaluates `$body` with the constant `$constant` set to `$vectors`, which is from 1 to [`MAX_VECTORS`], or is
/// one of the counts that follow a semicolon.
macro_rules! with_constant {
    ($constant:ident = $vectors:expr => $body:expr) => {
        with_constant!($constant = $vectors => $body; 1 2 3 4 5 6 7 8)
    };
    ($constant:ident = $vectors:expr => $body:expr; $($count:literal)*) => {
        match $vectors {
            $($count => {
                const $constant: usize = $count;
                $body
            })*
            _ => unreachable!("there is a kernel for every size of tile"),
        }
    };
}
pub(crate) use with_constant;

/// The first column and the number of vectors of each tile in a row. They leave out any columns past the last whole
/// vector.
#[inline(always)]
pub(crate) fn tiles(width: usize, lanes: usize) -> impl Iterator<Item = (usize, usize)> {
    let vectors = width / lanes;
    (0..vectors.div_ceil(MAX_VECTORS)).map(move |tile| {
        let first = tile * MAX_VECTORS;
        (first * lanes, MAX_VECTORS.min(vectors - first))
    })
}

/// The `N` vectors that start at `numbers[start]`.
#[inline(always)]
pub(crate) fn tile_at<T: Pod, V: Pod, const N: usize>(numbers: &[T], start: usize) -> &[V; N] {
    let len = N * size_of::<V>() / size_of::<T>();
    let (tiles, _) = bytemuck::cast_slice(&numbers[start..start + len]).as_chunks();
    &tiles[0]
}

#[inline(always)]
pub(crate) fn tile_at_mut<T: Pod, V: Pod, const N: usize>(numbers: &mut [T], start: usize) -> &mut [V; N] {
    let len = N * size_of::<V>() / size_of::<T>();
    let (tiles, _) = bytemuck::cast_slice_mut(&mut numbers[start..start + len]).as_chunks_mut();
    &mut tiles[0]
}
