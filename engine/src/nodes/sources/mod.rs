//! Nodes that make points or values from their params alone.

mod lattice;
mod list;
mod scatter;
mod value;

use pcg_kernels::Result;
use pcg_kernels::tape::{F64, Trace, U32};

pub(crate) use value::inlet;

use crate::lower::Cloud;

pub(super) const TYPES: super::Family = &[
    lattice::PointGrid::node_type,
    lattice::PointLine::node_type,
    list::PointList::node_type,
    scatter::PointScatterInBounds::node_type,
    scatter::PointScatterInWorld::node_type,
    value::ValueConstant::node_type,
    value::DataInput::node_type,
];

/// What a source writes for each point: a position and a seed.
const SOURCE_BYTES: usize = 16;

/// Starts a cloud of `count` standard points, if the limits allow, and gives their indices.
fn emit<'t>(cloud: &mut Cloud<'t>, count: f64) -> Result<U32<'t>> {
    cloud.emit(cloud.exec().admit(count, SOURCE_BYTES, "points")?);
    Ok(cloud.index())
}

/// Splits an index into one coordinate for each of `counts`, the first varying fastest. Indices are
/// below 2^32, so the f64 quotients floor exactly.
fn count_off<'t, const N: usize>(
    trace: &'t Trace,
    index: F64<'t>,
    counts: [f64; N],
) -> [F64<'t>; N] {
    let mut rest = index;
    std::array::from_fn(|k| {
        // A flat axis becomes a uniform plane.
        if counts[k] == 1.0 {
            return trace.literal(0.0);
        }
        if k == N - 1 {
            return rest;
        }
        let (whole, count) = (rest, trace.uniform(counts[k]));
        rest = (whole / count).floor();
        whole - rest * count
    })
}
