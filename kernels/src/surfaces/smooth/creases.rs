//! Summing, for each member of a group, the group's corners that face its own way.
//!
//! The order of a sum fixes its bits, so two members share work only if they take the very same
//! corners. A large group is therefore halved by direction until a part's members all take the same
//! ones, and corners that none of a part takes are left out on the way. Flat, faceted and gently
//! curved groups, and the narrowest and widest angles, are then near-linear. The rest is metered.

use std::ops::Range;

use bytemuck::{Pod, Zeroable};
use glam::{DVec3, Vec3};

use super::faces::Face;
use crate::isa::LANES;
use crate::memory::prefetch;
use crate::meter::Meter;
use crate::paths::Blocks;
use crate::rotation::unit;
use crate::spatial::Aabb;
use crate::{Exec, MORSEL, Result};

/// Up to this many members each go through all their corners.
const FEW_MEMBERS: usize = 4 * LANES;

/// A large group's faces lie all over the mesh, so each is asked for this many corners early.
const LOOK_AHEAD: usize = 24;
/// Far more than the error of a cosine. Directions nearer than this are not told apart.
const ROUNDING: f64 = 1e-13;
/// The limit at which every corner is taken.
pub(super) const BELOW_ANY_COSINE: f64 = -2.0;

/// A member of a large group.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Member {
    direction: DVec3,
    normal: Vec3,
    rank: u32,
}

pub(super) struct Creases<'a> {
    pub exec: &'a Exec<'a>,
    pub meter: &'a Meter<'a>,
    pub faces: &'a [Face],
    /// Where each member's corners are. The members of a group are consecutive.
    pub by_member: &'a Blocks,
    pub corners: &'a [u32],
    /// A member takes a corner unless the cosine between their directions is below this.
    pub least_cosine: f64,
}

