//! The view from above, as SVG. It holds only numbers and colours, never a user's text.

use std::collections::BTreeMap;

use pcg_engine::glam::{Mat4, Vec3};
use pcg_engine::preview::ColorScale;
use pcg_engine::{Attribute, Batch, Domain, Geometry, Item};

use super::coloring::{Color, Coloring};
use super::{Counts, drawable};
use crate::report::{fixed, number_text};

const POINT: Color = Color(0x1f2937);
const OPEN_PATH: Color = Color(0x2563eb);
const CLOSED_PATH: Color = Color(0x9ca3af);

/// World X and Z.
type Place = [f64; 2];
/// The stretches of a primitive between its vertices that are not finite.
type Runs = Vec<Vec<Place>>;

/// The marks that will be drawn, by colour.
#[derive(Default)]
pub struct TopView {
    closed: BTreeMap<Color, Vec<Runs>>,
    open: BTreeMap<Color, Vec<Runs>>,
    circles: BTreeMap<Color, Vec<Place>>,
    pub drawn: Counts,
    pub skipped: usize,
    /// The least and the greatest place, unless nothing is drawn.
    pub bounds: Option<[Place; 2]>,
}

/// Keeps every so many of a sequence that arrives in pieces.
struct Thinning {
    stride: usize,
    passed: usize,
}

impl Thinning {
    fn new(total: usize, cap: usize) -> Self {
        Self { stride: total.div_ceil(cap).max(1), passed: 0 }
    }

    /// Which of the next `len` to keep.
    fn keep(&mut self, len: usize) -> impl Iterator<Item = usize> + use<> {
        let first = self.passed.next_multiple_of(self.stride) - self.passed;
        self.passed += len;
        (first..len).step_by(self.stride)
    }
}

impl TopView {
    pub fn new(
        items: &[Item],
        coloring: Option<&Coloring>,
        max_circles: usize,
        max_paths: usize,
    ) -> Self {
        let (mut view, total) = (Self::default(), Counts::of(items));
        let mut circles = Thinning::new(total.points + total.instances, max_circles);
        let mut paths = Thinning::new(total.primitives, max_paths);
        // Thinning would tear the meshes, so either all are drawn whole or all instances are circles.
        let batches = items.iter().filter_map(Item::as_instances).flatten();
        let copied =
            batches.filter_map(|it| Some(it.mesh()?.primitives().len().saturating_mul(it.len())));
        let meshes_fit = copied.fold(total.primitives, usize::saturating_add) <= max_paths;
        for item in items {
            for (place, batch) in item.as_instances().unwrap_or_default().iter().enumerate() {
                let mesh = batch.mesh().filter(|_| meshes_fit);
                view.add_instances(batch, mesh, ColorScale::palette(place).into(), &mut circles);
            }
            let Some((geometry, places)) = drawable(item) else { continue };
            let colors = coloring.and_then(|coloring| coloring.of(geometry, Domain::Point));
            for point in circles.keep(places.len()) {
                let color = colors.as_ref().map_or(POINT, |color| color(point));
                view.drawn.points += view.add_circle(place_of(places, point), color);
            }
            let colors = coloring.and_then(|coloring| coloring.of(geometry, Domain::Primitive));
            let types = geometry.attributes(Domain::Primitive).get("primtype").ok();
            for primitive in paths.keep(geometry.primitives().len()) {
                let is_open = types.and_then(|types| types.text(primitive, 0)) == Some("polyline");
                let runs = view.runs(geometry, places, primitive);
                view.add_path(runs, is_open, colors.as_ref().map(|color| color(primitive)));
            }
        }
        view
    }

    fn add_instances(
        &mut self,
        batch: &Batch,
        mesh: Option<&Geometry>,
        color: Color,
        thinning: &mut Thinning,
    ) {
        let polygons = mesh.map(polygons);
        for instance in thinning.keep(batch.len()) {
            let transform = batch.transforms()[instance];
            self.drawn.instances += match &polygons {
                Some(polygons) => self.add_copy(polygons, transform, color),
                None => self.add_circle(from_above(transform.w_axis.truncate()), color),
            };
        }
    }

    /// Outlines one instance's polygons, as one path. Returns how many instances that drew.
    fn add_copy(&mut self, polygons: &[Vec<Vec3>], transform: Mat4, color: Color) -> usize {
        let place = |&corner: &Vec3| from_above(transform.transform_point3(corner));
        let runs: Runs = polygons.iter().map(|it| it.iter().map(place).collect()).collect();
        if !runs.iter().flatten().all(is_finite) {
            self.skipped += 1;
            return 0;
        }
        runs.iter().flatten().for_each(|&place| self.enclose(place));
        self.closed.entry(color).or_default().push(runs);
        1
    }

    /// Returns how many circles that drew.
    fn add_circle(&mut self, place: Place, color: Color) -> usize {
        if !is_finite(&place) {
            self.skipped += 1;
            return 0;
        }
        self.enclose(place);
        self.circles.entry(color).or_default().push(place);
        1
    }

