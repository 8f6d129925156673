//! The origin that an item's positions are offsets from, and moving it to another.

use glam::DVec3;
use pcg_kernels::geometry::{self as planar, Column, Domain, Frame};
use pcg_kernels::spatial::Aabb;
use pcg_kernels::{Exec, Fault, MORSEL, Result, ensure};

use super::{Batch, Geometry, Item, ItemKind};

/// The low and high corner of a box in the world.
pub(crate) type Corners = [DVec3; 2];

impl Geometry {
    /// Gives each point's place in the world, if it has a `P`.
    pub(crate) fn places(&self) -> Option<impl Fn(usize) -> DVec3 + Sync + use<'_>> {
        let offsets = self.planar().points().require_vector("P").ok()?.vectors();
        let (precise, origin) = (self.precise_positions(), self.origin());
        Some(move |point| precise.map_or_else(|| offsets.get(point) + origin, |it| it[point]))
    }

    /// Whether its `P` is all that is known of its places, and is measured from `origin`.
    pub(crate) fn is_at(&self, origin: DVec3) -> bool {
        self.origin() == origin && self.precise_positions().is_none()
    }

    /// The same places as offsets in `frame`, on these domains.
    pub(crate) fn moved(&self, exec: &Exec, frame: &Frame, domains: &[Domain]) -> Result<Self> {
        let mut moved = self.planar().clone();
        for &domain in domains {
            let (elements, len) = (&mut moved[domain], self.planar()[domain].len());
            let precise = self.precise_positions().filter(|_| domain == Domain::Point);
            let Some(position) = elements.position() else {
                let is_odd = domain == Domain::Point && elements.get("P").is_some();
                ensure!(!is_odd, "in cell space, point attribute \"P\" must be f32x3");
                continue;
            };
            elements.set(match precise {
                Some(places) => narrowed(exec, frame, position, places)?,
                None => frame.take(exec, position, len, self.origin())?,
            });
        }
        Ok(self.with_planar(moved).at(frame.origin))
    }

    /// The same, but it keeps the places of the `original` if its `P` has lost some of those.
    fn keeping_places(self, exec: &Exec, original: &Self) -> Result<Self> {
        let (len, Some((old, new))) = (self.points().len(), original.places().zip(self.places()))
        else {
            return Ok(self);
        };
        let differs = |point| (old(point).cmpne(new(point)) & !old(point).is_nan_mask()).any();
        let is_lossy = (0..len).any(differs);
        drop(new);
        if !is_lossy {
            return Ok(self);
        }
        exec.admit_bytes((len * size_of::<DVec3>()) as f64)?;
        Ok(self.with_precise_positions((0..len).map(old).collect()))
    }
}

fn narrowed(exec: &Exec, frame: &Frame, position: &Column, places: &[DVec3]) -> Result<Column> {
    let offsets = |point: usize| [0, 1, 2].map(|axis| frame.offset(axis, places[point][axis]));
    let rest = position.planes()[3..].iter().cloned();
    Ok(position.with_planes(exec.planes(places.len(), offsets)?.into_iter().chain(rest)))
}

impl Batch {
    fn moved(&self, exec: &Exec, frame: &Frame) -> Result<Self> {
        let (mut pose, old) = (self.pose.clone(), self.transforms());
        let position = frame.take(exec, pose.require("P")?, self.len(), self.origin)?;
        let offsets = [0, 1, 2].map(|axis| position.planes()[axis].words());
        let transforms = exec.collect(self.len(), |instance| {
            let mut words = old[instance].to_cols_array().map(f32::to_bits);
            words[12..15].copy_from_slice(&offsets.map(|axis| axis.get(instance)));
            words
        })?;
        pose.set(position);
        let transforms = transforms.cast::<u32>().into();
        Ok(Self { transforms, pose, origin: frame.origin, ..self.clone() })
    }
}

impl Item {
    /// Its geometry, or a cloud for each batch.
    pub(super) fn placed(&self) -> Vec<Geometry> {
        let cloud =
            |it: &Batch| Geometry::new(planar::Geometry::cloud(it.pose.clone())).at(it.origin);
        let clouds = self.as_instances().into_iter().flatten().map(cloud);
        self.as_geometry().cloned().into_iter().chain(clouds).collect()
    }

