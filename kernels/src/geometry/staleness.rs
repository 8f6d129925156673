//! Normals that stayed as they were while their points moved.
//!
//! A node that moves points leaves a note on the `normal` column, which follows its values wherever they
//! are copied. The note is only a suspicion, since many moves do no harm, so whoever is about to rely on
//! the values first measures them. No digest covers it.

use std::sync::Arc;

use glam::DVec3;
use smol_str::SmolStr;

use super::{Attributes, Column, Domain, Geometry, POLYLINE, Type, Vectors};
use crate::math;
use crate::rotation::{IDENTITY, Quaternion, product, rotate};
use crate::spatial::effort::sample;

/// The attribute that shades a surface, and that things are stood on.
pub const NORMAL: &str = "normal";

/// A normal that is off by more than this many degrees does not fit.
const TOLERANCE: f64 = 5.0;
/// The most faces or points that are measured.
const SAMPLES: usize = 4096;
/// Normals are stale once more than one in so many of those does not fit.
const RARE: usize = 200;
/// The most nodes that a note names.
const NAMED: usize = 3;

/// What has moved the points since their normals were written.
#[derive(Clone, Debug)]
pub struct Moves {
    /// The ids of the last few nodes that did, in order.
    pub nodes: Vec<SmolStr>,
    /// The rotation that the normals have missed or, where each point has its own, a typical one.
    pub turn: Quaternion,
}

/// Normals that were measured, and do not fit.
#[derive(Clone, Copy, Debug)]
pub struct Misfit<'a> {
    /// The likely cause.
    pub moves: &'a Moves,
    /// The widest error found.
    pub degrees: f64,
}

impl Column {
    /// What has moved its points since it was written, if it holds normals.
    pub fn moves(&self) -> Option<&Moves> {
        self.moves.as_deref()
    }

    /// The same column, with nothing held against it.
    #[must_use]
    pub fn fresh(mut self) -> Self {
        self.moves = None;
        self
    }
}

impl Attributes {
    /// Notes that a node has moved the points and left `normal` as it was. Only a `turn` counts, unless
    /// the points are part of a mesh.
    pub fn outdate_normals(&mut self, node: &str, turn: Quaternion, is_mesh: bool) {
        let holds_vectors = |column: &&mut Column| column.ty() == Type::F32 && column.width() == 3;
        let Some(column) = self.get_mut(NORMAL).filter(holds_vectors) else { return };
        if is_mesh || turn != IDENTITY {
            let mut moves =
                column.moves().cloned().unwrap_or(Moves { nodes: Vec::new(), turn: IDENTITY });
            moves.nodes.retain(|earlier| earlier != node);
            moves.nodes.push(node.into());
            moves.nodes.drain(..moves.nodes.len().saturating_sub(NAMED));
            column.moves = Some(Arc::new(Moves { turn: product(turn, moves.turn), ..moves }));
        }
    }
}

/// The note on each part's normals, if it has any.
fn notes<'a>(
    parts: impl Iterator<Item = &'a Attributes>,
) -> impl Iterator<Item = Option<Arc<Moves>>> {
    parts.filter(|part| !part.is_empty()).filter_map(|part| Some(part.get(NORMAL)?.moves.clone()))
}

/// The note for joined parts. Bare points are judged by its turn alone, so all must have missed that.
pub(super) fn common_moves(parts: &[&Attributes]) -> Option<Arc<Moves>> {
    let mut notes = notes(parts.iter().copied());
    let first = notes.next()??;
    notes.all(|note| note.is_some_and(|it| it.turn == first.turn)).then_some(first)
}

impl Geometry {
    /// Takes up the note of any of the parts that it was merged from, if it has faces to tell which of
    /// the normals are stale.
    pub(super) fn inherit_moves(&mut self, parts: &[&Self]) {
        let has_faces = |mesh: &Self| {
            let is_line = mesh.kind_test(POLYLINE);
            (0..mesh[Domain::Primitive].len()).any(|it| !is_line.is_some_and(|is_line| is_line(it)))
        };
        if !parts.iter().any(|part| part.has_outdated_normals()) || !has_faces(self) {
            return;
        }
        for domain in [Domain::Point, Domain::Vertex, Domain::Primitive] {
            if let Some(normals) = self[domain].get_mut(NORMAL) {
                normals.moves = notes(parts.iter().map(|part| &part[domain])).flatten().next();
            }
        }
    }

