//! `placeBox`: a new box, sized and placed within the old one.

use glam::DVec3;
use pcg_kernels::boxes::{AXIS_NAMES, label_slot};
use pcg_kernels::tape::{F32, F64};
use pcg_kernels::{Result, ensure};

use super::edit::{Edit, Span, either, tolerance};
use super::frame::Frame;
use super::params::{meanings, rounded};
use super::snap::{SnapMode, SnapTo, snapped};
use crate::lower::{Cloud, Number};
use crate::nodes::{Pin, Pointwise, declare};
use crate::param::{Scalar, Vector, choice};

choice!(
    enum Overhang {
        Error = "error",
        Allow = "allow",
        Clamp = "clamp",
        Clip = "clip",
    }
);

/// What a size or an offset is a multiple of.
#[derive(Clone, Copy)]
enum Unit {
    One,
    OldSize,
    NewSize,
}

const UNITS: [(&str, Unit); 3] =
    [("absolute", Unit::One), ("relative", Unit::OldSize), ("self", Unit::NewSize)];

declare! {
    /// Replaces each point's box with one that is sized and placed relative to it, such as a door in
    /// a wall.
    struct PlaceBox("placeBox", PointOp, [Pin::IN], [Pin::OUT]) as Pointwise {
        /// What the components of `size`, `anchor` and `offset` mean: the box's x, y and z, or along,
        /// up and out of its `face`.
        frame: Frame = Frame::Box;
        /// Under `face`, the attribute that holds the box axis along the face.
        along_axis_attr: String = "alongAxis";
        /// Under `face`, the attribute whose sign is the way along that axis.
        along_sign_attr: String = "alongSign";
        /// Under `face`, the attribute that holds the direction out of the face.
        outward_attr: String = "outward";
        /// The size of the new box.
        size: Vector = [1.0; 3];
        /// Whether `size` is `absolute`, or `relative` to the old box: one entry, or one for each
        /// component.
        units: Box<[String]> = &["absolute"];
        /// Where the new box lies in the old one: 0 aligns their starts, and 1 their ends.
        anchor: Vector = [0.5; 3];
        /// A shift from there.
        offset: Vector = [0.0; 3];
        /// Whether `offset` is `absolute`, `relative` to the old box, or relative to the new one,
        /// `self`: one entry, or one for each component.
        offset_units: Box<[String]> = &["absolute"];
        /// What happens when the new box sticks out of the old one: `clamp` slides it back in, and
        /// `clip` cuts off what is outside.
        fit: Overhang = Overhang::Error;
        /// The step that the new box snaps to on each box axis, or 0 for none.
        snap: DVec3 = [0.0; 3], at_least(0);
        /// Whether its faces move to multiples of the step, or its size does, about its middle.
        snap_to: SnapTo = SnapTo::Lattice;
        /// Which multiple they move to. `out` grows the box and `in` shrinks it.
        snap_mode: SnapMode = SnapMode::Round;
        /// Where this is 0, a point stays as it is.
        r#where: Scalar = 1.0;
        /// The string attribute to write `label` to, or empty for none.
        label_attr: String = "";
        /// The label of the new boxes.
        label: String = "";
    }
}

