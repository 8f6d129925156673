//! The primitives of stamped copies.

use super::{NO_GROUP, Selection, Stamp};
use crate::geometry::{Attributes, Domain, Geometry, POLY, Topology};
use crate::groups::Groups;
use crate::memory::Buffer;
use crate::paths::Blocks;
use crate::{Exec, Result};

const INDEX_BYTES: usize = size_of::<u32>();

/// The copies' topology, and the source vertex and primitive behind each of its own.
struct Stamped {
    topology: Topology,
    vertices: Origins,
    primitives: Origins,
}

/// The source element behind each element of one domain.
struct Origins {
    elements: Buffer<u32>,
    /// The elements on each target.
    blocks: Blocks,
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
        result[Domain::Vertex] = self.inherited(exec, Domain::Vertex, &vertices)?;
        result[Domain::Primitive] = self.inherited(exec, Domain::Primitive, &primitives)?;
        Ok(result)
    }

    fn inherited(&self, exec: &Exec, domain: Domain, origins: &Origins) -> Result<Attributes> {
        let (originals, Origins { elements, blocks }) = (&self.source[domain], origins);
        exec.admit_result(elements.len() as f64 * originals.bytes_each() as f64)?;
        let mut copies =
            originals.map(elements.len(), |column| match self.directions.includes(column) {
                false => column.gather(exec, elements),
                true => self.turned(exec, column, blocks, |target| {
                    let elements = &elements[blocks.range(target)];
                    move |rank| elements[rank] as usize
                }),
            })?;
        copies.follow_links(exec, originals, elements, blocks).map(|()| copies)
    }

    /// Gives the source vertex at each corner of a source primitive. In a mirrored copy a polygon
    /// keeps its first and has the rest reversed.
    fn corners(&self) -> impl Fn(usize, bool) -> Corners + Sync {
        let (source, is_polygon) = (self.source.topology(), self.source.kind_test(POLY));
        move |primitive, is_mirrored| Corners {
            start: source.starts[primitive],
            count: source.counts[primitive],
            is_reversed: is_mirrored && is_polygon.is_some_and(|is_polygon| is_polygon(primitive)),
        }
    }

    /// The source's primitives packed and rewound, and the source vertex behind each vertex.
    fn mirror_image(&self, exec: &Exec) -> Result<(Topology, Buffer<u32>)> {
        let (source, corners) = (self.source.topology(), self.corners());
        let size = |primitive: usize| Ok(source.counts[primitive].into());
        let packed = Blocks::new(exec, source.counts.len(), 2 * INDEX_BYTES, "vertices", size)?;
        let [points, vertices] = packed.fill(exec, |primitive| {
            let corners = corners(primitive, true);
            move |corner| [source.vertex_points[corners.at(corner) as usize], corners.at(corner)]
        })?;
        Ok((Topology::packed(exec, points, exec.concat(&[&*source.counts])?)?, vertices))
    }

    /// The source's arrays as they are, or their mirror image, once for each target.
    fn repeat_whole(&self, exec: &Exec) -> Result<Stamped> {
        let source = self.source.topology();
        let mirror = |is_mirrored| self.mirror_image(exec).map(|image| (is_mirrored, image));
        let mirror = self.mirrored().map(mirror).transpose()?;
        let layout = |target: usize| match &mirror {
            Some((is_mirrored, (image, origins))) if is_mirrored(target) => {
                (image, Some(&**origins))
            }
            _ => (source, None),
        };
        let (targets, bytes) = (self.copies.len(), 2 * INDEX_BYTES);
        let size = |target| Ok(layout(target).0.vertex_points.len() as f64);
        let vertices = Blocks::new(exec, targets, bytes, "vertices", size)?;
        let size = |_| Ok(source.starts.len() as f64);
        let primitives = Blocks::new(exec, targets, bytes, "primitives", size)?;
        let [starts, counts, elements] = primitives.fill(exec, |target| {
            let first = vertices.range(target).start as u32;
            let (starts, counts) = (&*layout(target).0.starts, &*source.counts);
            move |primitive| [first + starts[primitive], counts[primitive], primitive as u32]
        })?;
        let primitives = Origins { elements, blocks: primitives };
        let [vertex_points, elements] = vertices.fill(exec, |target| {
            let (first, (topology, origins)) = (self.copies.range(target).start, layout(target));
            let points = &*topology.vertex_points;
            move |vertex| {
                [first as u32 + points[vertex], origins.map_or(vertex as u32, |of| of[vertex])]
            }
        })?;
        let vertices = Origins { elements, blocks: vertices };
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
        let packed = Blocks::new(exec, counts.len(), 2 * INDEX_BYTES, "vertices", size)?;
        let flags = self.mirrored().map(|is| stamped.repeat(exec, |target| u8::from(is(target))));
        let flags = flags.transpose()?;
        let (places, points, corners) = (&*places, &*source.vertex_points, self.corners());
        let [vertex_points, vertices] = packed.fill(exec, |primitive| {
            let is_mirrored = flags.as_ref().is_some_and(|flags| flags[primitive] != 0);
            let first = firsts[primitive];
            let corners = corners(primitives[primitive] as usize, is_mirrored);
            move |corner| {
                let vertex = corners.at(corner);
                [first + places[points[vertex as usize] as usize][1], vertex]
            }
        })?;
        let topology = Topology::packed(exec, vertex_points, counts)?;
        let first_vertex = |target| {
            let start = topology.starts.get(stamped.range(target).start);
            start.copied().unwrap_or(vertices.len() as u32)
        };
        let starts = exec.collect(stamped.len(), first_vertex)?;
        let blocks = Blocks::starting_at(exec, &starts, vertices.len())?;
        Ok(Stamped {
            topology,
            vertices: Origins { elements: vertices, blocks },
            primitives: Origins { elements: primitives, blocks: stamped },
        })
    }
}

/// The vertices of one source primitive, in the order that a copy takes them.
#[derive(Clone, Copy)]
struct Corners {
    start: u32,
    count: u32,
    is_reversed: bool,
}

impl Corners {
    #[inline(always)]
    fn at(self, corner: usize) -> u32 {
        let corner = corner as u32;
        self.start + if self.is_reversed && corner > 0 { self.count - corner } else { corner }
    }
}
