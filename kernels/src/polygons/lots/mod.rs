//! Dividing blocks into lots that face their streets.
//!
//! A block's `rim` is parted into sides at its corners and where the `streets` leave it. Its
//! straight skeleton gives each side one of the `strips`, along which `claims` are spaced. All of
//! their lines cut the block into `cells`, and `allot` shares those out. `block` runs these steps.

mod allot;
mod block;
mod cells;
mod claims;
mod rim;
mod site;
mod streets;
mod strips;

use glam::DVec3;

use super::canonical::Piece;
use super::loops::{Projection, on_pin};
use super::outlines::{Outlines, Polygon, unflattened, widened};
use crate::geometry::{Attributes, Column, Domain, Geometry, Numbers};
use crate::meter::Meter;
use crate::paths::Blocks;
use crate::rotation::{LocalAxis, orient};
use crate::{Exec, Result, ensure};
use block::{Division, Plan};
use claims::Spacing;
use site::Site;
use streets::{PARTS, Streets};

/// The least width and depth of a lot, as multiples of how finely its corners can be stored.
const LEAST_SIZE: f64 = 64.0;

/// How to divide blocks.
#[derive(Clone, Copy, Debug)]
pub struct Lots<'a> {
    /// The frontage to aim for, in each primitive.
    pub width: Numbers<'a>,
    /// How far lots go back, or 0 for the middle of the block.
    pub depth: f64,
    /// The spread of widths, from 0 to 1.
    pub variation: f64,
    /// The least area of a lot.
    pub min_area: f64,
    /// How near to a street frontage is.
    pub street_distance: f64,
    /// What the widths and the sites' seeds are drawn from, with each block's outline.
    pub seed: u32,
}

impl Lots<'_> {
    /// The lots, their sites, and the rest of the blocks. Without streets, every outline is one.
    /// If no edge is near enough to a street, it also gives the distance of the nearest.
    pub fn split(
        &self,
        exec: &Exec,
        blocks: &Geometry,
        streets: Option<&Geometry>,
    ) -> Result<([Geometry; 3], Option<f64>)> {
        let outlines = Outlines::of(exec, blocks)?;
        let streets = streets.map(|streets| Streets::of(exec, streets, self.street_distance));
        let streets = on_pin("streets", streets.transpose())?;
        let work = Meter::work(exec, "steps in dividing blocks");
        let divide = |polygon: Polygon| self.divide(exec, polygon, streets.as_ref(), &work);
        let size = |it: &Division| {
            it.lots.iter().chain(&it.rest).flat_map(Piece::rings).map(Vec::len).sum()
        };
        let divisions = outlines.map(exec, divide, size)?;
        let unreached = streets.filter(|_| !divisions.iter().any(|it| it.has_frontage));
        let gap = unreached.and_then(|streets| {
            streets.gap(divisions.iter().enumerate().flat_map(|(polygon, division)| {
                let step = self.width.get(outlines.get(polygon).primitive()) / PARTS;
                division.rest.iter().flat_map(Piece::rings).map(move |ring| (widened(ring), step))
            }))
        });

        let count = |polygon: usize| Ok(divisions[polygon].sites.len() as f64);
        let of_polygon = Blocks::new(exec, divisions.len(), size_of::<Site>(), "lots", count)?;
        let (mut lots, mut sites, mut rest) = (Vec::new(), Vec::new(), Vec::new());
        for division in divisions {
            lots.push(division.lots);
            sites.extend(division.sites);
            rest.push(division.rest);
        }
        let height = |polygon: usize| outlines.get(polygon).height();
        let write = |parts: &[Vec<Piece>]| -> Result<Geometry> {
            let (mut rings, of_polygon) = Projection::Xz.write(exec, blocks, parts, height)?;
            outlines.carry(exec, &of_polygon, &mut rings[Domain::Primitive]).map(|()| rings)
        };

        let mut points = Attributes::standard(sites.len());
        outlines.carry(exec, &of_polygon, &mut points)?;
        place(exec, &sites, |site| height(of_polygon.owner(site)), &mut points)?;
        let pieces = lots.iter().flatten().zip(0..);
        let of_ring: Vec<u32> =
            pieces.flat_map(|(lot, site)| lot.rings().map(move |_| site)).collect();
        let mut lots = write(&lots)?;
        for column in measures(exec, &sites)? {
            lots[Domain::Primitive].set_slot(column.gather(exec, &of_ring)?)?;
            points.set_slot(column)?;
        }
        let mut sites = Geometry::cloud(points);
        sites[Domain::Detail] = lots[Domain::Detail].clone();
        Ok(([lots, sites, write(&rest)?], gap))
    }

    fn divide(
        &self,
        exec: &Exec,
        polygon: Polygon,
        streets: Option<&Streets>,
        work: &Meter,
    ) -> Result<Division> {
        let (primitive, rounding) = (polygon.primitive(), polygon.rounding());
        let (width, least) = (self.width.get(primitive), LEAST_SIZE * rounding);
        ensure!(
            width > 0.0 && width.is_finite(),
            "\"width\" is {width} on primitive {primitive}, but must be a finite number above 0"
        );
        let depth = if self.depth > 0.0 { self.depth } else { f64::INFINITY };
        ensure!(
            width.min(depth) >= least,
            "\"width\" and \"depth\" must be at least {least:.1e} on primitive {primitive}, as \
             positions cannot be stored finely enough there for smaller lots"
        );
        let spacing = Spacing { width, variation: self.variation, depth, seed: self.seed };
        let plan = Plan { spacing, min_area: self.min_area, streets, rounding, work };
        let mut division = Division::default();
        for block in polygon.pieces(exec)? {
            ensure!(
                plan.divide(exec, &block, &mut division)?,
                "primitive {primitive} could not be divided; remove its finest details, as \
                 polygonBoolean does with a larger \"snapDistance\""
            );
        }
        Ok(division)
    }
}

/// The columns that lots and their sites both have.
fn measures(exec: &Exec, sites: &[Site]) -> Result<[Column; 3]> {
    Ok([
        Column::from_fn(exec, "facing", sites.len(), |it| {
            unflattened(sites[it].facing.extend(0.0))
        })?,
        Column::from_fn(exec, "frontage", sites.len(), |it| [sites[it].frontage as f32])?,
        Column::from_fn(exec, "area", sites.len(), |it| [sites[it].area as f32])?,
    ])
}

/// Writes the columns that only sites have.
fn place(
    exec: &Exec,
    sites: &[Site],
    height: impl Fn(usize) -> f64 + Sync,
    points: &mut Attributes,
) -> Result<()> {
    let position = |site: usize| unflattened(sites[site].position.extend(height(site)));
    let rotation = |site: usize| {
        let forward = DVec3::new(sites[site].facing.x, 0.0, -sites[site].facing.y);
        orient(forward, DVec3::Y, LocalAxis::PosZ).map(|part| part as f32)
    };
    points.set(Column::from_fn(exec, "P", sites.len(), position)?);
    points.set(
        Column::from_fn(exec, "rot", sites.len(), rotation)?.with_default(&[0.0, 0.0, 0.0, 1.0]),
    );
    points.set(Column::from_fn(exec, "seed", sites.len(), |site| [sites[site].seed])?);
    points.set_slot(Column::from_fn(exec, "depth", sites.len(), |site| [sites[site].depth as f32])?)
}
