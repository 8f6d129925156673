//! A point for each two boxes that meet, with what they share.

use std::ops::ControlFlow;

use glam::{DVec3, Vec3};

use super::body::{Query, Stored};
use super::{ContactMode, Contacts, STEPS};
use crate::boxes::batches::BOXES_A_TASK;
use crate::boxes::slots::Slot;
use crate::boxes::{CORNERS, Face, FaceAxes};
use crate::geometry::{Attributes, Geometry, Plane};
use crate::hash::combine;
use crate::math::{max, min};
use crate::memory::Buffer;
use crate::meter::Meter;
use crate::spatial::Steps;
use crate::{Exec, Result, ensure, split_by};

/// A pair's position, corners, seed and indices, with the lists that they are made from.
const PAIR_BYTES: usize = 14 * size_of::<u32>();
/// In place of a face's code: the two boxes share a region, but not in one face.
const NO_FACE: u32 = Face::Interior as u32;
/// In place of a face's code: what they share is no box in the query's frame.
const NO_REGION: u32 = NO_FACE + 1;

/// The attributes of a pair. The last four may be empty, and say which face of the query touches.
#[derive(Clone, Copy, Debug)]
#[allow(missing_docs)]
pub struct PairSlots<'a> {
    pub query: &'a str,
    pub target: &'a str,
    pub outward: &'a str,
    pub out_axis: &'a str,
    pub along_axis: &'a str,
    pub along_sign: &'a str,
}

impl<'a> PairSlots<'a> {
    fn list(self) -> [Slot<'a>; 6] {
        [
            Slot::index("pairQueryAttr", self.query),
            Slot::index("pairTargetAttr", self.target),
            Slot::direction("pairOutwardAttr", self.outward),
            Slot::index("pairOutAxisAttr", self.out_axis),
            Slot::index("pairAlongAxisAttr", self.along_axis),
            Slot::amount("pairAlongSignAttr", self.along_sign),
        ]
    }

    /// Refuses names that could not all be written.
    pub fn check(self) -> Result<()> {
        let slots = self.list();
        for Slot { param, name, .. } in &slots[..2] {
            ensure!(!name.is_empty(), "param {param:?} is empty; name an attribute");
        }
        slots.iter().enumerate().try_for_each(|(place, slot)| slot.check_name(&slots[..place]))
    }
}

