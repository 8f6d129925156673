//! The boundary of all that some polygons cover.

use glam::{DVec2, IVec2};

use super::canonical::{Piece, Ring};
use super::clusters::clusters;
use super::overlay::{Border, CLIP, Operation, Overlay, SUBJECT, bounds, each};
use super::plan::tolerance;
use super::{Holes, ring};
use crate::spatial::Aabb;
use crate::{Exec, Result};

/// Rings that run either way, and may cross themselves and each other.
pub(crate) struct Region<'a> {
    pub rings: &'a [&'a [DVec2]],
    pub holes: Option<&'a Holes>,
    /// Whether what an even number of rings hold is left out.
    pub is_even_odd: bool,
}

/// A gap that rounding to f32 can open between this ring and one that it touches.
fn crack(corners: &[DVec2]) -> f64 {
    tolerance(ring::magnitude(corners))
}

fn widen(ring: &Ring) -> Vec<DVec2> {
    ring.iter().map(|corner| corner.map(f64::from).into()).collect()
}

impl Region<'_> {
    /// Rings with the area on their left. Polygons that touch, directly or through others, are left
    /// out together if no box of theirs `is_wanted`, which changes no bit of the rest. It also says
    /// whether every such group has given a ring.
    pub fn boundary(
        &self,
        exec: &Exec,
        is_wanted: impl Fn(&Aabb) -> bool + Sync,
    ) -> Result<(Vec<Vec<DVec2>>, bool)> {
        let reach = |ring: usize| bounds(self.rings[ring]).grown(2.0 * crack(self.rings[ring]));
        let boxes = exec.collect(self.rings.len(), reach)?;
        if !boxes.iter().any(&is_wanted) {
            return Ok((Vec::new(), boxes.is_empty()));
        }
        let clusters = clusters(exec, &boxes)?;
        let parts = each(exec, clusters.len(), |cluster| {
            let members = clusters.members(cluster);
            match members.iter().any(|&ring| is_wanted(&boxes[ring as usize])) {
                true => self.merge(exec, members),
                false => Ok(Vec::new()),
            }
        })?;
        let rings = parts.iter().flatten().flat_map(Piece::rings).map(widen).collect();
        Ok((rings, parts.iter().all(|pieces| !pieces.is_empty())))
    }

    fn merge(&self, exec: &Exec, members: &[u32]) -> Result<Vec<Piece>> {
        let corners = |ring: u32| self.rings[ring as usize];
        // The median, so that one vast outline does not blur the small ones in it.
        let mut cracks: Vec<_> = members.iter().map(|&ring| crack(corners(ring))).collect();
        let snap = *cracks.select_nth_unstable_by((members.len() - 1) / 2, f64::total_cmp).1;
        let overlay = Overlay::new(Operation::Union, snap)?;
        let border = |ring: u32, layers: IVec2| {
            let corners = corners(ring);
            Border { corners, layers: if ring::area(corners) < 0.0 { -layers } else { layers } }
        };
        if self.is_even_odd {
            let borders: Vec<_> = members.iter().map(|&ring| border(ring, SUBJECT)).collect();
            return overlay.pieces_where(exec, &borders, &[], |layers| layers.x % 2 != 0);
        }

        // A polygon is untangled by itself, or its holes and reversed loops would cut into others.
        let holes_in = |ring: u32| self.holes.map_or(&[][..], |it| it.within(ring as usize));
        let is_outline = |&ring: &u32| self.holes.is_none_or(|it| !it.is_hole(ring as usize));
        let (plain, tangled): (Vec<u32>, Vec<u32>) =
            members.iter().copied().filter(is_outline).partition(|&ring| {
                let corners = corners(ring);
                holes_in(ring).is_empty() && ring::area(corners) != 0.0 && ring::is_convex(corners)
            });
        let mut untangled = each(exec, tangled.len(), |place| {
            let holes = holes_in(tangled[place]).iter().map(|&hole| border(hole, CLIP));
            let borders: Vec<_> = holes.chain([border(tangled[place], SUBJECT)]).collect();
            overlay.pieces_where(exec, &borders, &[], |layers| layers.x != 0 && layers.y == 0)
        })?;
        if plain.is_empty() && untangled.len() == 1 {
            return Ok(untangled.swap_remove(0));
        }
        let rings: Vec<_> = untangled.iter().flatten().flat_map(Piece::rings).map(widen).collect();
        let borders = rings.iter().map(|corners| Border { corners, layers: SUBJECT });
        let borders = borders.chain(plain.iter().map(|&ring| border(ring, SUBJECT)));
        overlay.clustered(exec, &borders.collect::<Vec<_>>())
    }
}
