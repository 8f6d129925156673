//! Carving each box into slabs on its sides and the space between them.

use super::pieces::{Cutter, Piece, Pieces};
use super::slots::Slot;
use super::tolerance::{half_ulp, tolerance};
use super::{AXIS_NAMES, Corners, Face, Fit, label_slot};
use crate::geometry::{Geometry, Numbers};
use crate::math::{max, min};
use crate::meter::Tally;
use crate::{Exec, Result, refuse};

/// A label, a code, five axes and signs, and a direction.
const SLOT_WORDS: usize = 10;

/// The attributes that say which face a piece is, and how that lies. An empty name writes none.
#[derive(Clone, Copy, Debug)]
#[allow(missing_docs)]
pub struct ShellSlots<'a> {
    pub label: &'a str,
    pub face: &'a str,
    pub along_axis: &'a str,
    pub along_sign: &'a str,
    pub up_axis: &'a str,
    pub up_sign: &'a str,
    pub out_axis: &'a str,
    pub outward: &'a str,
}

/// A carving of each box. Floor and ceiling take the whole plan, and south and north the corners.
#[derive(Clone, Copy, Debug)]
pub struct Shell<'a> {
    /// The pieces to give, in order, with their labels.
    pub pieces: &'a [(Face, &'a str)],
    /// The thickness of each side, in the order of [`Face::SIDES`]. Below 0 counts as 0.
    pub thickness: [Numbers<'a>; 6],
    /// What to do when opposite sides overlap.
    pub fit: Fit,
    /// Where this is 0, a box comes out as it is.
    pub picked: Numbers<'a>,
    /// The attributes to write.
    pub slots: ShellSlots<'a>,
}

impl Shell<'_> {
    /// A point for each piece, box after box.
    pub fn cut(&self, exec: &Exec, input: &Geometry) -> Result<Geometry> {
        let (points, names) = (input.points(), self.slots);
        let corners = Corners::of(points)?;
        let labels = self.pieces.iter().map(|&(_, label)| label);
        let (labels, numbers) = label_slot(points, names.label, labels)?;
        let slots = [
            Slot::label(names.label),
            Slot::index("faceAttr", names.face),
            Slot::index("alongAxisAttr", names.along_axis),
            Slot::amount("alongSignAttr", names.along_sign),
            Slot::index("upAxisAttr", names.up_axis),
            Slot::amount("upSignAttr", names.up_sign),
            Slot::index("outAxisAttr", names.out_axis),
            Slot::direction("outwardAttr", names.outward),
        ];
        let slab = |(&(face, _), label): (&(Face, &str), u32)| {
            let axes = face.axes();
            let [x, y, z] = axes.outward().to_array().map(f32::to_bits);
            let [along, up, out] = [axes.along, axes.up, axes.out].map(|axis| axis as u32);
            let [along_sign, up_sign] = [axes.along_sign, axes.up_sign].map(i32::cast_unsigned);
            (face, [label, face as u32, along, along_sign, up, up_sign, out, x, y, z])
        };
        let slabs = self.pieces.iter().zip(numbers).map(slab).collect();
        let pieces =
            Pieces { input, picked: self.picked, cut_axes: [true; 3], slots: &slots, labels };
        pieces.cut(exec, &Carver { shell: self, corners, slabs })
    }
}

struct Carver<'a> {
    shell: &'a Shell<'a>,
    corners: Corners<'a>,
    /// The pieces to give, with the words of their slots.
    slabs: Vec<(Face, [u32; SLOT_WORDS])>,
}

impl Carver<'_> {
    /// The low face, the two inner planes and the high face.
    #[inline(always)]
    fn planes(&self, point: usize, axis: usize) -> Result<[f32; 4]> {
        let [low, high] = self.corners.span(point, axis)?;
        let (room, tolerance) = (high - low, tolerance(low, high));
        let side = |is_high| self.shell.thickness[Face::on(axis, is_high) as usize].get(point);
        let (mut near, mut far) = (max(0.0, side(false)), max(0.0, side(true)));
        if near + far > room + (tolerance + half_ulp(near) + half_ulp(far)) {
            near = match self.shell.fit {
                Fit::Clip => min(near, room),
                Fit::Scale => near * (room / (near + far)),
                Fit::Error => refuse!(
                    "faces {} and {} thick overlap in the box of point {point}, which is {} long \
                     on {}; thin them, or set \"fit\" to \"clip\" or \"scale\"",
                    near as f32,
                    far as f32,
                    room as f32,
                    AXIS_NAMES[axis]
                ),
            };
            far = room - near;
        }
        let (first, second, sliver) = (low + near, high - far, min(tolerance, room / 2.0));
        let first = if near > 0.0 && first > high - sliver { high } else { first };
        let second = if second < first + sliver { first } else { second };
        Ok([low as f32, first as f32, second as f32, high as f32])
    }
}

impl Cutter<SLOT_WORDS> for Carver<'_> {
    #[inline]
    fn measure(&self, _: usize) -> Result<[f64; 2]> {
        Ok([self.slabs.len() as f64, 1.0])
    }

    #[inline]
    fn cut(
        &self,
        point: usize,
        _: &mut Tally,
        mut emit: impl FnMut(Piece<SLOT_WORDS>),
    ) -> Result<()> {
        const WHOLE: [usize; 2] = [0, 3];
        const LOW: [usize; 2] = [0, 1];
        const INNER: [usize; 2] = [1, 2];
        const HIGH: [usize; 2] = [2, 3];
        let planes = [self.planes(point, 0)?, self.planes(point, 1)?, self.planes(point, 2)?];
        for &(face, slots) in &self.slabs {
            let between = match face {
                Face::Floor => [WHOLE, LOW, WHOLE],
                Face::Ceiling => [WHOLE, HIGH, WHOLE],
                Face::South => [WHOLE, INNER, LOW],
                Face::North => [WHOLE, INNER, HIGH],
                Face::West => [LOW, INNER, INNER],
                Face::East => [HIGH, INNER, INNER],
                Face::Interior => [INNER; 3],
            };
            let span = |k: usize| [planes[k][between[k][0]], planes[k][between[k][1]]];
            let spans = [span(0), span(1), span(2)];
            if spans.iter().all(|[low, high]| low < high) {
                emit(Piece { number: face as u32, spans, slots });
            }
        }
        Ok(())
    }
}