    /// Whether all its positions are offsets from `origin`, and no more is known of them.
    pub(crate) fn is_at(&self, origin: DVec3) -> bool {
        match self.kind() {
            ItemKind::Geometry(geometry) => geometry.is_at(origin),
            ItemKind::Instances(batches) => batches.iter().all(|batch| batch.origin == origin),
            ItemKind::Value(_) => true,
        }
    }

    /// The origin of its geometry, or of its first batch.
    pub(crate) fn origin(&self) -> Option<DVec3> {
        let of_batch = || Some(self.as_instances()?.first()?.origin);
        self.as_geometry().map(Geometry::origin).or_else(of_batch)
    }

    /// Says that its offsets, as they are, are from `origin`. Precise positions are places already.
    pub(crate) fn at(&self, origin: DVec3) -> Self {
        let kind = match self.kind() {
            _ if self.is_at(origin) => return self.clone(),
            ItemKind::Geometry(geometry) if geometry.precise_positions().is_none() => {
                ItemKind::Geometry(geometry.clone().at(origin))
            }
            ItemKind::Instances(batches) => ItemKind::Instances(
                batches.iter().map(|it| Batch { origin, ..it.clone() }).collect(),
            ),
            _ => return self.clone(),
        };
        Self::new(kind, self.tags())
    }

    /// The same places as offsets in `frame`.
    pub(crate) fn moved(&self, exec: &Exec, frame: &Frame) -> Result<Self> {
        self.moved_with(exec, frame, |moved, _| Ok(moved))
    }

    /// [`moved`](Self::moved), for an output. A level that reads it gets its places unrounded.
    pub(crate) fn moved_losslessly(&self, exec: &Exec, frame: &Frame) -> Result<Self> {
        self.moved_with(exec, frame, |moved, original| moved.keeping_places(exec, original))
    }

    fn moved_with(
        &self,
        exec: &Exec,
        frame: &Frame,
        finish: impl Fn(Geometry, &Geometry) -> Result<Geometry>,
    ) -> Result<Self> {
        // Beside precise positions, a `P` at the world's origin holds their rounding.
        let is_world = frame.origin == DVec3::ZERO && !frame.snaps;
        let is_rounded =
            is_world && self.as_geometry().is_some_and(|it| it.origin() == frame.origin);
        let kind = match self.kind() {
            _ if is_rounded || self.is_at(frame.origin) => return Ok(self.clone()),
            ItemKind::Geometry(geometry) => {
                ItemKind::Geometry(finish(geometry.moved(exec, frame, &Domain::ALL)?, geometry)?)
            }
            ItemKind::Instances(batches) => {
                let moved = batches.iter().map(|batch| batch.moved(exec, frame));
                ItemKind::Instances(moved.collect::<Result<_>>()?)
            }
            ItemKind::Value(_) => return Ok(self.clone()),
        };
        let moved = Self::new(kind, self.tags());
        moved.charge(exec).map(|()| moved)
    }
}

/// The box around the items' points and instances, on each axis that has a finite coordinate.
pub(crate) fn extent(exec: &Exec, items: &[Item]) -> Result<Option<Corners>> {
    let own = |at: DVec3| {
        let or = |none| DVec3::select(at.is_finite_mask(), at, none);
        Aabb { min: or(Aabb::EMPTY.min), max: or(Aabb::EMPTY.max) }
    };
    let mut whole = Aabb::EMPTY;
    for geometry in items.iter().flat_map(Item::placed) {
        let Some(place) = geometry.places() else { continue };
        let parts = exec.workers.morsels(geometry.points().len(), MORSEL, |points| {
            Ok::<_, Fault>(points.map(&place).map(own).fold(Aabb::EMPTY, Aabb::union))
        })?;
        whole = parts.into_iter().fold(whole, Aabb::union);
    }
    Ok((whole != Aabb::EMPTY).then_some([whole.min, whole.max]))
}
