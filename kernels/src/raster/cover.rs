//! Which pixels some points read.

use glam::DVec3;

use super::{Outside, Sampler};
use crate::spatial::Aabb;

/// The first column, the first row, the last column and the last row.
pub type Rectangle = [u32; 4];

/// The side of the smallest tile, in pixels.
const TILE: u32 = 8;
/// Tiles are made larger until there are no more than this.
const MOST_TILES: usize = 1 << 27;
/// A rectangle of no more pixels than this, and four for each point, is taken whole.
const FEW_PIXELS: usize = 64 * 64;

impl Sampler {
    /// Rectangles that hold every pixel that the points' values take in, and with `has_slopes`, their
    /// slopes. Points that are spread thinly, as along roads, get only the tiles that they touch.
    pub fn cover(
        &self,
        point: impl Fn(usize) -> DVec3,
        len: usize,
        has_slopes: bool,
    ) -> Vec<Rectangle> {
        let places = || (0..len).map(|it| point(it).with_y(0.0)).filter(|it| it.is_finite());
        let bounds = Aabb::around(places());
        self.cover_within(bounds, len, has_slopes).unwrap_or_else(|| {
            let hull = self.pixels_under(bounds.min, bounds.max, has_slopes);
            tiled(places().map(|place| self.pixels_under(place, place, has_slopes)), hull, TILE)
        })
    }

    /// The [`cover`](Self::cover) of points that have these bounds in plan, unless they are spread thinly.
    pub fn cover_within(
        &self,
        bounds: Aabb,
        len: usize,
        has_slopes: bool,
    ) -> Option<Vec<Rectangle>> {
        if bounds == Aabb::EMPTY {
            return Some(Vec::new());
        }
        let hull = self.pixels_under(bounds.min, bounds.max, has_slopes);
        (area(hull) <= FEW_PIXELS + 4 * len).then(|| vec![hull])
    }

    /// A rectangle around the pixels that any point in a finite box reads. Locating is monotonic, so
    /// its corners bound them.
    #[inline]
    pub fn pixels_under(&self, min: DVec3, max: DVec3, has_slopes: bool) -> Rectangle {
        let margin = f64::from(u8::from(has_slopes));
        let ends = [(0, [min.x, max.x]), (1, [min.z, max.z])].map(|(axis, ends)| {
            let [a, b] = ends.map(|end| {
                let fraction = (end - self.zero[axis] - self.start[axis])
                    / (self.end[axis] - self.start[axis]);
                fraction * self.span(axis) - self.inset()
            });
            let (first, last) = ((a.min(b) - margin).floor(), (a.max(b) + margin).floor() + 1.0);
            let edge = (self.size[axis] - 1) as f64;
            match self.outside {
                Outside::Repeat | Outside::Mirror if first < 0.0 || last > edge => [0.0, edge],
                _ => [first.clamp(0.0, edge), last.clamp(0.0, edge)],
            }
        });
        [ends[0][0], ends[1][0], ends[0][1], ends[1][1]].map(|it| it as u32)
    }
}

/// How many pixels it has.
pub fn area([left, top, right, bottom]: Rectangle) -> usize {
    let side = |first: u32, last: u32| (last as usize + 1).saturating_sub(first as usize);
    side(left, right).saturating_mul(side(top, bottom))
}

/// Whether two rectangles share a pixel.
pub fn overlap(a: Rectangle, b: Rectangle) -> bool {
    (0..2).all(|axis| a[axis] <= b[axis + 2] && b[axis] <= a[axis + 2])
}

/// At most `most` rectangles that hold all of these, whatever order they came in.
pub fn simplified(mut rectangles: Vec<Rectangle>, most: usize) -> Vec<Rectangle> {
    let Some(hull) = rectangles.iter().copied().reduce(union) else { return rectangles };
    rectangles.sort_unstable();
    rectangles.dedup();
    if most <= 1 || rectangles.contains(&hull) {
        return vec![hull];
    }
    let mut tile = TILE;
    while rectangles.len() > most {
        rectangles = tiled(rectangles.into_iter(), hull, tile);
        tile = tile.saturating_mul(2);
    }
    rectangles
}

