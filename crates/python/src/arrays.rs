//! Batches as bytes, of which the package makes NumPy arrays.

use bytemuck::NoUninit;
use evaluator::Batch;
use pyo3::prelude::*;
use pyo3::types::{PyByteArray, PyDict};
use trainer::Examples;

pub(crate) fn bytes_of<'py, T: NoUninit>(py: Python<'py>, numbers: &[T]) -> Bound<'py, PyByteArray> {
    PyByteArray::new(py, bytemuck::cast_slice(numbers))
}

/// The rows of features, each row's number of legal moves, and all those moves' policy indices.
pub(crate) fn batch_arrays<'py>(py: Python<'py>, batch: &Batch) -> PyResult<Bound<'py, PyDict>> {
    let rows = 0..batch.len();
    let move_counts: Vec<u32> = rows.clone().map(|row| batch.span(row).len() as u32).collect();
    let indices: Vec<u16> = rows.flat_map(|row| batch.indices_of(row)).map(|index| index.0).collect();

    let arrays = PyDict::new(py);
    arrays.set_item("features", bytes_of(py, batch.features()))?;
    arrays.set_item("move_counts", bytes_of(py, &move_counts))?;
    arrays.set_item("indices", bytes_of(py, &indices))?;
    Ok(arrays)
}

/// The same with the targets.
pub(crate) fn example_arrays<'py>(py: Python<'py>, examples: &Examples) -> PyResult<Bound<'py, PyDict>> {
    let (values, weights) = examples.value_targets();
    let arrays = batch_arrays(py, examples.batch())?;
    arrays.set_item("policy", bytes_of(py, examples.policy_targets()))?;
    arrays.set_item("values", bytes_of(py, values))?;
    arrays.set_item("weights", bytes_of(py, weights))?;
    Ok(arrays)
}