    fn runs(&mut self, geometry: &Geometry, places: Attribute, primitive: usize) -> Runs {
        let start = geometry.primitive_starts()[primitive] as usize;
        let points =
            &geometry.vertex_points()[start..][..geometry.primitive_counts()[primitive] as usize];
        let path: Vec<_> = points.iter().map(|&point| place_of(places, point as usize)).collect();
        self.skipped += path.iter().filter(|place| !is_finite(place)).count();
        path.split(|place| !is_finite(place)).filter(|run| run.len() >= 2).map(Vec::from).collect()
    }

    fn add_path(&mut self, runs: Runs, is_open: bool, color: Option<Color>) {
        if runs.is_empty() {
            return;
        }
        runs.iter().flatten().for_each(|&place| self.enclose(place));
        let (paths, flat) =
            if is_open { (&mut self.open, OPEN_PATH) } else { (&mut self.closed, CLOSED_PATH) };
        paths.entry(color.unwrap_or(flat)).or_default().push(runs);
        self.drawn.primitives += 1;
    }

    fn enclose(&mut self, place: Place) {
        let [min, max] = self.bounds.get_or_insert([place; 2]);
        for axis in 0..2 {
            (min[axis], max[axis]) = (min[axis].min(place[axis]), max[axis].max(place[axis]));
        }
    }

    /// The file, and its height in pixels.
    pub fn svg(&self, width: f64, radius: f64) -> (String, f64) {
        let [min, max] = self.bounds.unwrap_or([[0.0; 2], [1.0; 2]]);
        let extents = [max[0] - min[0], max[1] - min[1]];
        let pad = Some(extents[0].max(extents[1]) * 0.04).filter(|&pad| pad != 0.0).unwrap_or(0.5);
        let [across, down] = extents.map(|extent| extent + pad * 2.0);
        let height = (width * (down / across)).round().max(1.0);
        let pixel = |place: Place| {
            [0, 1].map(|axis| fixed((place[axis] - (min[axis] - pad)) * (width / across), 3))
        };

        let (w, h) = (number_text(width), number_text(height));
        let Counts { points, primitives, instances } = self.drawn;
        let mut svg = format!(
            "<svg xmlns=\"http://www.w3.org/2000/svg\" width=\"{w}\" height=\"{h}\" viewBox=\"0 0 {w} {h}\">\n\
             <!-- pcg render: {points} points, {instances} instances, {primitives} primitives; \
             x right, z down (top-down view) -->\n\
             <rect x=\"0\" y=\"0\" width=\"{w}\" height=\"{h}\" fill=\"#ffffff\"/>\n"
        );
        let rounded = " stroke-linecap=\"round\" stroke-linejoin=\"round\"";
        for (groups, style, ending) in [(&self.closed, "", "Z"), (&self.open, rounded, "")] {
            let run = |run: &Vec<Place>| {
                let steps: Vec<_> = run.iter().map(|&place| pixel(place).join(" ")).collect();
                format!("M{}{ending}", steps.join("L"))
            };
            for (color, paths) in groups {
                svg +=
                    &format!("<g fill=\"none\" stroke=\"{color}\" stroke-width=\"1.2\"{style}>\n");
                for runs in paths {
                    svg += &format!("<path d=\"{}\"/>\n", runs.iter().map(run).collect::<String>());
                }
                svg += "</g>\n";
            }
        }
        let radius = fixed(radius, 3);
        for (color, circles) in &self.circles {
            svg += &format!("<g fill=\"{color}\">\n");
            for [x, y] in circles.iter().copied().map(pixel) {
                svg += &format!("<circle cx=\"{x}\" cy=\"{y}\" r=\"{radius}\"/>\n");
            }
            svg += "</g>\n";
        }
        (svg + "</svg>\n", height)
    }
}

/// The corners of each of a mesh's polygons.
fn polygons(mesh: &Geometry) -> Vec<Vec<Vec3>> {
    let Ok(places) = mesh.points().get("P") else { return Vec::new() };
    let types = mesh.attributes(Domain::Primitive).get("primtype").ok();
    let is_polygon = |(primitive, points): &(usize, &[u32])| {
        points.len() >= 3 && types.and_then(|types| types.text(*primitive, 0)) != Some("polyline")
    };
    let corner = |&point: &u32| {
        let axis = |axis| places.number(point as usize, axis).unwrap_or(f64::NAN) as f32;
        Vec3::from_array([0, 1, 2].map(axis))
    };
    let polygons = mesh.primitives().enumerate().filter(is_polygon);
    polygons.map(|(_, points)| points.iter().map(corner).collect()).collect()
}

fn from_above(place: Vec3) -> Place {
    [place.x.into(), place.z.into()]
}

fn place_of(places: Attribute, point: usize) -> Place {
    [0, places.tuple_size().min(3) - 1].map(|axis| places.number(point, axis).unwrap_or(f64::NAN))
}

fn is_finite(place: &Place) -> bool {
    place.iter().all(|x| x.is_finite())
}
