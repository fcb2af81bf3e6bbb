//! A transformer over an encoder's tokens, with layer normalisation before each branch.
//!
//! On a CPU absent tokens are left out, and rows with equally many tokens attend together, so a small table costs
//! less than a large one. On a GPU every row has every token and absent ones are masked, so shapes stay fixed.

use encoding::{Readout, Spec, Tokens, Visibility};
use tch::{Device, Kind, Tensor};

use crate::Weights;
use crate::layout::{Layer, Tower};
use crate::loader::padded;

/// The features in a head are the first of these that divides the width.
pub(crate) const HEAD_SIZES: [usize; 2] = [32, 16];

/// Numbers of tokens are padded to multiples of at least this, since a CPU's products are compiled for each shape.
const PADDING: usize = 64;

/// The tokens of a batch as the rows of one matrix.
pub(crate) struct Packed {
    tokens: Tensor,
    /// Runs of rows of the batch: how many, and the tokens in each.
    groups: Vec<[i64; 2]>,
    /// Where absent tokens are kept, which ones may be attended to.
    mask: Option<Tensor>,
    /// For each kind that the tower reads and each row, the places of its tokens, and whether they are present.
    places: Vec<(Readout, Tensor, Tensor)>,
}

/// The kinds of token that a tower reads. The value's own tower leaves out those that stand for single moves.
pub(crate) fn kinds(spec: &Spec, reads: Visibility) -> impl Iterator<Item = &Tokens> {
    let for_value_alone = reads == Visibility::Hidden && spec.width() > spec.public_width();
    spec.tokens.iter().filter(move |kind| !(for_value_alone && kind.count > 1 && kind.readout != Readout::Value))
}

impl Weights {
    /// Runs a tower on rows of the inputs up to a visibility.
    pub(crate) fn attend(&self, tower: &Tower, features: &Tensor, reads: Visibility) -> Packed {
        let mut packed = self.embed(tower, features, reads);
        for [[gather, mix], [up, down]] in tower.blocks.as_chunks().0 {
            let attended = packed.attention(&self.linear(*gather, &normalised(&packed.tokens)));
            packed.tokens = &packed.tokens + self.linear(*mix, &attended);
            let hidden = self.linear(*up, &normalised(&packed.tokens)).relu_();
            packed.tokens = &packed.tokens + self.linear(*down, &hidden);
        }
        packed
    }

    /// The logits or the values, from one layer for each kind of token that has them. Those of absent tokens are 0.
    pub(crate) fn read_out(&self, layers: &[Layer], packed: &Packed, values: bool) -> Tensor {
        let kinds = packed.places.iter().filter(|(readout, ..)| (*readout == Readout::Value) == values);
        let outputs = kinds.zip(layers).map(|((_, places, present), &layer)| {
            let size = present.size();
            // The layer goes first where it has fewer rows to work on than there are places.
            let outputs = if packed.tokens.size()[0] < size[0] * size[1] {
                self.linear(layer, &packed.tokens).index_select(0, places)
            } else {
                self.linear(layer, &packed.tokens.index_select(0, places))
            };
            (outputs.view([size[0], size[1], -1]) * present.unsqueeze(2)).view([size[0], -1])
        });
        Tensor::cat(&outputs.collect::<Vec<_>>(), 1)
    }

    fn embed(&self, tower: &Tower, features: &Tensor, reads: Visibility) -> Packed {
        let (spec, rows) = (self.network().spec(), features.size()[0]);
        let inputs: Vec<_> = spec.inputs.iter().filter(|input| input.visibility <= reads).collect();
        let pieces = features.split_with_sizes(inputs.iter().map(|input| input.size() as i64).collect::<Vec<_>>(), 1);
        let (mut raw, mut present) = (Vec::new(), Vec::new());
        for kind in kinds(spec, reads) {
            let piece = |name: &String| Some(&pieces[inputs.iter().position(|input| input.name == *name)?]);
            let parts = kind.inputs.iter().filter_map(piece).map(|piece| piece.view([rows, kind.count as i64, -1]));
            let joined = Tensor::cat(&parts.collect::<Vec<_>>(), 2);
            present.push(if kind.count == 1 { joined.select(2, 0).ones_like() } else { joined.select(2, 0) }.ne(0));
            raw.push(joined);
        }
        let (all, counts) = (Tensor::cat(&present, 1), present.iter().map(|one| one.size()[1]).collect::<Vec<_>>());
        let (tokens, groups, mask, places) = if self.fixed_shapes {
            let embedded: Vec<_> = raw.iter().zip(&tower.stems).map(|(raw, &stem)| self.linear(stem, raw)).collect();
            let length = all.size()[1];
            let places = Tensor::arange(rows * length, (Kind::Int64, features.device())).view([rows, length]);
            // A row of padding has nothing else to attend to.
            let mask = all.logical_or(&places.select(0, 0).eq(0)).view([rows, 1, 1, length]);
            (Tensor::cat(&embedded, 1).flatten(0, 1), vec![[rows, length]], Some(mask), places)
        } else {
            let order = Order::of(&all, &counts);
            let embed = |((raw, chosen), &stem): ((&Tensor, &Vec<i64>), _)| {
                self.linear(stem, &raw.flatten(0, 1).index_select(0, &Tensor::from_slice(chosen)))
            };
            let embedded: Vec<_> = raw.iter().zip(&order.chosen).zip(&tower.stems).map(embed).collect();
            let tokens = Tensor::cat(&embedded, 0).index_select(0, &Tensor::from_slice(&order.sources));
            (tokens, order.groups, None, Tensor::from_slice(&order.places).view([rows, -1]))
        };
        let places = kinds(spec, reads).zip(places.split_with_sizes(counts, 1)).zip(present);
        let places = places.map(|((kind, places), present)| (kind.readout, places.reshape([-1]), present)).collect();
        Packed { tokens, groups, mask, places }
    }
}

