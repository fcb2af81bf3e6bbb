//! Evaluation on the calling thread. With two towers, each sees only the rows that want it.

use evaluator::{Batch, Evaluator, EvaluatorError, Model};
use tch::{Device, Kind, Tensor};

use crate::feature_tensor;
use crate::loader::{Resident, check_finite, padded};

pub(crate) struct CpuEvaluator {
    resident: Resident,
    /// The rows for the tower that gives values, and for the other one if there are two.
    whole: Vec<i8>,
    public: Vec<i8>,
    indices: Vec<i64>,
    logits: Vec<f32>,
    values: Vec<f32>,
}

impl CpuEvaluator {
    pub fn new(resident: Resident) -> Self {
        Self {
            resident,
            whole: Vec::new(),
            public: Vec::new(),
            indices: Vec::new(),
            logits: Vec::new(),
            values: Vec::new(),
        }
    }
}

fn input(rows: &mut Vec<i8>, width: usize, kind: Kind) -> Option<Tensor> {
    let count = rows.len() / width;
    rows.resize(if count <= 4 { count } else { padded(count, 4) } * width, 0);
    (count > 0).then(|| feature_tensor(rows, width, kind, Device::Cpu))
}

fn read(tensor: &Tensor, numbers: &mut Vec<f32>) {
    numbers.resize(tensor.numel(), 0.0);
    tensor.to_kind(Kind::Float).copy_data(numbers, tensor.numel());
}

impl Evaluator for CpuEvaluator {
    fn evaluate(&mut self, batches: &mut [Batch]) -> Result<(), EvaluatorError> {
        let (weights, kind) = (&self.resident.weights, self.resident.flat.kind());
        let spec = weights.network().spec();
        let (width, public_width, policy_size) = (spec.width(), spec.public_width(), spec.policy_size());
        let one_tower = width == public_width;
        self.whole.clear();
        self.public.clear();
        self.indices.clear();
        let mut policies = 0;
        for (batch, row) in batches.iter().flat_map(|batch| (0..batch.len()).map(move |row| (batch, row))) {
            if one_tower || batch.wants_values(row) {
                self.whole.extend_from_slice(batch.features_of(row));
            }
            let indices = batch.indices_of(row);
            if !one_tower && !indices.is_empty() {
                self.public.extend_from_slice(&batch.features_of(row)[..public_width]);
            }
            self.indices.extend(indices.iter().map(|index| (policies * policy_size + index.index()) as i64));
            policies += usize::from(one_tower || !indices.is_empty());
        }

        let _inference = tch::no_grad_guard();
        let whole = input(&mut self.whole, width, kind);
        let (logits, values) = if one_tower {
            whole.map(|whole| weights.forward(&whole)).unzip()
        } else {
            (
                input(&mut self.public, public_width, kind).map(|public| weights.logits(&public)),
                whole.map(|whole| weights.values(&whole)),
            )
        };
        if let Some(logits) = logits.filter(|_| !self.indices.is_empty()) {
            read(&logits.view([-1]).gather(0, &Tensor::from_slice(&self.indices), false), &mut self.logits);
        }
        if let Some(values) = values {
            read(&values, &mut self.values);
            check_finite(&self.values)?;
        }

        let (mut logits, mut values) = (&self.logits[..], self.values.chunks_exact(spec.seats));
        for batch in batches {
            let own = batch.outputs_mut().0;
            own.copy_from_slice(&logits[..own.len()]);
            logits = &logits[own.len()..];
            for row in 0..batch.len() {
                if let Some(values) = (one_tower || batch.wants_values(row)).then(|| values.next()).flatten() {
                    batch.outputs_of_mut(row).1.copy_from_slice(values);
                }
            }
        }
        Ok(())
    }

    fn update(&mut self, model: &Model) -> Result<(), EvaluatorError> {
        self.resident.update(model)
    }
}