    /// [`Attributes::outdate_normals`], on each domain.
    pub fn outdate_normals(&mut self, node: &str, turn: Quaternion) {
        let is_mesh = !self[Domain::Primitive].is_empty();
        for domain in [Domain::Point, Domain::Vertex, Domain::Primitive] {
            self[domain].outdate_normals(node, turn, is_mesh);
        }
    }

    /// Whether any domain's `normal` has been outdated, harmlessly or not.
    pub fn has_outdated_normals(&self) -> bool {
        Domain::ALL.into_iter().filter_map(|it| self[it].get(NORMAL)).any(|it| it.moves.is_some())
    }

    /// Whether a domain's `normal` has been outdated, and has also ceased to fit. It is held against the
    /// faces or, if there are none, against the turn that it has missed.
    pub fn stale_normals(&self, domain: Domain) -> Option<Misfit<'_>> {
        let column = self[domain].get(NORMAL)?;
        let (moves, normals) = (column.moves()?, column.vectors());
        let positions = self.points().require_vector("P").ok()?.vectors();
        let is_line = self.kind_test(POLYLINE);
        let faces = spread_over(self[Domain::Primitive].len())
            .filter(|&primitive| !is_line.is_some_and(|is_line| is_line(primitive)));
        let mut errors: Vec<_> = faces
            .filter_map(|face| self.face_error(face, positions, (normals, domain), moves.turn))
            .collect();
        if errors.is_empty() {
            let units =
                spread_over(self[domain].len()).filter_map(|it| normals.get(it).try_normalize());
            errors.extend(units.map(|normal| degrees_between(normal, rotate(moves.turn, normal))));
        }
        let misfits = errors.iter().filter(|&&error| error > TOLERANCE).count();
        let degrees = errors.iter().copied().fold(0.0, f64::max);
        (misfits * RARE > errors.len()).then_some(Misfit { moves, degrees })
    }

    /// The unit normal of a polygon, unless it has no area.
    pub fn face_normal(&self, primitive: usize, positions: Vectors) -> Option<DVec3> {
        let (&first, rest) = self.topology().points(primitive).split_first()?;
        let spoke = |point: u32| positions.get(point as usize) - positions.get(first as usize);
        rest.windows(2).map(|it| spoke(it[0]).cross(spoke(it[1]))).sum::<DVec3>().try_normalize()
    }

    /// The degrees between a face and the mean of its corners' normals, or 0 if their spread accounts for
    /// that and the missed turn does not. Right normals lie far from the faces of a coarse mesh, and those
    /// of a finer surface, such as a heightmap's, need not even surround them.
    fn face_error(
        &self,
        face: usize,
        positions: Vectors,
        (normals, domain): (Vectors, Domain),
        turn: Quaternion,
    ) -> Option<f64> {
        let (topology, facing) = (self.topology(), self.face_normal(face, positions)?);
        let corners = topology.vertices(face).map(|it| topology.element(domain, face, it));
        let corners = corners.filter_map(|element| normals.get(element).try_normalize());
        let axis = corners.clone().sum::<DVec3>().try_normalize()?;
        let spread = corners.map(|normal| degrees_between(axis, normal)).fold(0.0, f64::max);
        // A face may be wound against its normals, so which side it shows follows from the turn.
        let turned = rotate(turn, axis);
        let side = if facing.dot(turned) < 0.0 { -facing } else { facing };
        let error = degrees_between(axis, side);
        let excused = (2.0 * spread).min(if turn == IDENTITY {
            error
        } else {
            degrees_between(turned, side)
        });
        Some(if error - excused > TOLERANCE { error } else { 0.0 })
    }
}

/// At most [`SAMPLES`] of `len` elements, the same on every machine.
fn spread_over(len: usize) -> impl Iterator<Item = usize> {
    sample(len, len.div_ceil(SAMPLES).max(1)).map(|(element, _)| element)
}

fn degrees_between(a: DVec3, b: DVec3) -> f64 {
    math::atan2(a.cross(b).length(), a.dot(b)).to_degrees()
}
