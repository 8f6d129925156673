//! Laying two sets of rings over each other.

use glam::{DVec2, IVec2};

use super::arrangement::{Arrangement, Crossings};
use super::burial::unburied;
use super::canonical::{Piece, Tidy};
use super::clusters::clusters;
use super::subdivision::Subdivision;
use super::{pieces, ring};
use crate::meter::Meter;
use crate::spatial::Aabb;
use crate::{Exec, Fault, Result, ensure, split_by};

/// Up to this many rings are overlaid together, without a search for those that stand apart.
const FEW_RINGS: usize = 8;
/// The fewest tasks that independent overlays are shared among, if there are enough of them.
const TASKS: usize = 256;
/// Rings that are welded between two looks at cancellation.
const RINGS_A_CHECK: usize = 256;

/// Beyond this ratio of coordinates, rounding at the larger would blur the smaller ring.
const WIDEST_RATIO: f64 = 1e10;

/// What an overlay keeps of its subject and its clip.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Operation {
    /// What is in either.
    Union,
    /// What is in both.
    Intersection,
    /// What is in the subject alone.
    Difference,
}

impl Operation {
    fn keeps(self, layers: IVec2) -> bool {
        let (in_subject, in_clip) = (layers.x > 0, layers.y > 0);
        match self {
            Self::Union => in_subject || in_clip,
            Self::Intersection => in_subject && in_clip,
            Self::Difference => in_subject && !in_clip,
        }
    }
}

/// The layer that an outline of the subject adds. A hole adds its negation.
pub(super) const SUBJECT: IVec2 = IVec2::X;
/// The same for the clip.
pub(super) const CLIP: IVec2 = IVec2::Y;

/// A ring, and the layers that it adds on its left.
#[derive(Clone, Copy)]
pub(super) struct Border<'a> {
    pub corners: &'a [DVec2],
    pub layers: IVec2,
}

impl Border<'_> {
    /// A box round all that can snap to it.
    pub fn reach(&self, snap: f64) -> Aabb {
        bounds(self.corners).grown(2.0 * snap.max(ring::resolution(self.corners)))
    }
}

#[derive(Clone, Copy)]
pub(super) struct Overlay {
    operation: Operation,
    snap: f64,
}

impl Overlay {
    pub fn new(operation: Operation, snap: f64) -> Result<Self> {
        ensure!(
            snap > 0.0 && snap.is_finite(),
            "\"snapDistance\" is {snap}, but must be a finite number above 0"
        );
        Ok(Self { operation, snap })
    }

