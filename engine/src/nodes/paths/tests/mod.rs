//! Tests of the path nodes, and the paths that they share.

mod clip;
mod corners;
mod folds;
mod frames;
mod lookup;
mod offset;
mod posed;
mod road;
mod run_fit;
mod sampling;
mod shift;
mod smooth;
mod threading;

use glam::{DVec2, DVec3, Vec3};
use pcg_kernels::hash::{combine, unit};

use crate::data::Element;
use crate::nodes::trial::{Trial, rounds};
use crate::{Domain, Geometry, GeometryBuilder, Item};

fn cloud(positions: &[[f32; 3]]) -> GeometryBuilder {
    Geometry::builder(positions.iter().copied().map(Vec3::from)).standard_attributes()
}

/// Points on the X axis.
fn row(xs: &[f32]) -> GeometryBuilder {
    cloud(&xs.iter().map(|&x| [x, 0.0, 0.0]).collect::<Vec<_>>())
}

/// An open path 3 along X and then 4 along Z.
fn elbow() -> GeometryBuilder {
    cloud(&[[0.0; 3], [3.0, 0.0, 0.0], [3.0, 0.0, 4.0]]).polylines([[0, 1, 2]])
}

/// A closed square of side 2.
fn square() -> GeometryBuilder {
    cloud(&[[0.0; 3], [2.0, 0.0, 0.0], [2.0, 0.0, 2.0], [0.0, 0.0, 2.0]])
        .polylines([[0, 1, 2, 3, 0]])
}

/// A polygon, and then the open paths "a" from 0 to 2 and "b" from 10 to 16 along X.
fn two_roads() -> GeometryBuilder {
    row(&[0.0, 2.0, 10.0, 16.0])
        .polylines([vec![0, 1, 2], vec![0, 1], vec![2, 3]])
        .text_attribute(Domain::Primitive, "primtype", ["poly", "polyline", "polyline"])
        .text_attribute(Domain::Primitive, "road", ["none", "a", "b"])
}

/// A seeded walk of uneven steps, some of no length, and a plain way to find places on it.
struct Wander {
    points: Vec<DVec3>,
    arcs: Vec<f64>,
}

impl Wander {
    fn new(len: u32) -> Self {
        let (mut points, mut arcs) = (vec![DVec3::ZERO], vec![0.0]);
        for index in 1..len {
            let draw = |stream| unit(combine(&[index, stream]));
            let stride = [0.0, 0.1, 1.0, 1.0, 30.0][(draw(3) * 5.0) as usize];
            let last = points[points.len() - 1];
            let step = (DVec3::new(draw(0), draw(1), draw(2)) - 0.5) * stride;
            points.push((last + step).as_vec3().as_dvec3());
            arcs.push(arcs[arcs.len() - 1] + (points[points.len() - 1] - last).length());
        }
        Self { points, arcs }
    }

    fn path(&self) -> GeometryBuilder {
        let walk: Vec<u32> = (0..self.points.len() as u32).collect();
        Geometry::builder(self.points.iter().map(|point| point.as_vec3())).polylines([walk])
    }

    fn length(&self) -> f64 {
        self.arcs[self.arcs.len() - 1]
    }

    fn position(&self, arc: f64) -> [f32; 3] {
        let last = self.arcs.len() - 2;
        let segment = self.arcs[1..].partition_point(|&end| end <= arc).min(last);
        let width = self.arcs[segment + 1] - self.arcs[segment];
        let fraction =
            if width > 0.0 { ((arc - self.arcs[segment]) / width).min(1.0) } else { 0.0 };
        let (from, to) = (self.points[segment], self.points[segment + 1]);
        (from + (to - from) * fraction).as_vec3().to_array()
    }
}

/// Seeded numbers from 0 to 1.
fn draws(seed: u32) -> impl FnMut() -> f64 {
    let mut streams = 0..;
    move || unit(combine(&[seed, streams.next().unwrap()]))
}

/// One polyline through the points.
fn path(points: &[Vec3], closed: bool) -> GeometryBuilder {
    let walk: Vec<u32> = (0..points.len() as u32).chain(closed.then_some(0)).collect();
    Geometry::builder(points.iter().copied()).polylines([walk])
}

/// A polyline through each run of points. One that ends where it starts is closed.
fn paths(runs: &[Vec<Vec3>]) -> GeometryBuilder {
    let (mut points, mut lines) = (Vec::new(), Vec::<Vec<u32>>::new());
    for run in runs {
        let (first, closed) = (points.len() as u32, run.first() == run.last());
        points.extend(&run[..run.len() - usize::from(closed)]);
        lines.push((first..points.len() as u32).chain(closed.then_some(first)).collect());
    }
    Geometry::builder(points).polylines(lines)
}

/// Points on the ground, each from its x and z.
fn ground<const N: usize>(points: [[i32; 2]; N]) -> Vec<Vec3> {
    points.map(|[x, z]| Vec3::new(x as f32, 0.0, z as f32)).into()
}

/// The positions of each primitive's vertices.
fn runs(geometry: &Geometry) -> Vec<Vec<Vec3>> {
    let points = values::<Vec3>(geometry, "P");
    geometry.primitives().map(|run| run.iter().map(|&it| points[it as usize]).collect()).collect()
}

/// A position seen from above.
fn plan(point: Vec3) -> DVec2 {
    DVec2::new(point.x.into(), (-point.z).into())
}

