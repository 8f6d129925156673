//! Finding a batch's instances by where they are.

use std::sync::OnceLock;

use glam::{DVec3, Mat4, Vec3};

use super::Batch;

/// The most instances that are tried one by one.
const LEAF: usize = 16;
/// Widens an extent by more than any rounding in a test of one instance.
const SLACK: f64 = 1e-9;

/// What bounds some instances, whatever shape their asset has.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Extent {
    low: Vec3,
    high: Vec3,
    /// The largest magnitude of each entry of their first three columns.
    stretch: [Vec3; 3],
}

/// A batch's instances, halved again and again. Only its root is made until a search gets past that.
/// Building starts no parallel work, so a thread that waits for it cannot deadlock.
#[derive(Debug)]
pub(crate) struct InstanceTree {
    root: Extent,
    branches: OnceLock<Branches>,
    mesh_box: OnceLock<Option<[DVec3; 2]>>,
}

#[derive(Debug)]
struct Branches {
    /// The instances whose transforms are finite.
    order: Vec<u32>,
    /// Node `n` has the children `2n` and `2n + 1`, each with half of its part of `order`.
    extents: Vec<Extent>,
}

impl Extent {
    const EMPTY: Self =
        Self { low: Vec3::INFINITY, high: Vec3::NEG_INFINITY, stretch: [Vec3::ZERO; 3] };

    fn of<'a>(transforms: impl Iterator<Item = &'a Mat4>) -> Self {
        let one = |it: &Mat4| Self {
            low: it.w_axis.truncate(),
            high: it.w_axis.truncate(),
            stretch: [it.x_axis, it.y_axis, it.z_axis].map(|axis| axis.truncate().abs()),
        };
        transforms.map(one).fold(Self::EMPTY, Self::join)
    }

    fn join(self, other: Self) -> Self {
        Self {
            low: self.low.min(other.low),
            high: self.high.max(other.high),
            stretch: [0, 1, 2].map(|axis| self.stretch[axis].max(other.stretch[axis])),
        }
    }

    /// A box around the instances, if their asset goes no further than `reach` along its own axes.
    pub fn around(&self, reach: DVec3) -> [DVec3; 2] {
        let [x, y, z] = self.stretch.map(|axis| axis.as_dvec3());
        let margin = x * reach.x + y * reach.y + z * reach.z;
        let [low, high] = [self.low.as_dvec3() - margin, self.high.as_dvec3() + margin];
        let slack = low.abs().max(high.abs()) * SLACK;
        [low - slack, high + slack]
    }
}

impl InstanceTree {
    pub fn new(batch: &Batch) -> Self {
        let root = Extent::of(batch.transforms().iter().filter(|it| it.is_finite()));
        Self { root, branches: OnceLock::new(), mesh_box: OnceLock::new() }
    }

    /// The box around the finite points of the batch's mesh, if it has any.
    pub fn mesh_box(&self, batch: &Batch) -> Option<[DVec3; 2]> {
        let measure = || Some(batch.mesh()?.bounds()?.map(|it| Vec3::from(it).as_dvec3()));
        *self.mesh_box.get_or_init(measure)
    }

    /// Visits at least the instances that are within `limit`, near ones early. `gap` gives the least
    /// distance to anything in an extent, or `None` if nothing there counts. `visit` may lower the limit.
    pub fn search(
        &self,
        batch: &Batch,
        limit: &mut f64,
        gap: impl Fn(&Extent) -> Option<f64>,
        mut visit: impl FnMut(usize, &mut f64),
    ) {
        let is_empty = self.root.low.x > self.root.high.x;
        let Some(first) = gap(&self.root).filter(|gap| gap <= limit && !is_empty) else { return };
        let Branches { order, extents } =
            self.branches.get_or_init(|| Branches::new(batch.transforms()));
        let mut pending = vec![(first, 1, &order[..])];
        while let Some((least, node, members)) = pending.pop() {
            if least > *limit {
                continue;
            }
            if members.len() <= LEAF {
                members.iter().for_each(|&index| visit(index as usize, limit));
                continue;
            }
            let (left, right) = members.split_at(members.len() / 2);
            let mut halves = [(2 * node, left), (2 * node + 1, right)]
                .map(|(node, members)| Some((gap(&extents[node])?, node, members)));
            if matches!(halves, [Some(left), Some(right)] if left.0 < right.0) {
                halves.reverse();
            }
            pending.extend(halves.into_iter().flatten());
        }
    }
}

impl Branches {
    fn new(transforms: &[Mat4]) -> Self {
        let finite = transforms.iter().zip(0..).filter(|(it, _)| it.is_finite());
        let mut places = Vec::from_iter(finite.map(|(it, index)| (it.w_axis.truncate(), index)));
        let mut extents = vec![Extent::EMPTY; 2 * places.len().div_ceil(LEAF).next_power_of_two()];
        split(transforms, &mut places, 1, &mut extents);
        Self { order: places.iter().map(|&(_, index)| index).collect(), extents }
    }
}

fn split(transforms: &[Mat4], places: &mut [(Vec3, u32)], node: usize, extents: &mut [Extent]) {
    if places.len() <= LEAF {
        extents[node] = Extent::of(places.iter().map(|&(_, index)| &transforms[index as usize]));
        return;
    }
    let widen = |[low, high]: [Vec3; 2], it: &(Vec3, u32)| [low.min(it.0), high.max(it.0)];
    let [low, high] = places.iter().fold([places[0].0; 2], widen);
    let (axis, half) = ((high - low).max_position(), places.len() / 2);
    places.select_nth_unstable_by(half, |a, b| a.0[axis].total_cmp(&b.0[axis]));
    let (left, right) = places.split_at_mut(half);
    split(transforms, left, 2 * node, extents);
    split(transforms, right, 2 * node + 1, extents);
    extents[node] = extents[2 * node].join(extents[2 * node + 1]);
}
