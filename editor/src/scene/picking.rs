//! Finding the ground, or an instance, along a ray.

use std::sync::{Arc, OnceLock, Weak};

use pcg_engine::glam::{DVec3, Mat4, Vec3};
use pcg_engine::io::{Mode, Model};
use pcg_engine::world::{Hit, HitShape};
use pcg_engine::{Batch, Cooked, Geometry, Id, Item};

use super::{Assets, Bounds};

/// How many triangles share a box, and how many of those boxes share a larger one.
const RUN: usize = 32;

#[derive(Clone, Copy, Debug)]
pub struct Ray {
    pub origin: DVec3,
    /// Of unit length.
    pub direction: Vec3,
}

/// What one cook or cell draws.
pub struct Pickable {
    pub cooked: Cooked,
    level: Option<usize>,
    surfaces: Vec<Surface>,
}

/// A geometry's polygons. They are indexed when a ray first comes near.
struct Surface {
    geometry: Geometry,
    bounds: Bounds,
    index: OnceLock<Index>,
}

struct Index {
    triangles: Vec<[Vec3; 3]>,
    /// Round each run of them, and round each run of those runs.
    boxes: [Vec<Bounds>; 2],
}

/// All that is in view.
#[derive(Default)]
pub struct Scenery {
    pub pickables: Vec<Arc<Pickable>>,
    pub assets: Assets,
}

/// An instance.
#[derive(Clone)]
pub struct Picked {
    pub level: Option<usize>,
    pub output: String,
    pub batch: Batch,
    pub index: usize,
    pub id: Option<Id>,
    pub position: DVec3,
    /// Those of its model's box, from its position.
    pub corners: [Vec3; 8],
    source: Weak<Pickable>,
}

impl Ray {
    pub fn at(self, distance: f32) -> DVec3 {
        self.origin + (self.direction * distance).as_dvec3()
    }

    /// Where it meets the level plane at a height.
    pub fn at_height(self, height: f64) -> Option<DVec3> {
        let distance = (height - self.origin.y) as f32 / self.direction.y;
        (distance > 0.0 && distance.is_finite()).then(|| self.at(distance).with_y(height))
    }
}

impl Pickable {
    pub fn new(cooked: Cooked, level: Option<usize>) -> Self {
        let items = cooked.scene().into_iter().flatten().flat_map(|(_, items)| items);
        let geometries =
            items.filter_map(Item::as_geometry).filter(|it| !it.primitive_counts().is_empty());
        let surface = |geometry: &Geometry| {
            let [min, max] = geometry.bounds()?.map(Vec3::from);
            Some(Surface {
                geometry: geometry.clone(),
                bounds: Bounds { min, max },
                index: OnceLock::new(),
            })
        };
        Self { surfaces: geometries.filter_map(surface).collect(), cooked, level }
    }
}

impl Scenery {
    /// Where a ray first meets a polygon. Instances do not count.
    pub fn ground(&self, ray: Ray) -> Option<DVec3> {
        self.distance_to_ground(ray).map(|distance| ray.at(distance))
    }

    /// The same place, on top of the ground if there is any there.
    pub fn draped(&self, place: DVec3) -> DVec3 {
        let tops = self.pickables.iter().flat_map(|pickable| {
            let origin = DVec3::from(pickable.cooked.origin());
            let at = (place - origin).as_vec3();
            let is_under =
                move |it: &&Surface| at.clamp(it.bounds.min, it.bounds.max).with_y(at.y) == at;
            pickable.surfaces.iter().filter(is_under).filter_map(move |surface| {
                let start = at.with_y(surface.bounds.max.y + 1.0);
                Some(origin.y + f64::from(start.y - surface.hit(start, Vec3::NEG_Y, f32::MAX)?))
            })
        });
        place.with_y(tops.reduce(f64::max).unwrap_or(place.y))
    }

    fn distance_to_ground(&self, ray: Ray) -> Option<f32> {
        let surfaces = self.pickables.iter().flat_map(|pickable| {
            let start = (ray.origin - DVec3::from(pickable.cooked.origin())).as_vec3();
            let surfaces = pickable.surfaces.iter();
            surfaces
                .filter_map(move |it| Some((entry(it.bounds, start, ray.direction)?, start, it)))
        });
        let mut surfaces = Vec::from_iter(surfaces);
        surfaces.sort_by(|a, b| a.0.total_cmp(&b.0));
        surfaces.into_iter().fold(None, |nearest, (entry, start, surface)| {
            let limit = nearest.unwrap_or(f32::MAX);
            (entry < limit).then(|| surface.hit(start, ray.direction, limit)).flatten().or(nearest)
        })
    }

    /// The first instance whose box a ray enters, unless the ground hides that.
    pub fn instance(&self, ray: Ray) -> Option<Picked> {
        let limit = self.distance_to_ground(ray).map_or(f64::INFINITY, f64::from);
        let hits = self.pickables.iter().filter_map(|pickable| {
            let shape = |asset: &str| {
                let batch = batches(&pickable.cooked).find(|it| it.asset_id() == asset);
                let bounds = batch.map(|it| self.bounds(it)).filter(|it| !it.is_empty());
                bounds.map_or(HitShape::Nothing, |it| {
                    HitShape::Box(it.min.as_dvec3().into(), it.max.as_dvec3().into())
                })
            };
            let (search, direction) = (pickable.cooked.search(), ray.direction.as_dvec3());
            Some((
                pickable,
                search.first_along(ray.origin.into(), direction.into(), limit, shape).ok()??,
            ))
        });
        let (pickable, hit) = hits.min_by(|a, b| a.1.distance().total_cmp(&b.1.distance()))?;
        self.picked(pickable, &hit)
    }