/// The distance in plan to a run of points, and its height at the nearest place.
fn nearest(run: &[Vec3], point: DVec2) -> (f64, f64) {
    let on_segment = |pair: &[Vec3]| {
        let (from, along) = (plan(pair[0]), plan(pair[1]) - plan(pair[0]));
        let share = ((point - from).dot(along) / along.length_squared().max(1e-30)).clamp(0.0, 1.0);
        (point.distance(from + along * share), pair[0].as_dvec3().lerp(pair[1].as_dvec3(), share).y)
    };
    run.windows(2).map(on_segment).min_by(|a, b| a.0.total_cmp(&b.0)).unwrap()
}

/// The area within runs that end where they start, counter-clockwise from above.
fn enclosed(runs: &[Vec<Vec3>]) -> f64 {
    let sides = runs.iter().flat_map(|run| run.windows(2));
    sides.map(|side| plan(side[0]).perp_dot(plan(side[1])) / 2.0).sum()
}

/// Whether a point is within an odd number of such runs.
fn encloses(runs: &[Vec<Vec3>], point: DVec2) -> bool {
    let crosses = |side: &&[Vec3]| {
        let (from, to) = (plan(side[0]) - point, plan(side[1]) - point);
        (from.y > 0.0) != (to.y > 0.0) && (from.perp_dot(to) > 0.0) == (to.y > 0.0)
    };
    runs.iter().flat_map(|run| run.windows(2)).filter(crosses).count() % 2 == 1
}

fn item(geometry: GeometryBuilder) -> Item {
    geometry.build().unwrap().into()
}

/// A trial of a node whose one input is `in`.
fn on(node: &str, input: GeometryBuilder) -> Trial {
    Trial::of(node).input("in", item(input))
}

fn values<T: Element>(geometry: &Geometry, name: &str) -> Vec<T> {
    values_on(geometry, Domain::Point, name)
}

fn floats(geometry: &Geometry, name: &str) -> Vec<f32> {
    values(geometry, name)
}

fn vectors(geometry: &Geometry, name: &str) -> Vec<[f32; 3]> {
    values(geometry, name)
}

fn xs(geometry: &Geometry) -> Vec<f32> {
    vectors(geometry, "P").into_iter().map(|[x, ..]| x).collect()
}

fn values_on<T: Element>(geometry: &Geometry, domain: Domain, name: &str) -> Vec<T> {
    geometry.attributes(domain).iter(name).unwrap().collect()
}

fn texts<'a>(geometry: &'a Geometry, domain: Domain, name: &str) -> Vec<&'a str> {
    let attribute = geometry.attributes(domain).get(name).unwrap();
    (0..attribute.len()).map(|element| attribute.text(element, 0).unwrap()).collect()
}

fn names(geometry: &Geometry, domain: Domain) -> Vec<&str> {
    geometry.attributes(domain).all().map(|attribute| attribute.name()).collect()
}

fn list<const N: usize>(names: [&str; N]) -> crate::Param {
    crate::Param::Texts(names.map(String::from).into())
}

#[track_caller]
fn assert_refused(trial: Trial, cause: &str) {
    let message = trial.refusal();
    assert!(message.contains(cause), "{message:?} does not mention {cause:?}");
}

#[test]
fn nodes_that_follow_polylines_refuse_a_bare_cloud() {
    let nodes = [
        "pathResample",
        "pathSegments",
        "pathSmooth",
        "pathOffset",
        "roadSurface",
        "pathPointAt",
        "pathScan",
        "writeTangents",
        "writeCurveFrame",
        "splineSample",
        "runFit",
    ];
    for node in nodes {
        assert_refused(on(node, row(&[0.0, 1.0])), "no polyline");
    }
}

#[test]
fn sampling_no_points_gives_none_but_the_usual_columns() {
    let none =
        || row(&[]).polylines([[0; 2]; 0]).text_attribute(Domain::Primitive, "road", [""; 0]);
    let spaced = |input| on("pathResample", input).param("mode", "spacing").param("fit", "ceil");
    let trials: [&dyn Fn(GeometryBuilder) -> Trial; 7] = [
        &|input| on("pathOffset", input),
        &|input| on("roadSurface", input).param("cornerRadius", 2),
        &|input| on("pathSmooth", input),
        &|input| {
            on("pathResample", input)
                .param("cornerAngle", 30)
                .param("pointAttrs", list(["density"]))
        },
        &|input| on("pathResample", input).param("sampleArcAttr", "arc").param("stepAttr", "step"),
        &|input| spaced(input).field("spacing", "index() + 1").param("resampledLengthAttr", "all"),
        &|input| on("pathSegments", input).param("segmentIndexAttr", "rank"),
    ];
    for trial in trials {
        let (empty, full) = (trial(none()).geometry(), trial(two_roads()).geometry());
        assert_eq!((empty.points().len(), empty.primitives().len()), (0, 0));
        for domain in [Domain::Point, Domain::Primitive] {
            assert_eq!(names(&empty, domain), names(&full, domain));
        }
        assert_refused(trial(none().text_attribute(Domain::Point, "P", [""; 0])), "\"P\"");
    }
}

#[test]
fn positions_that_are_not_finite_pass_through_the_arithmetic() {
    for odd in [f32::NAN, f32::INFINITY] {
        let path = || row(&[0.0, 1.0, odd, 3.0, 4.0]).polylines([[0, 1, 2, 3, 4]]);
        for node in ["pathPointAt", "writeTangents", "writeCurveFrame"] {
            assert_eq!(on(node, path()).geometry().points().len(), 5);
        }
        assert_eq!(on("splineSample", path()).geometry().points().len(), 10);
        let scattered = Trial::of("pointScatterOnPath").input("path", item(path())).geometry();
        assert_eq!(scattered.points().len(), 100);
        assert_refused(on("runFit", path()), "at point 2");
    }
}
