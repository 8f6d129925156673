//! Noticing that the steps of f32 have grown coarse for what a cell holds.

use glam::{BVec3, DVec3};
use pcg_kernels::geometry::{Attributes, Frame, Vectors};
use pcg_kernels::math::pow;

use super::{CellContext, Space};
use crate::{Cooked, Geometry, Item, ItemKind, Warning};

/// With fewer steps than this between neighbours, things snap visibly, and random ones start to stack.
const FEWEST_STEPS: f64 = 64.0;
/// The most positions or edges of an item that are read.
const SAMPLES: usize = 64;

/// How fine some content is, and how far out it lies.
struct Grain {
    spacing: f64,
    distance: f64,
}

/// The warning `coarse-positions`, for the first output that earns it. Only a level of squares or
/// cubes has cell space to turn to.
pub(super) fn warning(cell: &CellContext, cooked: &Cooked) -> Option<Warning> {
    let (size, cuts) = (cell.level().cell_size(), cell.min().is_finite_mask());
    let distance = farthest([cell.min(), cell.max()].into_iter(), cuts);
    if distance <= Frame::NEAR || cell.level().space() != Space::World {
        return None;
    }
    let scale = Scale { size, cuts, distance };
    cooked.drawn().find_map(|(name, items)| {
        let grain = items.iter().filter_map(|item| scale.grain(item)).find(Grain::is_coarse)?;
        let (distance, step) = (grain.distance, grain.step());
        let cause = format!(
            "output {name:?} lies {distance:.0} from the origin, where positions move in steps of \
             {step}, which is coarse for how close together they are"
        );
        Some(Warning::new("coarse-positions", cause, r#"give the level "space": "cell""#))
    })
}

impl Grain {
    fn step(&self) -> f64 {
        let distance = self.distance as f32;
        f64::from(distance.next_up() - distance)
    }

    fn is_coarse(&self) -> bool {
        self.distance >= Frame::NEAR && self.spacing < FEWEST_STEPS * self.step()
    }
}

/// A cell's edge, the axes that its level cuts, and how far out its box reaches on those.
struct Scale {
    size: f64,
    cuts: BVec3,
    distance: f64,
}

impl Scale {
    fn grain(&self, item: &Item) -> Option<Grain> {
        match item.kind() {
            ItemKind::Geometry(mesh) if mesh.primitives().len() > 0 => self.of_edges(mesh),
            ItemKind::Geometry(cloud) => self.of_points(&[cloud.planar().points()]),
            ItemKind::Instances(all) => {
                self.of_points(&Vec::from_iter(all.iter().map(|it| &it.pose)))
            }
            ItemKind::Value(_) => None,
        }
    }

    /// Their mean spacing. Positions may be on a GPU, so they are read only if their number alone
    /// suggests a fault. They may then turn out to lie elsewhere, or far beyond the cell.
    fn of_points(&self, sets: &[&Attributes]) -> Option<Grain> {
        let count = sets.iter().map(|points| points.len()).sum::<usize>() as f64;
        let spacing = |extent: DVec3| match extent.max(DVec3::splat(self.size)) {
            room if self.cuts.y => pow(room.element_product() / count, 1.0 / 3.0),
            room => (room.x * room.z / count).sqrt(),
        };
        let suspected = Grain { spacing: spacing(DVec3::ZERO), distance: self.distance };
        let largest = sets.iter().max_by_key(|points| points.len());
        let points = largest.filter(|_| count > 0.0 && suspected.is_coarse())?;
        let positions = positions(points)?;
        let places = sample(points.len()).map(|point| positions.get(point));
        let places = Vec::from_iter(places.filter(|place| place.is_finite()));
        let [min, max] = [DVec3::min, DVec3::max].map(|end| places.iter().copied().reduce(end));
        let distance = farthest(places.into_iter(), self.cuts);
        Some(Grain { spacing: spacing(max? - min?), distance })
    }

    /// The median length of those that have any. Where some have collapsed, the rest are a step long.
    fn of_edges(&self, mesh: &Geometry) -> Option<Grain> {
        let (positions, topology) = (positions(mesh.planar().points())?, mesh.planar().topology());
        let edge = |primitive| {
            let points = topology.points(primitive);
            let ends = points.get(primitive % points.len().saturating_sub(1).max(1)..)?;
            let ends = ends.first_chunk::<2>()?.map(|point| positions.get(point as usize));
            (ends[0].is_finite() && ends[1].is_finite()).then_some(ends)
        };
        let edges = Vec::from_iter(sample(mesh.primitives().len()).filter_map(edge));
        let lengths = edges.iter().map(|[from, to]| from.distance(*to));
        let mut lengths = Vec::from_iter(lengths.filter(|&length| length > 0.0));
        lengths.sort_unstable_by(f64::total_cmp);
        let spacing = lengths.get(lengths.len() / 2).copied().unwrap_or(0.0);
        Some(Grain { spacing, distance: farthest(edges.into_iter().flatten(), self.cuts) })
    }
}

/// An odd stride does not keep to one column of a lattice of the usual sizes.
fn sample(len: usize) -> impl Iterator<Item = usize> {
    (0..len).step_by(len.div_ceil(SAMPLES) | 1)
}

fn positions(points: &Attributes) -> Option<Vectors<'_>> {
    Some(points.require_vector("P").ok()?.vectors())
}

fn farthest(places: impl Iterator<Item = DVec3>, cuts: BVec3) -> f64 {
    places.map(|it| DVec3::select(cuts, it.abs(), DVec3::ZERO).max_element()).fold(0.0, f64::max)
}