    /// The instance with an id, or with none the nearest, within a distance of a place.
    pub fn instance_near(&self, place: DVec3, distance: f64, id: Option<Id>) -> Option<Picked> {
        let hits = self.pickables.iter().flat_map(|pickable| {
            let hits = pickable.cooked.search().within(place.into(), distance).unwrap_or_default();
            hits.into_iter().find(|it| id.is_none() || it.id() == id).map(|hit| (pickable, hit))
        });
        let (pickable, hit) = hits.min_by(|a, b| a.1.distance().total_cmp(&b.1.distance()))?;
        self.picked(pickable, &hit)
    }

    /// Whether the cook that gave an instance is still in view.
    pub fn holds(&self, picked: &Picked) -> bool {
        self.pickables.iter().any(|it| Arc::as_ptr(it) == picked.source.as_ptr())
    }

    fn picked(&self, pickable: &Arc<Pickable>, hit: &Hit) -> Option<Picked> {
        let batch = pickable.cooked.instances(hit.output()).ok()?.nth(hit.batch())?;
        let transform: Mat4 = batch.transforms()[hit.index()];
        Some(Picked {
            level: pickable.level,
            output: hit.output().to_owned(),
            index: hit.index(),
            id: hit.id(),
            position: hit.position().into(),
            corners: self.bounds(batch).corners().map(|it| transform.transform_vector3(it)),
            batch: batch.clone(),
            source: Arc::downgrade(pickable),
        })
    }

    /// Of what a batch is drawn with.
    fn bounds(&self, batch: &Batch) -> Bounds {
        let of =
            |model: &Model| Bounds::of(model.parts().iter().flat_map(|it| it.positions()).copied());
        match (self.assets.get(batch.asset_id()), batch.mesh()) {
            (Some(model), _) => of(model),
            (None, Some(mesh)) => Bounds::of(mesh.bounds().into_iter().flatten().map(Vec3::from)),
            (None, None) => of(&Model::placeholder(batch.asset_id())),
        }
    }
}

fn batches(cooked: &Cooked) -> impl Iterator<Item = &Batch> {
    cooked.outputs().flat_map(|(_, items)| items).filter_map(Item::as_instances).flatten()
}

impl Surface {
    /// The distance to the nearest triangle, if that is under a limit.
    fn hit(&self, start: Vec3, direction: Vec3, limit: f32) -> Option<f32> {
        let Index { triangles, boxes: [small, large] } =
            self.index.get_or_init(|| Index::of(&self.geometry));
        let enters = |bounds: Bounds| entry(bounds, start, direction).is_some_and(|it| it < limit);
        let run = |place: usize, len: usize| place * RUN..(place * RUN + RUN).min(len);
        let runs =
            (0..large.len()).filter(|&it| enters(large[it])).flat_map(|it| run(it, small.len()));
        let near = runs
            .filter(|&it| enters(small[it]))
            .flat_map(|it| &triangles[run(it, triangles.len())]);
        near.filter_map(|it| crossing(*it, start, direction))
            .filter(|&it| it < limit)
            .reduce(f32::min)
    }
}

impl Index {
    /// Meshers give triangles that are near each other one after another, so runs of them are small.
    fn of(geometry: &Geometry) -> Self {
        let model = Model::from_geometry(geometry).ok();
        let parts = model.iter().flat_map(Model::parts).filter(|it| it.mode() == Mode::Triangles);
        let triangles = Vec::from_iter(parts.flat_map(|part| {
            part.indices().as_chunks().0.iter().map(|it| it.map(|at| part.positions()[at as usize]))
        }));
        let small = Vec::from_iter(
            triangles.chunks(RUN).map(|it| Bounds::of(it.as_flattened().iter().copied())),
        );
        let large = small
            .chunks(RUN)
            .map(|it| it.iter().copied().fold(Bounds::EMPTY, Bounds::union))
            .collect();
        Self { boxes: [small, large], triangles }
    }
}

/// How far a ray goes before it is in a box.
fn entry(bounds: Bounds, start: Vec3, direction: Vec3) -> Option<f32> {
    let (mut enters, mut leaves) = (0.0_f32, f32::MAX);
    for axis in 0..3 {
        let [low, high] = [bounds.min, bounds.max].map(|it| it[axis] - start[axis]);
        if direction[axis] != 0.0 {
            let [a, b] = [low, high].map(|it| it / direction[axis]);
            (enters, leaves) = (enters.max(a.min(b)), leaves.min(a.max(b)));
        } else if low > 0.0 || high < 0.0 {
            return None;
        }
    }
    // A level surface has a box of no height, which rounding could miss.
    (enters <= leaves * 1.0001).then_some(enters)
}

/// How far a ray goes to either side of a triangle, by Möller and Trumbore's method.
fn crossing([a, b, c]: [Vec3; 3], start: Vec3, direction: Vec3) -> Option<f32> {
    const OVERLAP: f32 = 1e-4;
    let (first, second, from) = (b - a, c - a, start - a);
    let (across, up) = (direction.cross(second), from.cross(first));
    let scale = first.dot(across).recip();
    let [u, v, distance] =
        [from.dot(across), direction.dot(up), second.dot(up)].map(|it| it * scale);
    (u >= -OVERLAP && v >= -OVERLAP && u + v <= 1.0 + OVERLAP && distance >= 0.0)
        .then_some(distance)
}
