//! The outputs and reports that the network nodes share.

use pcg_kernels::geometry::{Column, Domain, Geometry, POLYLINE, Plane, Topology, Type};
use pcg_kernels::memory::Buffer;
use pcg_kernels::networks::{self, Edge};
use pcg_kernels::{Exec, Result};

/// The points of `cloud` joined by `edges`, with whichever of the two reports has a name.
pub(super) fn network(
    exec: &Exec,
    cloud: &Geometry,
    edges: Buffer<Edge>,
    [degree_attr, length_attr]: [&str; 2],
) -> Result<Geometry> {
    let mut network = cloud.clone();
    if !degree_attr.is_empty() {
        let degrees = networks::degrees(exec, &edges, cloud.points().len())?;
        network.points_mut().set_slot(Column::new(degree_attr, Type::U32, [degrees]))?;
    }
    let positions = cloud.points().require_vector("P")?.vectors();
    let lengths = (!length_attr.is_empty()).then(|| networks::lengths(exec, &edges, positions));
    network.set_primitives(Topology::regular(exec, edges.cast(), 2)?, POLYLINE);
    if let Some(lengths) = lengths.transpose()? {
        network[Domain::Primitive].set_slot(Column::new(length_attr, Type::F32, [lengths]))?;
    }
    Ok(network)
}

/// Writes a count to the detail domain, if it has a name.
pub(in crate::nodes) fn report_count(
    geometry: &mut Geometry,
    name: &str,
    count: usize,
) -> Result<()> {
    if name.is_empty() {
        return Ok(());
    }
    let count = Plane::Uniform(count as u32);
    geometry[Domain::Detail].set_slot(Column::new(name, Type::U32, [count]))
}
