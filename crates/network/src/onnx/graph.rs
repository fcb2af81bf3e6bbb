//! An ONNX graph as it is built. Each operation gives the name of its result.

use std::cell::RefCell;
use std::ops::Range;

use super::messages::{self, Attribute, Dimension, Node, Shape, Tensor, TensorType, Type, ValueInfo};

#[derive(Default)]
pub(super) struct Graph(RefCell<messages::Graph>);

impl Graph {
    /// An attribute named `axis` or `keepdims` is one integer, and any other is a list.
    pub fn with(&self, operation: &str, inputs: &[&str], attributes: &[(&str, &[i64])]) -> String {
        let attribute = |&(name, numbers): &(&str, &[i64])| match name {
            "axis" | "keepdims" => {
                Attribute { name: name.into(), i: Some(numbers[0]), ints: Vec::new(), kind: messages::ONE_INTEGER }
            }
            _ => Attribute { name: name.into(), i: None, ints: numbers.to_vec(), kind: messages::INTEGERS },
        };
        let nodes = &mut self.0.borrow_mut().node;
        let name = format!("{operation}_{}", nodes.len());
        nodes.push(Node {
            input: inputs.iter().map(|&input| input.to_owned()).collect(),
            output: vec![name.clone()],
            op_type: operation.to_owned(),
            attribute: attributes.iter().map(attribute).collect(),
        });
        name
    }

    pub fn apply(&self, operation: &str, inputs: &[&str]) -> String {
        self.with(operation, inputs, &[])
    }

    fn constant(&self, mut tensor: Tensor) -> String {
        let tensors = &mut self.0.borrow_mut().initializer;
        tensor.name = format!("{}_{}", tensor.name, tensors.len());
        tensors.push_mut(tensor).name.clone()
    }

    pub fn floats(&self, name: &str, shape: &[usize], numbers: &[f32]) -> String {
        let dims = shape.iter().map(|&size| size as i64).collect();
        self.constant(Tensor {
            dims,
            data_type: messages::FLOAT,
            float_data: numbers.to_vec(),
            int64_data: Vec::new(),
            name: name.into(),
        })
    }

    pub fn integers(&self, numbers: &[i64]) -> String {
        let (dims, name) = (vec![numbers.len() as i64], "integers".into());
        self.constant(Tensor {
            dims,
            data_type: messages::INT64,
            float_data: Vec::new(),
            int64_data: numbers.to_vec(),
            name,
        })
    }

    /// `Add`, `Mul` or the like with one number.
    pub fn by(&self, operation: &str, input: &str, number: f32) -> String {
        self.apply(operation, &[input, &self.floats("number", &[], &[number])])
    }

    /// The first size is whatever is left.
    pub fn rows_of(&self, input: &str, sizes: &[usize]) -> String {
        let shape: Vec<i64> = std::iter::once(-1).chain(sizes.iter().map(|&size| size as i64)).collect();
        self.apply("Reshape", &[input, &self.integers(&shape)])
    }

    pub fn permuted(&self, input: &str, order: &[i64]) -> String {
        self.with("Transpose", &[input], &[("perm", order)])
    }

    pub fn slice(&self, input: &str, axis: usize, range: Range<usize>) -> String {
        let [start, end, axis] = [range.start, range.end, axis].map(|number| self.integers(&[number as i64]));
        self.apply("Slice", &[input, &start, &end, &axis])
    }

    pub fn joined(&self, inputs: &[String], axis: i64) -> String {
        self.with("Concat", &inputs.iter().map(String::as_str).collect::<Vec<_>>(), &[("axis", &[axis])])
    }

    /// The input and the outputs are batches of rows of these widths. Each output has its name and its source.
    pub fn finish(self, input: (&str, usize), outputs: [(&str, usize, String); 2]) -> messages::Graph {
        let batch_of = |name: &str, width: usize| {
            let dim = vec![
                Dimension { dim_value: None, dim_param: Some("batch".into()) },
                Dimension { dim_value: Some(width as i64), dim_param: None },
            ];
            let tensor_type = Some(TensorType { elem_type: messages::FLOAT, shape: Some(Shape { dim }) });
            ValueInfo { name: name.into(), kind: Some(Type { tensor_type }) }
        };
        let mut graph = self.0.into_inner();
        (graph.name, graph.input) = ("tabula".into(), vec![batch_of(input.0, input.1)]);
        for (name, width, source) in outputs {
            graph.node.push(Node {
                input: vec![source],
                output: vec![name.into()],
                op_type: "Identity".into(),
                attribute: Vec::new(),
            });
            graph.output.push(batch_of(name, width));
        }
        graph
    }
}
