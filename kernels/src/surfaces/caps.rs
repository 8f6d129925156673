//! What fills the ends of prisms whose outlines are concave or have holes.

use glam::{DVec2, DVec3};

use crate::geometry::Vectors;
use crate::meter::Meter;
use crate::paths::Polylines;
use crate::polygons::{Holes, first_outside, ring, triangulate};
use crate::{Exec, Result, refuse};

/// Polygons that one task fills.
const POLYGONS_PER_TASK: usize = 64;
/// How far rounding to f32 can put a corner of a hole outside, as a share of the coordinates.
const ROUNDING: f64 = 1.0 / (1 << 21) as f64;

/// A corner of a ring: its line, and its place along that.
pub(super) type RingCorner = [u32; 2];

/// What one ring adds to each cap.
#[derive(Clone)]
pub(super) enum Cap {
    /// Its corners, and the fan from the first.
    Fan,
    /// Its corners, and these counter-clockwise triangles. A hole's are with its outline.
    Triangles(Vec<[RingCorner; 3]>),
    /// Nothing, as it is a hole that takes no area away.
    Absent,
}

/// The rings that are to be capped.
pub(super) struct Footprints<'a> {
    pub lines: &'a Polylines<'a>,
    pub positions: &'a Vectors<'a>,
    pub holes: Option<&'a Holes>,
}

impl Footprints<'_> {
    /// The cap of each ring, or none at all if every one is a fan. `outline` gives an outline's
    /// flat axes and whether it is concave. Holes are checked even if no cap is `wanted`.
    pub fn caps(
        &self,
        exec: &Exec,
        wanted: bool,
        outline: impl Fn(usize) -> ([DVec3; 2], bool) + Sync,
    ) -> Result<Vec<Cap>> {
        let is_awkward = |line| !self.holes_of(line).is_empty() || (wanted && outline(line).1);
        let polygons = exec.select(self.lines.len(), is_awkward)?;
        if polygons.is_empty() {
            return Ok(Vec::new());
        }
        let size = Meter::elements(exec, size_of::<[RingCorner; 3]>(), "triangles");
        let found = exec.workers.map(polygons.chunks(POLYGONS_PER_TASK), |polygons| {
            size.run(|size| {
                let mut caps = Vec::new();
                for &line in polygons {
                    let (axes, is_concave) = outline(line as usize);
                    let (corners, rings) = self.flatten(exec, line, axes, &mut caps)?;
                    if wanted && (is_concave || rings.len() > 1) {
                        size.add(corners.len())?;
                        caps.push((line, self.fill(exec, &corners, &rings)?));
                    }
                }
                Ok(caps)
            })
        })?;
        let mut caps = vec![Cap::Fan; self.lines.len()];
        found.into_iter().flatten().for_each(|(line, cap)| caps[line as usize] = cap);
        Ok(caps)
    }

    fn holes_of(&self, line: usize) -> &[u32] {
        self.holes.map_or(&[], |holes| holes.within(line))
    }

    /// The flat corners of an outline and of the holes that take area from it, and the lines of
    /// those rings. The caps of its holes are added to `caps`.
    fn flatten(
        &self,
        exec: &Exec,
        outline: u32,
        axes: [DVec3; 2],
        caps: &mut Vec<(u32, Cap)>,
    ) -> Result<(Vec<DVec2>, Vec<u32>)> {
        let walk = |line: u32| {
            let points = self.lines.get(line as usize).walk().iter();
            points.map(|&point| self.positions.get(point as usize))
        };
        let flat =
            |line| walk(line).map(|position| DVec2::from(axes.map(|axis| position.dot(axis))));
        let (mut corners, mut rings): (Vec<_>, _) = (flat(outline).collect(), vec![outline]);
        let (area, holes) = (ring::area(&corners), self.holes_of(outline as usize));
        if area != 0.0 && area.is_finite() && !holes.is_empty() {
            let weights = axes[0].abs() + axes[1].abs();
            let size =
                walk(outline).map(|it| (it.abs() * weights).max_element()).fold(0.0, f64::max);
            let inner: Vec<_> = holes.iter().flat_map(|&hole| flat(hole)).collect();
            if let Some(stray) = first_outside(exec, &corners, &inner, size * ROUNDING)? {
                let owners = holes.iter().flat_map(|&hole| walk(hole).map(move |_| hole));
                let [hole, outline] = [owners.clone().nth(stray).unwrap_or(outline), outline]
                    .map(|line| self.lines.get(line as usize).primitive);
                refuse!(
                    "primitive {hole} is a hole of primitive {outline}, but has a corner outside \
                     it; pass the rings through polygonBoolean first, which trims it"
                );
            }
        }
        for &hole in holes {
            let first = corners.len();
            corners.extend(flat(hole));
            if area != 0.0 && ring::area(&corners[first..]) != 0.0 {
                rings.push(hole);
                caps.push((hole, Cap::Triangles(Vec::new())));
            } else {
                corners.truncate(first);
                caps.push((hole, Cap::Absent));
            }
        }
        Ok((corners, rings))
    }

    fn fill(&self, exec: &Exec, corners: &[DVec2], lines: &[u32]) -> Result<Cap> {
        let (mut names, mut rings) = (Vec::with_capacity(corners.len()), Vec::new());
        for &line in lines {
            let len = self.lines.get(line as usize).segments();
            rings.push(names.len()..names.len() + len);
            names.extend((0..len as u32).map(|corner| [line, corner]));
        }
        let triangles = triangulate(exec, corners, &rings)?.into_iter();
        Ok(Cap::Triangles(triangles.map(|it| it.map(|corner| names[corner as usize])).collect()))
    }
}