fn union(a: Rectangle, b: Rectangle) -> Rectangle {
    [a[0].min(b[0]), a[1].min(b[1]), a[2].max(b[2]), a[3].max(b[3])]
}

/// The runs of tiles, row by row, that the rectangles touch. They lie within `hull`, and so do the runs.
fn tiled(
    rectangles: impl Iterator<Item = Rectangle>,
    hull: Rectangle,
    mut tile: u32,
) -> Vec<Rectangle> {
    while area(hull.map(|it| it / tile)) > MOST_TILES {
        tile *= 2;
    }
    let [left, top, right, bottom] = hull.map(|it| it / tile);
    let width = (right - left) as usize + 1;
    let mut touched = vec![false; area([left, top, right, bottom])];
    for [first, upper, last, lower] in rectangles.map(|it| it.map(|end| end / tile)) {
        for row in upper - top..=lower - top {
            let row = &mut touched[row as usize * width..];
            row[(first - left) as usize..=(last - left) as usize].fill(true);
        }
    }
    let end = |place: u32| (place * tile).saturating_add(tile - 1);
    let mut runs = Vec::new();
    for (tiles, row) in touched.chunks(width).zip(top..) {
        let mut first = left;
        for run in tiles.chunk_by(|a, b| a == b) {
            let last = first + (run.len() as u32 - 1);
            runs.extend(run[0].then(|| {
                let [column, upper] = [(first * tile).max(hull[0]), (row * tile).max(hull[1])];
                [column, upper, end(last).min(hull[2]), end(row).min(hull[3])]
            }));
            first = last + 1;
        }
    }
    runs
}

#[cfg(test)]
mod tests {
    use glam::DVec2;

    use super::super::{Alignment, Filter};
    use super::*;
    use crate::geometry::{Numbers, Vectors};
    use crate::hash::{combine, unit};

    #[test]
    fn every_pixel_that_is_read_is_covered_however_few_rectangles_are_allowed() {
        let mut thin = 0;
        for round in 0..400 {
            let draw = |key: u32| unit(combine(&[round, key]));
            let pick = |key, count: usize| (draw(key) * count as f64) as usize;
            let sampler = Sampler {
                zero: DVec2::new(7.0, -30.0) * pick(8, 2) as f64,
                size: [0, 1].map(|key| [1, 2, 9, 300, 301][pick(key, 5)]),
                start: DVec2::new(-20.0, 80.0),
                end: DVec2::new(80.0, -20.0),
                filter: [Filter::Bilinear, Filter::Nearest][pick(2, 2)],
                alignment: [Alignment::Corners, Alignment::Cells][pick(3, 2)],
                outside: [Outside::Clamp, Outside::Repeat, Outside::Mirror, Outside::Constant]
                    [pick(4, 4)],
                constant: 0.0,
            };
            let (len, spread) = (1 + pick(5, 30), [3.0, 60.0, 300.0][pick(6, 3)]);
            let [x, z] = [100, 200].map(|key: u32| {
                let place = |it| draw(key) * 120.0 - 30.0 + (draw(key + it) - 0.5) * spread;
                Vec::from_iter((1..=len as u32).map(|it| (place(it) * 3.0).round() as f32 / 3.0))
            });
            let points = Vectors([Numbers::F32(&x), Numbers::Constant(f64::NAN), Numbers::F32(&z)]);
            let has_slopes = round % 2 == 0;
            let (exact, most) =
                (sampler.cover(|it| points.get(it), len, has_slopes), 1 + pick(7, 12));
            let few = simplified(exact.clone(), most);
            assert!(few.len() <= most);
            thin += usize::from(exact.len() > 1);
            let pixel = |column: usize, row: usize| {
                let read = [column, row, column, row].map(|it| it as u32);
                for cover in [&exact, &few] {
                    assert!(cover.iter().any(|&it| overlap(it, read)), "round {round}: {read:?}");
                }
                1.0
            };
            for point in (0..len).map(|point| points.get(point)) {
                sampler.value(point, &pixel);
                has_slopes.then(|| sampler.slope(point, &pixel));
            }
        }
        assert!(thin > 20, "{thin}");
    }
}
