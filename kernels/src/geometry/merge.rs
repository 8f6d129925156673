//! Laying whole geometries end to end, topology included.

use super::{Attributes, Column, Domain, Geometry, PRIMTYPE, Plane, Strings, Topology};
use crate::memory::Buffer;
use crate::{Exec, Fault, MORSEL, Result, split_by};

impl Geometry {
    /// The points, vertices and primitives of each part in turn, with their attributes
    /// [`join`](Attributes::join)ed. A primitive whose part has no kinds gets the kind `""`, and not
    /// another part's.
    pub fn merge(exec: &Exec, parts: &[&Self]) -> Result<Self> {
        let join = |domain| {
            let parts: Vec<_> = parts.iter().map(|part| &part[domain]).collect();
            Attributes::join(exec, domain, &parts)
        };
        let (mut merged, vertices) = (Self::cloud(join(Domain::Point)?), join(Domain::Vertex)?);

        let mut primitives: Vec<_> = parts.iter().map(|part| &part[Domain::Primitive]).collect();
        let mut blank_by_default;
        if let Some(first) = primitives.iter_mut().find(|part| part.get(PRIMTYPE).is_some()) {
            blank_by_default = first.clone();
            if let Some(kinds) = blank_by_default.get_mut(PRIMTYPE) {
                *kinds = kinds.over_table(exec, first.len(), Strings::new(""))?;
            }
            *first = &blank_by_default;
        }
        let mut joined = Attributes::join(exec, Domain::Primitive, &primitives)?;
        joined.relink_parts(exec, &primitives)?;

        merged.set_topology(Topology {
            vertex_points: append(exec, parts, |t| &t.vertex_points, |part| part.points().len())?,
            starts: append(exec, parts, |t| &t.starts, |part| part[Domain::Vertex].len())?,
            counts: append(exec, parts, |t| &t.counts, |_| 0)?,
        });
        (merged[Domain::Vertex], merged[Domain::Primitive]) = (vertices, joined);
        merged.inherit_moves(parts);
        Ok(merged)
    }
}

/// One topology array of each part in turn, raised by the `size` of the parts before it.
fn append(
    exec: &Exec,
    parts: &[&Geometry],
    array: fn(&Topology) -> &[u32],
    size: fn(&Geometry) -> usize,
) -> Result<Buffer<u32>> {
    let lengths = parts.iter().map(|part| array(part.topology()).len());
    let (mut joined, mut offset) = (exec.buffer(lengths.clone().sum())?, 0);
    for (target, part) in split_by(&mut joined, lengths).zip(parts) {
        let source = array(part.topology());
        exec.workers.chunks(target, 4 * MORSEL, |start, slots| {
            slots.iter_mut().zip(&source[start..]).for_each(|(slot, index)| *slot = index + offset);
            Ok::<_, Fault>(())
        })?;
        offset += size(part) as u32;
    }
    Ok(joined)
}

impl Column {
    /// The same `len` strings, numbered in `table` and with its default. Other columns stay as they
    /// are.
    pub fn over_table(&self, exec: &Exec, len: usize, mut table: Strings) -> Result<Self> {
        let Some(own) = self.strings() else { return Ok(self.clone()) };
        let numbers = table.absorb(exec, own, self.words(len))?;
        let number = numbers.reader();
        let renumber = |plane: &Plane| match plane.words().dense() {
            _ if len == 0 => Ok(Plane::Uniform(0)),
            None => Ok(Plane::Uniform(number(plane.words().get(0)))),
            Some(words) => exec.collect(len, |i| number(words[i])).map(Plane::from),
        };
        let planes = self.planes().iter().map(renumber).collect::<Result<Vec<_>>>()?;
        Ok(Self::of_strings(self.name(), table, planes))
    }
}
