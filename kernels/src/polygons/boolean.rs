//! The union, intersection or difference of two geometries' polygons.

use super::holes::HoleMarks;
use super::keys::Keys;
use super::loops::{Loops, Projection, on_pin};
use super::overlay::{CLIP, Operation, Overlay, SUBJECT, each};
use crate::geometry::{Attributes, Domain, Geometry, HOLE_OF, PRIMTYPE};
use crate::groups::Groups;
use crate::{Exec, Result, ensure};

/// How to combine two sets of polygons.
#[derive(Clone, Copy, Debug)]
pub struct Boolean<'a> {
    /// What to keep.
    pub operation: Operation,
    /// Where the polygons lie.
    pub projection: Projection,
    /// The primitive attribute whose values are combined apart, or `""`.
    pub group: &'a str,
    /// How near things must be to coincide.
    pub snap: f64,
}

impl Boolean<'_> {
    /// The rings of the result, group by group.
    pub fn apply(
        &self,
        exec: &Exec,
        subject: &Geometry,
        clip: Option<&Geometry>,
    ) -> Result<Geometry> {
        let overlay = Overlay::new(self.operation, self.snap)?;
        let nothing = Geometry::cloud(Attributes::new(Domain::Point, 0));
        let read = |pin, geometry| on_pin(pin, Loops::of(exec, geometry, self.projection));
        let (subject, clip) = (read("in", subject)?, read("clip", clip.unwrap_or(&nothing))?);

        let (mut keys, mut numbers, mut borders) =
            (Keys::named(self.group), Vec::new(), Vec::new());
        exec.admit((subject.len() + clip.len()) as f64, 32, "rings")?;
        for (pin, loops, layer) in [("in", &subject, SUBJECT), ("clip", &clip, CLIP)] {
            let marks = on_pin(pin, HoleMarks::of(loops.geometry))?;
            for (ring, &primitive) in loops.primitives.iter().enumerate() {
                let is_hole = on_pin(pin, marks.outline(primitive))?.is_some();
                borders.push(
                    overlay.border(loops.corners(ring), if is_hole { -layer } else { layer }),
                );
            }
            numbers.extend_from_slice(&on_pin(
                pin,
                keys.read(exec, loops.geometry, &loops.primitives),
            )?);
        }
        let keys = keys.to_column(exec)?;
        ensure!(
            keys.is_none() || ![PRIMTYPE, HOLE_OF].contains(&self.group),
            "\"groupAttr\" is {:?}, which this node writes itself; copy it to another name",
            self.group
        );

        let groups = Groups::by_key(exec, numbers.len(), |ring| numbers[ring])?;
        let parts = each(exec, groups.len(), |group| {
            let members = groups.members(group).iter().filter_map(|&ring| borders[ring as usize]);
            overlay.clustered(exec, &members.collect::<Vec<_>>())
        })?;
        let height = |group: usize| {
            let first = groups.members(group)[0] as usize;
            first
                .checked_sub(subject.len())
                .map_or_else(|| subject.heights[first], |it| clip.heights[it])
        };
        let (mut output, rings) = self.projection.write(exec, subject.geometry, &parts, height)?;
        if let Some(keys) = keys {
            output[Domain::Primitive].set(rings.spread_column(exec, &keys, |group| group)?);
        }
        Ok(output)
    }
}
