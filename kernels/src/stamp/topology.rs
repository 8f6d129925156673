//! The primitives of stamped copies.

use super::{NO_GROUP, Selection, Stamp};
use crate::geometry::{Attributes, Domain, Geometry, Topology};
use crate::groups::Groups;
use crate::memory::Buffer;
use crate::paths::Blocks;
use crate::{Exec, Result};

const INDEX_BYTES: usize = size_of::<u32>();

/// The copies' topology, and the source vertex and primitive behind each of its own.
struct Stamped {
    topology: Topology,
    vertices: Buffer<u32>,
    primitives: Buffer<u32>,
}

impl Stamp<'_> {
    /// The copies' `points`, joined as their sources are.
    pub fn with_topology(&self, exec: &Exec, points: Attributes) -> Result<Geometry> {
        let Stamped { topology, vertices, primitives } = match &self.selection {
            None => self.repeat_whole(exec)?,
            Some(selection) => self.repeat_selected(exec, selection)?,
        };
        let mut result = Geometry::cloud(points);
        result.set_topology(topology);
        result[Domain::Vertex] = self.source[Domain::Vertex].gather(exec, &vertices)?;
        result[Domain::Primitive] = self.source[Domain::Primitive].gather(exec, &primitives)?;
        Ok(result)
    }

    /// The source's arrays as they are, once for each target.
    fn repeat_whole(&self, exec: &Exec) -> Result<Stamped> {
        let source = self.source.topology();
        let (points, starts, counts) = (&*source.vertex_points, &*source.starts, &*source.counts);
        let each = |len: usize, what| {
            Blocks::new(exec, self.copies.len(), 2 * INDEX_BYTES, what, |_| Ok(len as f64))
        };
        let (vertices, primitives) =
            (each(points.len(), "vertices")?, each(starts.len(), "primitives")?);
        let [starts, counts, primitives] = primitives.fill(exec, |target| {
            let first = vertices.range(target).start as u32;
            move |primitive| [first + starts[primitive], counts[primitive], primitive as u32]
        })?;
        let [vertex_points, vertices] = vertices.fill(exec, |target| {
            let first = self.copies.range(target).start as u32;
            move |vertex| [first + points[vertex], vertex as u32]
        })?;
        Ok(Stamped { topology: Topology { vertex_points, starts, counts }, vertices, primitives })
    }

    /// For each target, the primitives whose points are all in its group, packed.
    fn repeat_selected(&self, exec: &Exec, selection: &Selection) -> Result<Stamped> {
        let (source, groups) = (self.source.topology(), &selection.groups);
        // Each source point's group, and its rank there.
        let mut places: Buffer<[u32; 2]> = exec.buffer(self.source.points().len())?;
        let places = &mut *places;
        for group in 0..groups.len() {
            for (&point, rank) in groups.members(group).iter().zip(0..) {
                places[point as usize] = [group as u32, rank];
            }
        }
        let home = |primitive| {
            let mut homes = source.points(primitive).iter().map(|&point| places[point as usize][0]);
            homes.next().filter(|&first| homes.all(|home| home == first)).unwrap_or(NO_GROUP)
        };
        let by_home = Groups::by_key(exec, source.starts.len(), home)?;
        let mut owned: Vec<&[u32]> = vec![&[]; groups.len()];
        for (index, first) in by_home.firsts().enumerate() {
            if let Some(slot) = owned.get_mut(home(first) as usize) {
                *slot = by_home.members(index);
            }
        }
        // A primitive with no vertices lies in every group.
        let empty = exec.select(source.starts.len(), |primitive| source.counts[primitive] == 0)?;
        let lists = |target: usize| match owned.get(selection.wanted[target] as usize) {
            Some(&owned) => [owned, &*empty],
            None => [&[][..]; 2],
        };
        let size = |target| Ok(lists(target).iter().map(|list| list.len() as f64).sum());
        let stamped = Blocks::new(exec, self.copies.len(), 4 * INDEX_BYTES, "primitives", size)?;
        let mut primitives = exec.buffer(stamped.total())?;
        stamped.for_each(exec, &mut primitives, |target, slots: &mut [u32]| {
            slots
                .iter_mut()
                .zip(lists(target).into_iter().flatten())
                .for_each(|(slot, &p)| *slot = p);
            slots.sort_unstable();
            Ok(())
        })?;

        let firsts = stamped.repeat(exec, |target| self.copies.range(target).start as u32)?;
        let counts = exec.collect(primitives.len(), |i| source.counts[primitives[i] as usize])?;
        let size = |primitive: usize| Ok(counts[primitive].into());
        let corners = Blocks::new(exec, counts.len(), 2 * INDEX_BYTES, "vertices", size)?;
        let (places, points) = (&*places, &*source.vertex_points);
        let [vertex_points, vertices] = corners.fill(exec, |primitive| {
            let (first, start) = (firsts[primitive], source.starts[primitives[primitive] as usize]);
            move |corner| {
                let vertex = start + corner as u32;
                [first + places[points[vertex as usize] as usize][1], vertex]
            }
        })?;
        Ok(Stamped {
            topology: Topology::packed(exec, vertex_points, counts)?,
            vertices,
            primitives,
        })
    }
}
