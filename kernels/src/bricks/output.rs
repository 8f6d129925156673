//! A finished build as points: one for each brick, or one for each stud.

use std::f32::consts::FRAC_1_SQRT_2;

use glam::{DVec3, UVec3};

use super::build::{Build, Placement};
use super::catalogue::Shape as BrickShape;
use super::cover::Cover;
use super::lattice::Grid;
use super::{Lattice, NONE};
use crate::geometry::{Attributes, Column, Plane, Shape, Strings, Type};
use crate::memory::Buffer;
use crate::{Fault, MORSEL, Result};

const BRICK: &str = "brick";
const BRICK_INDEX: &str = "brickIndex";
/// The attribute of a stud that numbers its brick.
pub const BRICK_ID: &str = "brickId";
/// The attribute of a stud that numbers the brick on it, or is −1.
pub const BRICK_ABOVE: &str = "brickAbove";
/// The standard attributes that are not taken from a brick's box.
const POSE: [&str; 5] = ["P", "rot", "scale", "boundsMin", "boundsMax"];

/// Which studs to list.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum StudMode {
    /// Those with no brick on them.
    Exposed,
    /// Every site of every brick's top.
    All,
}

pub(super) struct Output<'a> {
    lattice: Lattice,
    /// The planes of the grid's low corner.
    low: DVec3,
    build: &'a Build<'a>,
    /// The input, with the columns that bricks and studs share at their defaults.
    boxes: Attributes,
    /// For each brick: its anchor's place in the grid, the point that owns that, its entry, and the
    /// number of its name.
    corners: Buffer<UVec3>,
    owners: Buffer<u32>,
    entries: Plane,
    names: Plane,
}

impl<'a> Output<'a> {
    /// Refuses an input that has one of the added attributes in another shape.
    pub fn check_slots(points: &Attributes) -> Result<()> {
        points.check_slot(BRICK, Shape::STRING)?;
        let numbers = [BRICK_INDEX, BRICK_ID, BRICK_ABOVE];
        numbers.into_iter().try_for_each(|name| points.check_slot(name, Shape::I32))
    }

    pub fn new(
        lattice: Lattice,
        grid: &Grid,
        cover: &Cover,
        build: &'a Build<'a>,
        points: &Attributes,
    ) -> Result<Self> {
        let (exec, bricks, blocks) = (build.exec, &build.bricks[..], &*grid.blocks);
        let mut corners = exec.buffer::<UVec3>(bricks.len())?;
        let [mut owners, mut entries, mut names] = exec.buffers::<u32, 3>(bricks.len())?;
        let located = cover.locate(bricks.iter().map(|brick| brick.placement.anchor));
        for ((corner, owner), (place, block)) in
            corners.iter_mut().zip(owners.iter_mut()).zip(located)
        {
            (*corner, *owner) = (place.into(), blocks[block as usize].point);
        }
        let (mut table, mut by_entry) = (Strings::new(""), Vec::new());
        for ((entry, name), brick) in entries.iter_mut().zip(names.iter_mut()).zip(bricks) {
            *entry = brick.placement.shape.entry;
            by_entry.resize(by_entry.len().max(*entry as usize + 1), None);
            let [width, depth, height] = brick.placement.shape.as_listed();
            let intern = || table.intern(&format!("{width}x{depth}x{height}"));
            *name = *by_entry[*entry as usize].get_or_insert_with(intern);
        }

        let (mut boxes, standard) = (points.clone(), Attributes::standard(0));
        for name in POSE {
            boxes.set(standard.require(name)?.clone());
        }
        boxes.set(Column::of_strings(BRICK, table, [Plane::Uniform(0)]));
        boxes.set(Column::zeroed(BRICK_INDEX, Shape::I32));
        let (entries, names) = (entries.into(), names.into());
        Ok(Self { lattice, low: grid.low, build, boxes, corners, owners, entries, names })
    }

