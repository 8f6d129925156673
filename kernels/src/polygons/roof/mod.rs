//! Pitched roofs on any footprint: its straight skeleton, raised.

mod eaves;
mod gables;

use glam::{DVec2, DVec3};
use rustc_hash::FxHashMap;

use super::outlines::{Incline, Outlines, Polygon};
use super::patch::Patch;
use super::skeleton::{Shake, Skeleton};
use crate::geometry::{Column, Domain, Geometry, Numbers, Type};
use crate::meter::Meter;
use crate::{Exec, Result, ensure, math};
use gables::Gable;

/// A footprint is uneven if a corner is further from its plane than this, and than rounding explains.
const UNEVEN: f64 = 0.01;

/// The widest gap that is closed to mend an outline, as a multiple of its rounding.
const COARSEST: f64 = 8.0;

/// How to roof footprints.
#[derive(Clone, Copy, Debug)]
pub struct Roof<'a> {
    /// Whether hip ends become gables.
    pub is_gabled: bool,
    /// The slope of each primitive's roof, in degrees.
    pub pitch: Numbers<'a>,
    /// How far above each primitive its walls end.
    pub lift: Numbers<'a>,
    /// How far the eaves reach beyond the walls.
    pub overhang: f64,
}

/// One polygon's roof, and what turns a skeleton's nodes into its points.
struct Covering {
    patch: Patch,
    /// 1 for each triangle of a gable, and 0 for the others.
    is_gable: Vec<u32>,
    base: Incline,
    /// The height of the eaves above the base.
    eaves: f64,
    slope: f64,
}

impl Roof<'_> {
    /// How far from its footprint a corner of the eaves can be.
    pub fn furthest_eaves(overhang: f64) -> f64 {
        overhang * (1.0 + eaves::MITRE_LIMIT)
    }

    /// The roofs, and the first primitive whose corners are in no one plane, if there is one.
    pub fn cover(&self, exec: &Exec, footprints: &Geometry) -> Result<(Geometry, Option<usize>)> {
        let outlines = Outlines::of(exec, footprints)?;
        let work = Meter::work(exec, "comparisons of reflex corners with edges");
        let cover = |polygon: Polygon| {
            let roof = self.covering(exec, polygon, &work)?;
            let is_uneven = !roof.is_gable.is_empty() && is_uneven(polygon, roof.base);
            Ok((roof, is_uneven.then(|| polygon.primitive())))
        };
        let roofs = outlines.map(exec, cover, |(roof, _)| roof.patch.points.len())?;
        let patches: Vec<_> = roofs.iter().map(|(roof, _)| &roof.patch).collect();
        let (mut mesh, triangles) = Patch::join(exec, &outlines, &patches)?;
        let roofs = &roofs;
        let flags = triangles.fill(exec, |roof| move |rank| [roofs[roof].0.is_gable[rank]])?;
        mesh[Domain::Primitive].set_slot(Column::new("gable", Type::Bool, flags))?;
        Ok((mesh, roofs.iter().find_map(|&(_, uneven)| uneven)))
    }

    fn covering(&self, exec: &Exec, polygon: Polygon, work: &Meter) -> Result<Covering> {
        let primitive = polygon.primitive();
        let (pitch, lift) = (self.pitch.get(primitive), self.lift.get(primitive));
        ensure!(
            (0.0..90.0).contains(&pitch),
            "\"pitch\" is {pitch} on primitive {primitive}, but must be 0 or more and below 90"
        );
        ensure!(
            lift.is_finite(),
            "\"lift\" is {lift} on primitive {primitive}, but must be finite"
        );
        let slope = math::tan(pitch.to_radians());
        let (base, eaves) = (polygon.incline(), lift - slope * self.overhang);
        let mut roof = Covering { patch: Patch::default(), is_gable: vec![], base, eaves, slope };

        let (mut pieces, mut rounding) = (polygon.pieces(exec)?, polygon.rounding());
        if self.overhang > 0.0 {
            let grow =
                |it| eaves::overhanging(exec, &eaves::walls(it, rounding), self.overhang, rounding);
            let grown = pieces.iter().map(grow).collect::<Result<Vec<_>>>()?;
            pieces = grown.into_iter().flatten().collect();
            // The eaves have been rounded again, perhaps further from the origin.
            rounding = 2.0 * rounding + self.overhang * f64::from(f32::EPSILON);
        }
        let mut pending: Vec<_> = pieces.into_iter().rev().map(|piece| (piece, rounding)).collect();
        while let Some((piece, snap)) = pending.pop() {
            let rings = eaves::walls(&piece, snap);
            if rings.is_empty() {
                continue;
            }
            // Mending comes before the other kind of shake, as the bytes of mended roofs are fixed.
            let can_mend = snap < COARSEST * rounding;
            let skeleton = match can_mend {
                true => Skeleton::by(exec, Shake::Even, &rings, snap, work)?,
                false => Skeleton::of(exec, &rings, snap, work)?,
            };
            let Some(mut skeleton) = skeleton else {
                // Storing and straightening can push the sides of a hairline gap across each other.
                ensure!(
                    can_mend,
                    "found no sound roof for primitive {primitive}; remove its finest details, as \
                     polygonBoolean does with a larger \"snapDistance\""
                );
                let mended = eaves::united(exec, &rings, &[], 2.0 * snap)?;
                pending.extend(mended.into_iter().rev().map(|piece| (piece, 2.0 * snap)));
                continue;
            };
            let gables = self.is_gabled.then(|| gables::raise(&mut skeleton, self.overhang));
            roof.add_slopes(&skeleton);
            gables.iter().flatten().for_each(|gable| roof.add_gable(&skeleton, gable));
        }
        Ok(roof)
    }
}

fn is_uneven(polygon: Polygon, base: Incline) -> bool {
    let slack = UNEVEN + polygon.rounding() * base.gradient.length();
    let is_off = |corner: DVec3| (corner.z - base.height(corner.truncate())).abs() > slack;
    polygon.rings().any(|ring| polygon.corners(ring).any(is_off))
}

impl Covering {
    fn raised(&self, node: DVec3) -> DVec3 {
        node.with_z(self.base.height(node.truncate()) + self.eaves + self.slope * node.z)
    }

    fn add_slopes(&mut self, skeleton: &Skeleton) {
        let (mut points, stretch) = (FxHashMap::default(), (1.0 + self.slope * self.slope).sqrt());
        for &(face, triangle) in &skeleton.triangles {
            let line = skeleton.lines[face];
            let gradient = self.base.gradient + line.along.perp() * self.slope;
            let normal = (-gradient).extend(1.0).normalize();
            let triangle = triangle.map(|node| {
                *points.entry((face, node)).or_insert_with(|| {
                    let node = skeleton.nodes[node];
                    let along = line.along.dot(node.truncate() - line.start);
                    self.patch.add(self.raised(node), normal, DVec2::new(along, node.z * stretch))
                })
            });
            self.patch.triangles.push(triangle);
            self.is_gable.push(0);
        }
    }

    fn add_gable(&mut self, skeleton: &Skeleton, &Gable { edge, corners }: &Gable) {
        let along = skeleton.lines[edge].along;
        let triangle = corners.map(|node| {
            let way = node - corners[0];
            let uv = DVec2::new(along.dot(way.truncate()), way.z * self.slope);
            self.patch.add(self.raised(node), -along.perp().extend(0.0), uv)
        });
        self.patch.triangles.push(triangle);
        self.is_gable.push(1);
    }
}
