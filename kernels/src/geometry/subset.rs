//! Keeping some of a geometry's points or primitives, with the topology that joins them.

use super::{Domain, Geometry, Topology};
use crate::memory::Buffer;
use crate::{Exec, Result};

/// The new index of a point that did not survive.
const GONE: u32 = u32::MAX;

impl Geometry {
    /// The `survivors` (ascending) as a bare cloud.
    pub fn keep_points(&self, exec: &Exec, survivors: &[u32]) -> Result<Self> {
        Ok(Self::cloud(self.points().subset(exec, survivors)?))
    }

    /// The `survivors` (ascending), the primitives whose points all survive, and the detail.
    pub fn keep_points_and_topology(&self, exec: &Exec, survivors: &[u32]) -> Result<Self> {
        let (topology, renumbered) = (self.topology(), self.renumbering(exec, survivors)?);
        let renumbered = &*renumbered;
        let intact = |p| topology.points(p).iter().all(|&point| renumbered[point as usize] != GONE);
        let primitives = exec.select(topology.starts.len(), intact)?;
        let cloud = self.keep_points(exec, survivors)?;
        self.assemble(exec, cloud, &primitives, |point| renumbered[point as usize])
    }

    /// The `survivors` (ascending) among the primitives, every point, and the detail.
    pub fn keep_primitives(&self, exec: &Exec, survivors: &[u32]) -> Result<Self> {
        self.assemble(exec, self.clone(), survivors, |point| point)
    }

    /// The `survivors` (ascending) among the primitives, the points that they use, and the detail.
    pub fn keep_primitives_and_their_points(&self, exec: &Exec, survivors: &[u32]) -> Result<Self> {
        let mut used = exec.filled(self.points().len(), 0_u8)?;
        let used = &mut *used;
        for &point in survivors.iter().flat_map(|&p| self.topology().points(p as usize)) {
            used[point as usize] = 1;
        }
        let points = exec.select(used.len(), |point| used[point] != 0)?;
        let (cloud, renumbered) =
            (self.keep_points(exec, &points)?, self.renumbering(exec, &points)?);
        let renumbered = &*renumbered;
        self.assemble(exec, cloud, survivors, |point| renumbered[point as usize])
    }

    fn renumbering(&self, exec: &Exec, survivors: &[u32]) -> Result<Buffer<u32>> {
        let mut renumbered = exec.filled(self.points().len(), GONE)?;
        let slots = &mut *renumbered;
        survivors.iter().zip(0..).for_each(|(&old, new)| slots[old as usize] = new);
        Ok(renumbered)
    }

    /// Packs the listed primitives over the points of `result`.
    fn assemble(
        &self,
        exec: &Exec,
        mut result: Self,
        primitives: &[u32],
        new_point: impl Fn(u32) -> u32 + Sync,
    ) -> Result<Self> {
        let old = self.topology();
        let (old_counts, old_points) = (&*old.counts, &*old.vertex_points);
        let counts = exec.collect(primitives.len(), |i| old_counts[primitives[i] as usize])?;
        let total: u64 = counts.iter().map(|&count| u64::from(count)).sum();
        let mut vertices =
            exec.buffer(exec.admit(total as f64, size_of::<u32>(), "vertices")?)?;
        let originals = primitives.iter().flat_map(|&primitive| old.vertices(primitive as usize));
        vertices.iter_mut().zip(originals).for_each(|(slot, vertex)| *slot = vertex as u32);
        let vertices = &*vertices;
        let points =
            exec.collect(vertices.len(), |i| new_point(old_points[vertices[i] as usize]))?;

        result.set_topology(Topology::packed(exec, points, counts)?);
        result[Domain::Vertex] = self[Domain::Vertex].gather(exec, vertices)?;
        result[Domain::Primitive] = self[Domain::Primitive].keep(exec, primitives)?;
        result[Domain::Detail] = self[Domain::Detail].gather(exec, &[0])?;
        Ok(result)
    }
}
