//! From boxes to bricks.

use glam::DVec3;

use super::build::{Build, Weights};
use super::cover::Cover;
use super::lattice::Grid;
use super::mason::Mason;
use super::output::Output;
use super::pieces::Pieces;
use super::repair::Repair;
use super::sites::{self, Site};
use super::{Catalogue, CornerColumns, Lattice, StudMode};
use crate::boxes::Placements;
use crate::geometry::{Attributes, Column, Type, Words};
use crate::meter::{Meter, Tally};
use crate::{Exec, Fault, Result, ensure};

/// How to fill boxes with bricks.
#[derive(Clone, Copy, Debug)]
pub struct Packing<'a> {
    /// What the boxes and the bricks lie on.
    pub lattice: Lattice,
    /// The bricks that may be laid.
    pub catalogue: &'a Catalogue,
    /// The point attributes in which two boxes must agree for one brick to lie in both.
    pub material: &'a [&'a Column],
    /// What a brick loses for each seam below that it continues.
    pub stagger: f64,
    /// What it gains for each piece that it joins to another.
    pub bond: f64,
    /// The studs to list, if any.
    pub studs: Option<StudMode>,
    /// Whether to count the pieces.
    pub counts_pieces: bool,
}

/// A build, and how it came about.
#[derive(Debug)]
pub struct Packed {
    /// A point for each brick.
    pub bricks: Attributes,
    /// A point for each stud, if they were asked for.
    pub studs: Option<Attributes>,
    /// The number of pieces, if that was asked for.
    pub pieces: Option<u32>,
    /// How many regions the hold search solved, found impossible and left open.
    pub verdicts: [u32; 3],
    /// If anything floated: the floating pieces and bricks before the repair, the same after it, the
    /// attempts and the successes.
    pub repair: Option<[u32; 6]>,
    /// The counted work at the end of each stage of the hold search.
    pub stage_costs: Vec<u64>,
}

impl Packing<'_> {
    /// Fills the boxes of `points`.
    pub fn pack(&self, exec: &Exec, points: &Attributes, corners: CornerColumns) -> Result<Packed> {
        Output::check_slots(points)?;
        let grid = self.grid(exec, points, corners)?;
        let cover = Cover::of_overlapping(exec, &grid.blocks, size_of::<Site>())?;
        let (blocks, materials) = (&*grid.blocks, Materials::new(self.material));
        let alike = |one: u32, other: u32| {
            one == other
                || materials.agree(blocks[one as usize].point, blocks[other as usize].point)
        };
        let (sites, levels) = sites::number(exec, &cover, alike)?;

        let (tiers, mut filling) = (self.catalogue.tiers(grid.size), exec.buffer(sites.len())?);
        let unfillable = |site| self.unfillable(&grid, &cover, site);
        let weights = Weights { stagger: self.stagger, bond: self.bond };
        let mut mason =
            Mason::new(Build::new(exec, &sites, &mut filling, weights), &tiers, &unfillable);
        let (outcomes, repair, pieces) =
            Meter::work(exec, "steps of laying bricks").run(|tally| {
                let mut outcomes = Vec::with_capacity(levels.len());
                for &level in &levels {
                    mason.build.begin(level);
                    outcomes.push(mason.lay_level(&[], tally)?);
                }
                let (mason, levels, grid_size) = (&mut mason, &levels[..], grid.size);
                let repair =
                    Repair { mason, levels, outcomes: &mut outcomes, grid_size }.run(tally)?;
                let pieces = self.counts_pieces.then(|| count_pieces(&mason.build, tally));
                Ok((outcomes, repair, pieces.transpose()?))
            })?;

        let output = Output::new(self.lattice, &grid, &cover, &mason.build, points)?;
        Ok(Packed {
            bricks: output.bricks()?,
            studs: self.studs.map(|mode| output.studs(mode)).transpose()?,
            pieces,
            verdicts: [0, 1, 2].map(|kind| outcomes.iter().map(|it| it.verdicts[kind]).sum()),
            repair,
            stage_costs: mason.accounts.stage_costs,
        })
    }

    fn grid(&self, exec: &Exec, points: &Attributes, corners: CornerColumns) -> Result<Grid> {
        if points.is_empty() {
            return Ok(Grid::default());
        }
        let placements = Placements::of(points)?;
        self.lattice.snap(exec, points, |point| {
            let (position, [x, y, z, _], scale) = placements.stored(point)?;
            ensure!(
                [x, y, z] == [0.0; 3] && scale == DVec3::ONE,
                "point {point} is turned or scaled, but bricks are laid along the world's axes; \
                 size its box by its corners, and transform the bricks afterwards"
            );
            Ok(corners.get(point).map(|corner| position + corner))
        })
    }

    #[cold]
    fn unfillable(&self, grid: &Grid, cover: &Cover, site: usize) -> Fault {
        let Some(([x, y, z], block)) = cover.locate([site]).next() else {
            unreachable!("it is covered")
        };
        let corner = self.lattice.describe(grid.low + DVec3::new(x.into(), y.into(), z.into()));
        Fault::Refused(format!(
            "no brick fits the site at {corner}, in the box of point {}; add smaller entries to \
             \"bricks\", down to 1, 1, 1",
            grid.blocks[block as usize].point
        ))
    }
}

/// The pieces of a finished build, with each grounded one counted apart.
fn count_pieces(build: &Build, tally: &mut Tally) -> Result<u32> {
    let _charge = build.exec.charge(build.bricks.len() * Pieces::BYTES_EACH)?;
    let mut pieces = Pieces::new(build.bricks.len());
    for (brick, number) in build.bricks.iter().zip(0..) {
        tally.add(brick.placement.shape.area() as usize)?;
        brick
            .placement
            .for_each_under(build.sites, build.filling, |under| pieces.join(under, number));
    }
    Ok(pieces.count() as u32)
}

/// The planes that make up a material, each with whether it holds floats.
struct Materials<'a>(Vec<(Words<'a>, bool)>);

impl<'a> Materials<'a> {
    fn new(columns: &[&'a Column]) -> Self {
        let planes = columns.iter().flat_map(|&column| {
            let varying = column.planes().iter().filter(|plane| plane.as_uniform().is_none());
            varying.map(move |plane| (plane.words(), column.ty() == Type::F32))
        });
        Self(planes.collect())
    }

    /// Whether two points are of one material. All floats that are not finite count as one value.
    fn agree(&self, one: u32, other: u32) -> bool {
        self.0.iter().all(|&(words, is_float)| {
            let (one, other) = (words.get(one as usize), words.get(other as usize));
            let (x, y) = (f32::from_bits(one), f32::from_bits(other));
            one == other || (is_float && (x == y || !(x.is_finite() || y.is_finite())))
        })
    }
}