impl Contacts<'_> {
    /// A standard point for each query and target that meet, in the order of their indices.
    pub fn pairs(&self, exec: &Exec, seed: u32, slots: PairSlots) -> Result<Geometry> {
        let [query_plane, target_plane] = self.listed(exec)?;
        let (queries, targets, search) = (&*query_plane, &*target_plane, &self.search);
        let (len, own, others) = (queries.len(), &*search.queries, search.targets());
        let [x, y, z, x0, y0, z0, x1, y1, z1, codes] = exec.planes(len, |pair| {
            let query = search.query(queries[pair] as usize);
            query.map_or([0; 10], |query| shared(&query, &others[targets[pair] as usize]))
        })?;
        let codes = codes.words();

        let mut points = Attributes::standard(len);
        let mut write = |name: &str, planes: &[Plane]| {
            points
                .get_mut(name)
                .into_iter()
                .for_each(|it| it.planes_mut().clone_from_slice(planes));
        };
        write("P", &[x, y, z]);
        write(CORNERS[0], &[x0, y0, z0]);
        write(CORNERS[1], &[x1, y1, z1]);
        let seeds = exec.collect(len, |pair| combine(&[seed, queries[pair], targets[pair]]))?;
        write("seed", &[seeds.into()]);
        let frame = [0.0, 0.0, 0.0, 1.0, 1.0, 1.0, 1.0_f32].map(f32::to_bits).into_iter().zip(3..);
        let frame = frame.map(|(default, word)| {
            if own.iter().all(|stored| stored.words()[word] == default) {
                return Ok(Plane::Uniform(default));
            }
            let plane = exec.collect(len, |pair| match codes.get(pair) {
                NO_REGION => default,
                _ => own[queries[pair] as usize].words()[word],
            });
            plane.map(Plane::from)
        });
        let frame = frame.collect::<Result<Vec<_>>>()?;
        write("rot", &frame[..4]);
        write("scale", &frame[4..]);

        let slots = slots.list();
        for (slot, plane) in slots.iter().zip([query_plane, target_plane]) {
            points.set(slot.column(&points)?.with_planes([plane]));
        }
        let of_face: [fn(FaceAxes, usize) -> f64; 4] = [
            |axes, component| axes.outward()[component].into(),
            |axes, _| axes.out as f64,
            |axes, _| axes.along as f64,
            |axes, _| axes.along_sign.into(),
        ];
        let is_written =
            |slot: &Slot| search.contact.mode == ContactMode::Touch && !slot.name.is_empty();
        for (slot, value) in slots[2..].iter().zip(of_face).filter(|(slot, _)| is_written(slot)) {
            let planes = slot.default.iter().enumerate().map(|(component, &default)| {
                let mut words = [slot.ty.encode(default); NO_REGION as usize + 1];
                for (word, face) in words.iter_mut().zip(Face::SIDES) {
                    *word = slot.ty.encode(value(face.axes(), component));
                }
                exec.collect(len, |pair| words[codes.get(pair) as usize])
            });
            points.set(slot.column(&points)?.with_planes(planes.collect::<Result<Vec<_>>>()?));
        }
        Ok(Geometry::cloud(points))
    }

    /// The query and the target of each pair.
    fn listed(&self, exec: &Exec) -> Result<[Buffer<u32>; 2]> {
        let (met, order) = (&*self.met, &*self.order);
        let total = met.iter().map(|met| u64::from(met.count)).sum::<u64>();
        let total = exec.admit(total as f64, PAIR_BYTES, "pairs of boxes")?;
        let [mut queries, mut targets] = exec.buffers::<u32, 2>(total)?;
        let counts = || met.iter().map(|met| met.count as usize);
        split_by(&mut queries, counts()).zip(0..).for_each(|(run, query)| run.fill(query));

        // Each query's own run of targets, in the order that keeps searches within the cache.
        exec.admit_bytes((met.len() + order.len()) as f64 * size_of::<(u32, &[u32])>() as f64)?;
        let mut runs: Vec<_> = split_by(&mut targets, counts()).collect();
        let taken = order.iter().map(|&query| (query, std::mem::take(&mut runs[query as usize])));
        let mut runs: Vec<_> = taken.filter(|(_, run)| !run.is_empty()).collect();
        let meter = Meter::work(exec, STEPS);
        exec.workers.chunks(&mut runs, BOXES_A_TASK / 4, |_, part| {
            meter.run(|steps| {
                for (point, run) in part {
                    let Some(query) = self.search.query(*point as usize) else { continue };
                    let (mut free, mut own) = (run.iter_mut(), Steps::UNLIMITED);
                    self.search.each_met(*point as usize, &query, &mut own, |target, _| {
                        free.next().into_iter().for_each(|slot| *slot = target);
                        if free.len() == 0 {
                            ControlFlow::Break(())
                        } else {
                            ControlFlow::Continue(())
                        }
                    });
                    steps.add(own.taken)?;
                    run.sort_unstable();
                }
                Ok(())
            })
        })?;
        Ok([queries, targets])
    }
}

/// The words of a pair's position and two corners, and the code of the query's face that touches.
#[inline]
fn shared(query: &Query, target: &Stored) -> [u32; 10] {
    let words = |vectors: [Vec3; 3], code: u32| {
        let mut words = [code; 10];
        words[..9].copy_from_slice(bytemuck::cast_slice(&vectors));
        words
    };
    let mut corners = target.corners.map(|corner| corner.as_dvec3());
    let (tested, other) = if query.stored.shares_frame(target) {
        (query.own, target.own())
    } else {
        let (tested, other) = (query.placed.extent, target.place(target.own()).extent);
        if !(query.stored.is_translation() && target.is_translation()) {
            let middle = (0.5 * (tested.centre + other.centre)).as_vec3();
            return words([middle, Vec3::ZERO, Vec3::ZERO], NO_REGION);
        }
        let shift = target.position.as_dvec3() - query.stored.position.as_dvec3();
        corners = corners.map(|corner| corner + shift);
        (tested, other)
    };
    let (offset, reach) = (other.centre - tested.centre, tested.half + other.half);
    let (least, most) = (query.own.centre - query.own.half, query.own.centre + query.own.half);
    let (mut region, mut flush, mut face) = ([DVec3::ZERO; 2], 0, Face::Interior);
    for axis in 0..3 {
        let (mut low, mut high) =
            (max(least[axis], corners[0][axis]), min(most[axis], corners[1][axis]));
        if reach[axis] > 0.0 && offset[axis].abs() == reach[axis] {
            let is_above = offset[axis] > 0.0;
            [low, high] = [corners[usize::from(!is_above)][axis]; 2];
            (flush, face) = (flush + 1, Face::on(axis, is_above));
        } else if high < low {
            [low, high] = [0.5 * (low + high); 2];
        }
        (region[0][axis], region[1][axis]) = (low, high);
    }
    let code = if flush == 1 { face as u32 } else { NO_FACE };
    words([query.stored.position, region[0].as_vec3(), region[1].as_vec3()], code)
}