impl Packed {
    /// Self-attention within each row, from each token's queries, keys and values.
    fn attention(&self, projected: &Tensor) -> Tensor {
        let width = self.tokens.size()[1];
        let head = HEAD_SIZES.into_iter().find(|&size| width % size as i64 == 0).map_or(width, |size| size as i64);
        let sizes: Vec<i64> = self.groups.iter().map(|[rows, length]| rows * length).collect();
        // A CPU's half-precision products are compiled for each shape, which these small ones cannot repay.
        let (kind, on_cpu) = (projected.kind(), projected.device() == Device::Cpu);
        let projected = projected.to_kind(if on_cpu { Kind::Float } else { kind });
        let group = |(projected, &[rows, length]): (Tensor, &[i64; 2])| {
            if length == 1 {
                return projected.narrow(1, 2 * width, width);
            }
            let parts = projected.view([rows, length, 3, -1, head]).permute([2, 0, 3, 1, 4]).unbind(0);
            let mask = self.mask.as_ref();
            Tensor::scaled_dot_product_attention(&parts[0], &parts[1], &parts[2], mask, 0.0, false, None, false)
                .transpose(1, 2)
                .reshape([-1, width])
        };
        Tensor::cat(
            &projected.split_with_sizes(sizes, 0).into_iter().zip(&self.groups).map(group).collect::<Vec<_>>(),
            0,
        )
        .to_kind(kind)
    }
}

fn normalised(tokens: &Tensor) -> Tensor {
    tokens.layer_norm([tokens.size()[1]], None::<Tensor>, None, 1e-5, false)
}

/// How the tokens that are present are packed: row by row, with the rows in order of their number of tokens.
struct Order {
    /// For each kind, the tokens that are present, among all of that kind.
    chosen: Vec<Vec<i64>>,
    /// For each packed token, its place among the chosen ones of all kinds.
    sources: Vec<i64>,
    /// For each token of each row, its packed place, or 0 if it is absent.
    places: Vec<i64>,
    groups: Vec<[i64; 2]>,
}

impl Order {
    /// `present` has a row of flags for each row of the batch, `counts` of them for each kind in turn.
    fn of(present: &Tensor, counts: &[i64]) -> Self {
        let mut flags = vec![false; present.numel()];
        present.copy_data(&mut flags, present.numel());
        let slots: Vec<(usize, i64)> =
            counts.iter().enumerate().flat_map(|(kind, &count)| (0..count).map(move |slot| (kind, slot))).collect();
        // A row of padding needs a token too.
        flags.chunks_mut(slots.len()).for_each(|row| row[0] |= !row.contains(&true));
        let length = |row: &[bool]| row.iter().filter(|&&flag| flag).count() as i64;
        let mut rows: Vec<(i64, usize)> = flags.chunks(slots.len()).map(length).zip(0..).collect();
        rows.sort_unstable();

        let (mut chosen, mut packed, mut places) = (vec![Vec::new(); counts.len()], Vec::new(), vec![0; flags.len()]);
        for &(_, row) in &rows {
            for (index, &(kind, slot)) in (row * slots.len()..).zip(&slots).filter(|(index, _)| flags[*index]) {
                places[index] = packed.len() as i64;
                packed.push((kind, chosen[kind].len()));
                chosen[kind].push(row as i64 * counts[kind] + slot);
            }
        }
        chosen.iter_mut().for_each(|chosen| chosen.resize(padded(chosen.len().max(1), PADDING), 0));
        let starts: Vec<usize> = (0..counts.len()).map(|kind| chosen[..kind].iter().map(Vec::len).sum()).collect();
        let mut sources: Vec<_> = packed.iter().map(|&(kind, index)| (starts[kind] + index) as i64).collect();
        let runs = rows.chunk_by(|one, other| one.0 == other.0);
        let mut groups: Vec<_> = runs.map(|run| [run.len() as i64, run[0].0]).collect();
        sources.resize(padded(packed.len(), PADDING), 0);
        groups.extend((sources.len() > packed.len()).then(|| [(sources.len() - packed.len()) as i64, 1]));
        Self { chosen, sources, places, groups }
    }
}