    /// A ring that adds `layers` within it, whichever way it runs, unless it is too small to count.
    pub fn border<'a>(&self, corners: &'a [DVec2], layers: IVec2) -> Option<Border<'a>> {
        let area = ring::area(corners);
        let layers = if area > 0.0 { layers } else { -layers };
        (area.abs() > self.snap * self.snap).then_some(Border { corners, layers })
    }

    /// Whether what lies within this ring alone is kept.
    fn fills(&self, &Border { corners, layers }: &Border) -> bool {
        self.operation.keeps(if ring::area(corners) > 0.0 { layers } else { -layers })
    }

    /// The pieces of the result in order, found cluster by cluster.
    pub fn clustered(&self, exec: &Exec, borders: &[Border]) -> Result<Vec<Piece>> {
        let is_sharp = |border: &Border| ring::resolution(border.corners) <= self.snap;
        if borders.len() <= FEW_RINGS && borders.iter().all(is_sharp) {
            return self.pieces(exec, borders, &[]);
        }
        let reach = |border: usize| bounds(borders[border].corners).grown(2.0 * self.snap);
        let clusters = clusters(exec, &exec.collect(borders.len(), reach)?)?;
        let parts = each(exec, clusters.len(), |cluster| {
            let members = clusters.members(cluster).iter().map(|&border| borders[border as usize]);
            let members = unburied(exec, members.collect(), self.snap, |it| self.fills(it))?;
            self.pieces(exec, &members, &[])
        })?;
        let mut pieces: Vec<Piece> = parts.into_iter().flatten().collect();
        Piece::sort(&mut pieces);
        Ok(pieces)
    }

    /// The pieces of the result in order, parted along the `cuts`.
    pub fn pieces(
        &self,
        exec: &Exec,
        borders: &[Border],
        cuts: &[[DVec2; 2]],
    ) -> Result<Vec<Piece>> {
        self.pieces_where(exec, borders, cuts, |layers| self.operation.keeps(layers))
    }

    /// The same for the region whose layers `keeps` accepts, whatever the operation.
    pub fn pieces_where(
        &self,
        exec: &Exec,
        borders: &[Border],
        cuts: &[[DVec2; 2]],
        keeps: impl Fn(IVec2) -> bool,
    ) -> Result<Vec<Piece>> {
        let runs = || borders.iter().map(|border| border.corners).chain([cuts.as_flattened()]);
        let resolution = runs().map(ring::resolution).fold(0.0, f64::max);
        if resolution > self.snap {
            let sizes = borders.iter().map(|border| ring::magnitude(border.corners));
            let (small, large) = (
                sizes.fold(f64::INFINITY, f64::min),
                runs().map(ring::magnitude).fold(0.0, f64::max),
            );
            ensure!(
                large <= small * WIDEST_RATIO,
                "a ring within {small:e} of the origin cannot be cut accurately by something that \
                 reaches {large:e}; make that smaller"
            );
        }
        let corners = runs().map(<[_]>::len).sum();
        let mut arrangement = Arrangement::new(exec, self.snap.max(resolution), corners)?;
        let mut vertices = Vec::new();
        for borders in borders.chunks(RINGS_A_CHECK) {
            exec.check()?;
            let corners = borders.iter().flat_map(|border| border.corners).copied();
            vertices.clear();
            vertices.extend(arrangement.vertices.weld_each(corners));
            let rings = split_by(&mut vertices, borders.iter().map(|border| border.corners.len()));
            rings.zip(borders).for_each(|(ring, border)| arrangement.add_ring(ring, border.layers));
        }
        cuts.iter().for_each(|&cut| arrangement.add_cut(cut));

        let is_resolved = arrangement.resolve(exec, Crossings::Split, resolution)?;
        let subdivision = if is_resolved { Subdivision::of(exec, &arrangement)? } else { None };
        let subdivision = subdivision.ok_or_else(|| {
            Fault::Refused("the edges could not be untangled; try another \"snapDistance\"".into())
        })?;
        let tidy =
            Tidy { straight: resolution.max(self.snap * 1e-3), speck: self.snap * self.snap };
        let mut pieces = pieces::trace(exec, &subdivision, keeps, &tidy)?;
        Piece::sort(&mut pieces);
        Ok(pieces)
    }
}

/// The pieces of each of `len` independent overlays, found in parallel.
pub(super) fn each(
    exec: &Exec,
    len: usize,
    overlay: impl Fn(usize) -> Result<Vec<Piece>> + Sync,
) -> Result<Vec<Vec<Piece>>> {
    let corners = Meter::elements(exec, size_of::<DVec2>(), "polygon corners");
    let parts = exec.workers.morsels(len, len.div_ceil(TASKS).max(1), |numbers| {
        corners.run(|corners| {
            let counted = |number| {
                let pieces = overlay(number)?;
                corners.add(pieces.iter().flat_map(Piece::rings).map(Vec::len).sum())?;
                Ok(pieces)
            };
            numbers.map(counted).collect::<Result<Vec<_>>>()
        })
    })?;
    Ok(parts.into_iter().flatten().collect())
}

pub(super) fn bounds(corners: &[DVec2]) -> Aabb {
    Aabb::around(corners.iter().map(|corner| corner.extend(0.0)))
}
