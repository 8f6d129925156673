//! Cutting polygons along lines.

use glam::DVec2;

use super::holes::Holes;
use super::keys::Keys;
use super::loops::{Loops, Projection, is_infinite, kind_test, on_pin, positions};
use super::overlay::{CLIP, Operation, Overlay, SUBJECT, each};
use super::ring::resolution;
use super::strokes::{Stroke, StrokeIndex};
use crate::geometry::{Domain, Geometry, HOLE_OF, Numbers, POLY, PRIMTYPE};
use crate::meter::Meter;
use crate::spatial::Aabb;
use crate::{Exec, Result, ensure};

/// How far the corners of a cut can be from its segment, in kerfs.
const CUT_REACH: f64 = 0.75;

/// How to cut polygons.
#[derive(Clone, Copy, Debug)]
pub struct Split<'a> {
    /// The width of the gap that each primitive of the cutters leaves.
    pub kerf: Numbers<'a>,
    /// Where the polygons lie.
    pub projection: Projection,
    /// The primitive attribute that pairs polygons with cutters, or `""`.
    pub group: &'a str,
    /// How near things must be to coincide.
    pub snap: f64,
}

/// The segments of the cutters that have one key, and the kerf of each.
struct Blades {
    index: StrokeIndex,
    kerfs: Vec<f64>,
}

impl Split<'_> {
    /// The pieces of each polygon in turn, with its primitive attributes.
    pub fn apply(&self, exec: &Exec, polygons: &Geometry, cutters: &Geometry) -> Result<Geometry> {
        let overlay = Overlay::new(Operation::Difference, self.snap)?;
        let loops = on_pin("in", Loops::of(exec, polygons, self.projection))?;
        let holes = on_pin("in", Holes::of(exec, polygons, &loops.primitives))?;
        let outlines =
            exec.select(loops.len(), |ring| holes.as_ref().is_none_or(|it| !it.is_hole(ring)))?;
        let primitives =
            exec.collect(outlines.len(), |it| loops.primitives[outlines[it] as usize])?;
        let mut keys = Keys::named(self.group);
        let numbers = on_pin("in", keys.read(exec, polygons, &primitives))?;
        let groups = numbers.iter().max().map_or(0, |&last| last as usize + 1);
        let blades = on_pin("cutters", self.blades(exec, cutters, &mut keys, groups))?;

        let work = Meter::work(exec, "comparisons of polygons with cutters");
        let parts = each(exec, outlines.len(), |polygon| {
            let outline = outlines[polygon] as usize;
            let Some(border) = overlay.border(loops.corners(outline), SUBJECT) else {
                return Ok(Vec::new());
            };
            let own = holes.iter().flat_map(|holes| holes.within(outline));
            let own =
                own.filter_map(|&hole| overlay.border(loops.corners(hole as usize), -SUBJECT));
            let mut borders: Vec<_> = [border].into_iter().chain(own).collect();

            // The backward lobe of a hole adds to the region, even outside the outline.
            let reach = borders.iter().map(|it| it.reach(self.snap)).fold(Aabb::EMPTY, Aabb::union);
            let (mut gaps, mut cuts) = (Vec::new(), Vec::new());
            let steps = blades[numbers[polygon] as usize].across(reach, &mut gaps, &mut cuts);
            work.run(|work| work.add(steps))?;
            borders.extend(gaps.iter().filter_map(|gap| overlay.border(gap, CLIP)));
            overlay.pieces(exec, &borders, &cuts)
        })?;

        let height = |polygon: usize| loops.heights[outlines[polygon] as usize];
        let (mut output, rings) = self.projection.write(exec, polygons, &parts, height)?;
        let carried = polygons[Domain::Primitive].columns().iter();
        for column in carried.filter(|column| ![PRIMTYPE, HOLE_OF].contains(&column.name())) {
            let column =
                rings.spread_column(exec, column, |polygon| primitives[polygon] as usize)?;
            output[Domain::Primitive].set(column);
        }
        Ok(output)
    }

    /// The cutters of each of the first so many keys.
    fn blades<'a>(
        &self,
        exec: &Exec,
        cutters: &'a Geometry,
        keys: &mut Keys<'a>,
        groups: usize,
    ) -> Result<Vec<Blades>> {
        let topology = cutters.topology();
        let positions = positions(cutters, !topology.counts.is_empty())?;
        let flat = |point: u32| self.projection.flatten(positions.get(point as usize)).truncate();
        let primitives = exec.select(topology.counts.len(), |it| topology.counts[it] >= 2)?;
        let (numbers, is_poly) =
            (keys.read(exec, cutters, &primitives)?, kind_test(cutters, POLY)?);
        let vertices = topology.counts.iter().map(|&count| f64::from(count)).sum();
        exec.admit(vertices, 2 * size_of::<Stroke>(), "segments of cutters")?;

        let mut segments = vec![(Vec::new(), Vec::new()); groups];
        for (&primitive, &number) in primitives.iter().zip(numbers.iter()) {
            exec.check()?;
            let (points, kerf) =
                (topology.points(primitive as usize), self.kerf.get(primitive as usize));
            ensure!(
                kerf >= 0.0 && kerf.is_finite(),
                "\"kerf\" is {kerf} on primitive {primitive}, but must be finite and 0 or more"
            );
            let Some((strokes, kerfs)) = segments.get_mut(number as usize) else { continue };
            let ends =
                points[1..].iter().chain(points.first().filter(|_| is_poly(primitive as usize)));
            for (from, to) in points.iter().zip(ends).map(|(&from, &to)| (flat(from), flat(to))) {
                ensure!(
                    !is_infinite(from) && !is_infinite(to),
                    "primitive {primitive} has a point at infinity; filter it out"
                );
                if from.distance(to) > 0.0 {
                    let radius = CUT_REACH * kerf + resolution(&[from, to]);
                    strokes.push(Stroke { from, to, radius });
                    kerfs.push(kerf);
                }
            }
        }
        let index =
            |(strokes, kerfs)| Ok(Blades { index: StrokeIndex::new(exec, strokes)?, kerfs });
        segments.into_iter().map(index).collect()
    }
}

impl Blades {
    /// Lists, in order, what may cut into a box: a rectangle for each segment with a kerf, and the
    /// others as they are. Returns the steps taken.
    fn across(&self, reach: Aabb, gaps: &mut Vec<[DVec2; 4]>, cuts: &mut Vec<[DVec2; 2]>) -> usize {
        let (strokes, mut near) = (self.index.strokes(), Vec::new());
        let steps = self.index.near(&Stroke::over(reach), |segment| {
            near.extend(strokes[segment].may_pierce(&reach).then_some(segment));
        });
        near.sort_unstable();
        for segment in near {
            let (Stroke { from, to, .. }, kerf) = (strokes[segment], self.kerfs[segment]);
            if kerf > 0.0 {
                let along = (to - from) / from.distance(to) * (kerf / 2.0);
                let (across, start, end) = (-along.perp(), from - along, to + along);
                gaps.push([start + across, end + across, end - across, start - across]);
            } else {
                cuts.push([from, to]);
            }
        }
        steps
    }
}