impl Creases<'_> {
    /// Gives each member of one group its normal, or zero if it has no direction of its own.
    pub fn smooth(&self, members: Range<usize>, normals: &mut [Vec3]) -> Result<()> {
        let span = |member| self.by_member.range(member);
        let corners = &self.corners[span(members.start).start..span(members.end - 1).end];
        if members.len() <= FEW_MEMBERS {
            for (normal, member) in normals.iter_mut().zip(members) {
                let own = self.direction(member);
                let takes = |facing: DVec3| facing.dot(own) >= self.least_cosine;
                *normal = finish(own, self.sum(corners, takes));
            }
            return Ok(());
        }
        let mut listed = self.exec.collect(members.len(), |rank| Member {
            direction: self.direction(members.start + rank),
            normal: Vec3::ZERO,
            rank: rank as u32,
        })?;
        self.share(&mut listed, corners)?;
        listed.iter().for_each(|member| normals[member.rank as usize] = member.normal);
        Ok(())
    }

    /// The way that a member's own corners face, or zero if they cancel.
    #[inline]
    fn direction(&self, member: usize) -> DVec3 {
        let sum = self.sum(&self.corners[self.by_member.range(member)], |_| true);
        let length = sum.length();
        if length > 0.0 { sum / length } else { DVec3::ZERO }
    }

    /// The normal of a corner's face, and that times the corner's angle.
    #[inline(always)]
    fn corner(&self, corner: u32) -> (DVec3, DVec3) {
        let Face { normal, angles } = &self.faces[corner as usize / 3];
        (*normal, *normal * angles[corner as usize % 3])
    }

    #[inline(always)]
    fn sum(&self, corners: &[u32], takes: impl Fn(DVec3) -> bool) -> DVec3 {
        let corners = corners.iter().map(|&corner| self.corner(corner));
        corners
            .fold(DVec3::ZERO, |sum, (facing, term)| if takes(facing) { sum + term } else { sum })
    }

    /// Gives normals to some members, which take no corners but those listed.
    fn share(&self, members: &mut [Member], corners: &[u32]) -> Result<()> {
        let Some(spread) = Spread::of(members) else { return Ok(()) };
        self.meter.run(|tally| tally.add(members.len() + corners.len()))?;
        let mut wanted = self.exec.buffer(corners.len())?;
        let (slots, mut count, mut all_agree) = (&mut *wanted, 0, true);
        for (place, &corner) in corners.iter().enumerate() {
            if let Some(&ahead) = corners.get(place + LOOK_AHEAD) {
                prefetch(&self.faces[ahead as usize / 3]);
            }
            let facing = self.corner(corner).0;
            let [least, most] = spread.cosines(facing);
            let is_wanted = (most >= self.least_cosine) & (facing != DVec3::ZERO);
            all_agree &= !is_wanted | (least >= self.least_cosine);
            slots[count] = corner;
            count += usize::from(is_wanted);
        }
        let wanted = &slots[..count];

        if all_agree {
            let sum = self.sum(wanted, |_| true);
            members.iter_mut().for_each(|member| member.normal = finish(member.direction, sum));
            return Ok(());
        }
        let extent = spread.bounds.max - spread.bounds.min;
        if members.len() <= FEW_MEMBERS || extent.max_element() < ROUNDING {
            return members.chunks_mut(LANES).try_for_each(|members| {
                self.meter.run(|tally| tally.add(members.len() * wanted.len()))?;
                self.compare(members, wanted);
                Ok(())
            });
        }
        // The box is halved and not the count, so that members of one direction stay together.
        let (axis, mut below) = (extent.max_position(), 0);
        let middle = spread.bounds.min[axis] + 0.5 * extent[axis];
        for place in 0..members.len() {
            if members[place].direction[axis] < middle {
                members.swap(below, place);
                below += 1;
            }
        }
        let is_large = members.len() + wanted.len() > MORSEL / 4;
        let halves: [_; 2] = members.split_at_mut(below).into();
        match is_large {
            true => self.exec.workers.map(halves, |half| self.share(half, wanted)).map(drop),
            false => halves.into_iter().try_for_each(|half| self.share(half, wanted)),
        }
    }

    /// Gives normals to up to [`LANES`] members, each of which judges every corner in a lane.
    fn compare(&self, members: &mut [Member], corners: &[u32]) {
        let direction = |lane: usize| members.get(lane).map_or(DVec3::ZERO, |it| it.direction);
        let [x, y, z]: [[f64; LANES]; 3] =
            [0, 1, 2].map(|axis| std::array::from_fn(|lane| direction(lane)[axis]));
        let sums = self.exec.isa.run(
            #[inline(always)]
            || {
                let mut sums = [[0.0; LANES]; 3];
                for &corner in corners {
                    let (facing, term) = self.corner(corner);
                    for lane in 0..LANES {
                        let cosine = facing.dot(DVec3::new(x[lane], y[lane], z[lane]));
                        let takes = cosine >= self.least_cosine;
                        sums[0][lane] += if takes { term.x } else { 0.0 };
                        sums[1][lane] += if takes { term.y } else { 0.0 };
                        sums[2][lane] += if takes { term.z } else { 0.0 };
                    }
                }
                sums
            },
        );
        for (lane, member) in members.iter_mut().enumerate() {
            member.normal = finish(member.direction, sums.map(|sums| sums[lane]).into());
        }
    }
}

/// What some members' directions lie within.
struct Spread {
    bounds: Aabb,
    /// The least and the most of their squared lengths, which are 1 unless a sum has underflowed.
    squares: [f64; 2],
}

impl Spread {
    /// `None` if no member has a direction.
    fn of(members: &[Member]) -> Option<Self> {
        let directions = members.iter().map(|it| it.direction).filter(|&it| it != DVec3::ZERO);
        let each = directions.map(|it| Self { bounds: Aabb::at(it), squares: [it.dot(it); 2] });
        each.reduce(|a, b| Self {
            bounds: a.bounds.union(b.bounds),
            squares: [a.squares[0].min(b.squares[0]), a.squares[1].max(b.squares[1])],
        })
    }

    /// Limits on the dot product of a unit vector with any of the directions. They come from the
    /// law of cosines, which stays tight at narrow angles, where a box's own corners do not.
    #[inline(always)]
    fn cosines(&self, facing: DVec3) -> [f64; 2] {
        let least = 0.5 * (1.0 + self.squares[0] - self.bounds.furthest_squared(facing));
        let most = 0.5 * (1.0 + self.squares[1] - self.bounds.distance_squared(facing));
        [(least - ROUNDING).max(BELOW_ANY_COSINE), most + ROUNDING]
    }
}

/// The normal of a member with its `own` direction, whose corners come to `sum`.
#[inline(always)]
fn finish(own: DVec3, sum: DVec3) -> Vec3 {
    if own != DVec3::ZERO && sum.length_squared() > 0.0 { unit(sum) } else { own }.as_vec3()
}