    pub fn bricks(&self) -> Result<Attributes> {
        let (exec, bricks, corners) = (self.build.exec, &self.build.bricks[..], &*self.corners);
        let (len, lattice, low) = (bricks.len(), self.lattice, self.low);
        let shape = |brick: usize| bricks[brick].placement.shape;
        let centres = exec.planes(len, |brick| {
            let BrickShape { width, height, depth, .. } = *shape(brick);
            let ends = [corners[brick], corners[brick] + UVec3::new(width, height, depth)];
            let [from, to] = ends.map(|end| lattice.position(low + end.as_dvec3()));
            (0.5 * (from + to)).as_vec3().to_array()
        })?;
        let [y, w] = exec.planes(len, |brick| match shape(brick).is_turned {
            true => [FRAC_1_SQRT_2; 2],
            false => [0.0, 1.0],
        })?;
        let sizes = exec.planes(len, |brick| {
            let [width, depth, height] = shape(brick).as_listed();
            (UVec3::new(width, height, depth).as_dvec3() * lattice.pitch).as_vec3().to_array()
        })?;

        let mut points = self.boxes.gather(exec, &self.owners)?;
        write(&mut points, "P", centres);
        write(&mut points, "rot", [Plane::Uniform(0), y, Plane::Uniform(0), w]);
        write(&mut points, "scale", sizes);
        write(&mut points, "boundsMin", [-0.5_f32; 3].map(Plane::uniform));
        write(&mut points, "boundsMax", [0.5_f32; 3].map(Plane::uniform));
        write(&mut points, BRICK, [self.names.clone()]);
        write(&mut points, BRICK_INDEX, [self.entries.clone()]);
        Ok(points)
    }

    pub fn studs(&self, mode: StudMode) -> Result<Attributes> {
        let Build { exec, sites, .. } = *self.build;
        let (bricks, filling) = (&self.build.bricks[..], &*self.build.filling);
        let (corners, owners, lattice, low) =
            (&*self.corners, &*self.owners, self.lattice, self.low);
        // Each stud's brick, the brick on it, and its x and z within the first.
        let parts = exec.workers.morsels(bricks.len(), MORSEL / 16, |range| {
            let mut studs: Vec<[u32; 4]> = Vec::new();
            for brick in range {
                let Placement { anchor, shape } = bricks[brick].placement;
                let anchor = (1..shape.height).fold(anchor, |site, _| sites[site].above as usize);
                for (row, z) in (Placement { anchor, shape }).rows(sites).zip(0..) {
                    for (site, x) in sites[row].iter().zip(0..) {
                        if site.above == NONE {
                            studs.push([brick as u32, NONE, x, z]);
                        } else if mode == StudMode::All {
                            studs.push([brick as u32, filling[site.above as usize], x, z]);
                        }
                    }
                }
            }
            Ok::<_, Fault>(studs)
        })?;
        let studs = &*exec.concat(&parts)?;
        drop(parts);
        let positions = exec.planes(studs.len(), |stud| {
            let [brick, _, x, z] = studs[stud];
            let height = bricks[brick as usize].placement.shape.height;
            let planes = low + (corners[brick as usize] + UVec3::new(x, height, z)).as_dvec3();
            lattice.position(planes + DVec3::new(0.5, 0.0, 0.5)).as_vec3().to_array()
        })?;
        let [own, above] = [0, 1].map(|field| exec.collect(studs.len(), |stud| studs[stud][field]));
        let (own, above) = (own?, above?);

        let stud_owners = exec.collect(studs.len(), |stud| owners[studs[stud][0] as usize])?;
        let mut points = self.boxes.gather(exec, &stud_owners)?;
        write(&mut points, "P", positions);
        write(&mut points, BRICK, [self.names.gather(exec, &own)?]);
        write(&mut points, BRICK_INDEX, [self.entries.gather(exec, &own)?]);
        for (name, numbers) in [(BRICK_ID, own), (BRICK_ABOVE, above)] {
            points.set(Column::new(name, Type::I32, [numbers]).with_default(&[-1.0]));
        }
        Ok(points)
    }
}

/// Gives a column that is there already its values.
fn write<const N: usize>(points: &mut Attributes, name: &str, planes: [Plane; N]) {
    if let Some(column) = points.get_mut(name) {
        *column = column.with_planes(planes);
    }
}