impl Pointwise for PlaceBox {
    fn lower(&self, cloud: &mut Cloud) -> Result<()> {
        let size_units = each_component("units", &self.units, &UNITS[..2])?;
        let offset_units = each_component("offsetUnits", &self.offset_units, &UNITS)?;
        let edit = Edit::begin(cloud, &self.r#where)?;
        let sizes = cloud.param(&rounded(&self.size)?)?.map(Number::wide);
        let anchors = cloud.param(&rounded(&self.anchor)?)?.map(Number::wide);
        let offsets = cloud.param(&rounded(&self.offset)?)?.map(Number::wide);
        edit.ensure_sound(cloud);
        let names = [&*self.along_axis_attr, &self.along_sign_attr, &self.outward_attr];
        let roles = self.frame.roles(cloud, &edit, names)?;

        let spans = [0, 1, 2].map(|axis| {
            let (role, old @ [low, high]) = (roles[axis], edit.span(axis));
            let room = high - low;
            let size = room.literal(0.0).max(role.take(|k| match size_units[k] {
                Unit::One => sizes[k],
                _ => sizes[k] * room,
            }));
            let offset = role.take(|k| match offset_units[k] {
                Unit::One => offsets[k],
                Unit::OldSize => offsets[k] * room,
                Unit::NewSize => offsets[k] * size,
            });
            let [start, _] = role.directed(old, [-high, -low]);
            let start = start + role.take(|k| anchors[k]) * (room - size) + offset;
            let placed = role.directed([start, start + size], [-(start + size), -start]);
            self.fitted(cloud, &edit, axis, self.settled(axis, placed, old)).map(F64::narrow)
        });
        edit.finish(cloud, spans);
        self.write_label(cloud, &edit)
    }
}

impl PlaceBox {
    /// The span on the lattice, or without one, on any old face that it misses only by rounding.
    fn settled<'t>(&self, axis: usize, span: Span<'t>, old: Span<'t>) -> Span<'t> {
        let [low, high] = span;
        if self.snap[axis] > 0.0 {
            let new = snapped(span, self.snap[axis], self.snap_to, self.snap_mode);
            return either(new[1].lt(new[0]), [(low + high) * 0.5; 2], new);
        }
        let reach = tolerance(old).min((high - low) / 4.0).when(low.lt(high), tolerance(old));
        span.map(|face| {
            let [to_low, to_high] = old.map(|old| (face - old).abs());
            old[0].when(to_low.le(to_high), old[1]).when(to_low.min(to_high).le(reach), face)
        })
    }

    fn fitted<'t>(
        &self,
        cloud: &mut Cloud<'t>,
        edit: &Edit<'t>,
        axis: usize,
        span: Span<'t>,
    ) -> Span<'t> {
        let ([low, high], old @ [least, most]) = (span, edit.span(axis));
        let shown: [F32; 4] = [low, high, least, most].map(F64::narrow);
        let is_below = shown[0].lt(shown[2]);
        let overhangs = is_below | shown[3].lt(shown[1]);
        let inside = match self.fit {
            Overhang::Allow => return span,
            Overhang::Error => {
                edit.ensure(cloud, !overhangs, shown, move |point, [low, high, least, most]| {
                    format!(
                        "the new box of point {point} runs from {low} to {high} on {}, outside the \
                         old one, from {least} to {most}; shrink or move it, or set \"fit\" to \
                         \"allow\", \"clamp\" or \"clip\"",
                        AXIS_NAMES[axis]
                    )
                });
                return span;
            }
            Overhang::Clamp => {
                let size = high - low;
                let slid = either(is_below, [least, least + size], [most - size, most]);
                either((most - least).le(size), old, slid)
            }
            Overhang::Clip => [low.max(least).min(most), high.min(most).max(least)],
        };
        either(overhangs, inside, span)
    }

    fn write_label<'t>(&self, cloud: &mut Cloud<'t>, edit: &Edit<'t>) -> Result<()> {
        let name = &*self.label_attr;
        let (column, numbers) = label_slot(cloud.attributes(), name, [&*self.label].into_iter())?;
        let Some(column) = column else { return Ok(()) };
        let kept = match cloud.attributes().get(name) {
            Some(_) => cloud.word(name, 0)?,
            None => cloud.trace.literal_word(0),
        };
        cloud.set(column);
        let label = cloud.trace.uniform_word(numbers[0]);
        cloud.write_words(name, [label.when(edit.is_picked, kept)]);
        Ok(())
    }
}

fn each_component(param: &str, words: &[String], known: &[(&str, Unit)]) -> Result<[Unit; 3]> {
    let (units, len) = (meanings(param, words, known)?, words.len());
    ensure!(
        len == 1 || len == 3,
        "param {param:?} has {len} entries; give one for each of the 3 components, or one for all"
    );
    Ok([0, 1, 2].map(|component| units[component % len]))
}
