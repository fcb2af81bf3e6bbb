//! The native back end's evaluator.

use encoding::Visibility;
use evaluator::{Batch, Evaluator, EvaluatorError, Loader, Model};

use super::forward::{Rows, rows_per_pass};
use super::layers::{Layers, Prepared};
use crate::model_file::{read_later_model, read_model};
use crate::outputs::{self, ValuedRows};
use crate::{ModelFile, Precision};

/// Makes evaluators of model files that run on the calling thread, with no libtorch.
#[derive(Clone, Copy, Debug)]
pub struct NativeLoader {
    precision: Precision,
}

impl NativeLoader {
    /// A loader for fp32, or for [`Precision::Auto`], which also rounds the first layer of a sparse network to 16-bit
    /// integers. Half precision is refused on loading.
    pub fn new(precision: Precision) -> Self {
        Self { precision }
    }

    pub(crate) fn load_file(&self, file: ModelFile) -> Result<Box<dyn Evaluator>, EvaluatorError> {
        let quantises = match self.precision {
            Precision::Auto => true,
            Precision::Fp32 => false,
            half => return Err(EvaluatorError::Load(format!("the native back end has no {half}"))),
        };
        let prepared = Prepared::new(&file.network, quantises);
        Ok(Box::new(NativeEvaluator { file, prepared, quantises }))
    }
}

impl Loader for NativeLoader {
    fn load(&self, model: &Model) -> Result<Box<dyn Evaluator>, EvaluatorError> {
        self.load_file(read_model(model)?)
    }

    fn check(&self, model: &Model) -> Result<(), EvaluatorError> {
        read_model(model)?;
        Ok(())
    }
}

struct NativeEvaluator {
    file: ModelFile,
    prepared: Prepared,
    quantises: bool,
}

impl NativeEvaluator {
    /// The logits and the values of a batch. If the network has two towers, each sees only the rows that want its
    /// output.
    fn forward(&self, batch: &Batch) -> (Vec<f32>, Vec<f32>, ValuedRows) {
        let network = &self.file.network;
        let layers = Layers::new(network, &self.file.weights, &self.prepared);
        let rows_where =
            |wanted: &dyn Fn(usize) -> bool| (0..batch.len()).filter(|&row| wanted(row)).collect::<Vec<_>>();

        let rows_per_pass = rows_per_pass(network.architecture().body);
        let mut logits = Vec::with_capacity(batch.move_count());
        let mut values = Vec::new();

        let public_rows = rows_where(&|row| network.world_tower.is_none() || !batch.span(row).is_empty());
        for numbers in public_rows.chunks(rows_per_pass) {
            let rows = Rows { batch, numbers, reads: Visibility::Public };
            let trunk = layers.tower(&network.public_tower, rows);
            logits.extend(layers.logits(&trunk, rows));
            if network.world_tower.is_none() {
                values.extend(layers.values(&trunk));
            }
        }
        let Some(world_tower) = &network.world_tower else { return (logits, values, ValuedRows::All) };

        for numbers in rows_where(&|row| batch.wants_values(row)).chunks(rows_per_pass) {
            let trunk = layers.tower(world_tower, Rows { batch, numbers, reads: Visibility::Hidden });
            values.extend(layers.values(&trunk));
        }
        (logits, values, ValuedRows::ThoseThatAsked)
    }
}

impl Evaluator for NativeEvaluator {
    fn evaluate(&mut self, batches: &mut [Batch]) -> Result<(), EvaluatorError> {
        for batch in batches {
            let (logits, values, valued_rows) = self.forward(batch);
            outputs::check_values(&values)?;
            outputs::distribute(std::slice::from_mut(batch), &logits, &values, valued_rows);
        }
        Ok(())
    }

    fn update(&mut self, model: &Model) -> Result<(), EvaluatorError> {
        self.file = read_later_model(model, &self.file.network)?;
        self.prepared = Prepared::new(&self.file.network, self.quantises);
        Ok(())
    }
}
