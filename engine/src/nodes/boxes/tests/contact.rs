use glam::{DQuat, DVec3};

use super::*;
use crate::{Cooked, Limits};

const MODES: [&str; 4] = ["overlap", "touch", "contain", "inside"];
const ROOMS: [Corners; 2] = [[[0.0; 3], [4.0, 3.0, 5.0]], [[4.0, 0.0, 2.0], [9.0, 3.0, 8.0]]];
const CUBE: Corners = [[-1.0; 3], [1.0; 3]];

fn between(queries: GeometryBuilder, targets: GeometryBuilder) -> Trial {
    on("boxContact", queries).input("targets", targets.build().unwrap())
}

fn among(input: GeometryBuilder) -> Trial {
    let input = input.build().unwrap();
    Trial::of("boxContact").input("in", input.clone()).input("targets", input)
}

fn cubes_at(xs: &[f32]) -> GeometryBuilder {
    boxes(&vec![CUBE; xs.len()]).attribute(Domain::Point, "P", xs.iter().map(|&x| Vec3::X * x))
}

fn pairs(cooked: &Cooked) -> Vec<(i32, i32)> {
    let pairs = cooked.geometry("pairs").unwrap();
    values(pairs, "queryIndex").into_iter().zip(values(pairs, "targetIndex")).collect()
}

#[test]
fn rooms_that_share_a_wall_give_it_from_each_side() {
    let trial = among(boxes(&ROOMS)).param("excludeSelf", true);
    assert_eq!(pairs(&trial.cook().unwrap()), []);
    let cooked = trial.param("mode", "touch").cook().unwrap();
    let walls = cooked.geometry("pairs").unwrap();
    assert_eq!(corners(walls), [[[4.0, 0.0, 2.0], [4.0, 3.0, 5.0]]; 2]);
    let added = ["queryIndex", "targetIndex", "outward", "outAxis", "alongAxis", "alongSign"];
    assert_eq!(names(walls)[8..], added);
    assert_eq!(values::<Vec3>(walls, "outward"), [Vec3::X, Vec3::NEG_X]);
    let found = ["outAxis", "alongAxis", "alongSign"].map(|name| values::<i32>(walls, name));
    assert_eq!(found, [[0, 0], [2, 2], [-1, 1]]);
    let seeds = |seed| [combine(&[seed, 0, 1]), combine(&[seed, 1, 0])];
    assert_eq!(seeds(7), [361372384, 665521565]);
    assert_eq!(values::<u32>(walls, "seed"), seeds(Trial::node_seed()));
}

#[test]
fn a_pair_has_a_region_in_the_querys_frame_unless_one_is_turned_against_the_other() {
    let turn = Vec4::new(0.0, 0.6, 0.0, 0.8);
    let targets = cubes_at(&[2.5, 3.0, 2.0])
        .attribute(Domain::Point, "rot", [Vec4::W, Vec4::W, turn])
        .attribute(Domain::Point, "boundsMin", [-Vec3::ONE, Vec3::new(-1.0, 1.0, 0.0), -Vec3::ONE]);
    let cooked = between(cubes_at(&[1.0]), targets).param("mode", "touch").cook().unwrap();
    let found = cooked.geometry("pairs").unwrap();
    let edge = [[1.0, 1.0, 0.0], [1.0; 3]];
    assert_eq!(corners(found), [[[0.5, -1.0, -1.0], [1.0; 3]], edge, [[0.0; 3]; 2]]);
    assert_eq!(values::<Vec3>(found, "P"), [Vec3::X, Vec3::X, Vec3::X * 1.5]);
    assert_eq!(values::<i32>(found, "outAxis"), [-1; 3]);

    let turned = boxes(&ROOMS).attribute(Domain::Point, "rot", [turn; 2]);
    let cooked = among(turned).param("mode", "touch").cook().unwrap();
    assert_eq!(values::<Vec4>(cooked.geometry("pairs").unwrap(), "rot"), [turn; 4]);
}

#[test]
fn margins_grow_a_query_or_leave_nothing_of_it() {
    let met = |param, x: f64| {
        let trial =
            between(cubes_at(&[0.0]), cubes_at(&[-2.5, 0.0, 2.5])).param(param, [x, 0.0, 0.0]);
        pairs(&trial.cook().unwrap()).into_iter().map(|pair| pair.1).collect::<Vec<_>>()
    };
    assert_eq!(met("margin", 1.0), [0, 1, 2]);
    assert_eq!(met("marginMin", 1.0), [0, 1]);
    assert_eq!(met("marginMax", 1.0), [1, 2]);
    assert_eq!(met("margin", -1.0), [1]);
    assert!(met("margin", -1.5).is_empty());
}

#[test]
fn the_nearest_target_is_the_lowest_of_a_tie() {
    let trial = between(cubes_at(&[0.0, 1.0, 9.0]), cubes_at(&[1.5, 0.5, -0.5]));
    let found = trial.param("countAttr", "count").param("targetAttr", "nearest").geometry();
    assert_eq!(values::<bool>(&found, "contact"), [true, true, false]);
    assert_eq!(values::<i32>(&found, "count"), [3, 3, 0]);
    assert_eq!(values::<i32>(&found, "nearest"), [1, 0, -1]);
}

#[test]
fn equal_texts_and_equal_numbers_of_any_type_never_meet() {
    let two = || cubes_at(&[0.0; 2]);
    let met = |queries, targets| {
        pairs(&between(queries, targets).param("excludeAttr", "of").cook().unwrap())
    };
    let named = |names| two().text_attribute(Domain::Point, "of", names);
    assert_eq!(met(named(["a", "b"]), named(["c", "a"])), [(0, 0), (1, 0), (1, 1)]);
    let floats = || two().attribute(Domain::Point, "of", [2.0, f32::NAN]);
    assert_eq!(
        met(floats(), two().attribute(Domain::Point, "of", [2, 0])),
        [(0, 1), (1, 0), (1, 1)]
    );
    assert_eq!(met(floats(), floats()), [(0, 1), (1, 0), (1, 1)]);
    let mixed = between(floats(), named(["a", "b"])).param("excludeAttr", "of");
    assert_refuses(mixed, "a string on one input");
}

#[test]
fn bad_names_and_inputs_are_refused() {
    let rooms = || among(boxes(&ROOMS));
    assert_refuses(rooms().param("hitAttr", ""), "are all empty");
    assert_refuses(rooms().param("countAttr", "contact"), "give each its own name");
    assert_refuses(rooms().param("countAttr", "seed"), "it exists as u32");
    assert_refuses(rooms().param("pairQueryAttr", ""), "\"pairQueryAttr\" is empty");
    assert_refuses(rooms().param("pairOutwardAttr", "P"), "a standard attribute");
    assert_refuses(rooms().param("pairOutAxisAttr", "alongAxis"), "are both");
    assert_refuses(rooms().param("excludeAttr", "P"), "must be of tuple size 1");
    assert_refuses(rooms().limits(Limits::default().with_elements(1)), "2 pairs of boxes");
    assert_refuses(between(boxes(&ROOMS), boxes(&[])).param("excludeSelf", true), "has 2 points");
    assert_refuses(between(boxes(&ROOMS), cubes_at(&[f32::NAN])), "input \"targets\": point 0");
    let alone = between(boxes(&ROOMS), Geometry::builder([])).geometry();
    assert_eq!(values::<bool>(&alone, "contact"), [false; 2]);
}

/// A box in the world, by its corners and axes.
struct Solid {
    corners: [DVec3; 8],
    axes: [DVec3; 3],
}

impl Solid {
    fn all(geometry: &Geometry) -> Vec<Self> {
        let [positions, scales] = ["P", "scale"].map(|name| values::<Vec3>(geometry, name));
        let turns = values::<Vec4>(geometry, "rot");
        let solid = |(point, sides): (usize, Corners)| {
            let turn = DQuat::from_vec4(turns[point].as_dvec4()).normalize();
            let corner = |bits: usize| {
                let local = Vec3::from([0, 1, 2].map(|k| sides[bits >> k & 1][k])).as_dvec3();
                positions[point].as_dvec3() + turn * (local * scales[point].as_dvec3())
            };
            Self { corners: std::array::from_fn(corner), axes: DVec3::AXES.map(|axis| turn * axis) }
        };
        corners(geometry).into_iter().enumerate().map(solid).collect()
    }

    fn shadow(&self, axis: DVec3) -> [f64; 2] {
        let ends = self.corners.iter().map(|corner| corner.dot(axis));
        ends.fold([f64::MAX, f64::MIN], |[low, high], x| [low.min(x), high.max(x)])
    }

    fn meets(&self, target: &Self, mode: &str) -> bool {
        let holds = |axis: DVec3| {
            let ([low, high], [least, most]) = (self.shadow(axis), target.shadow(axis));
            match mode {
                "overlap" => low < most && least < high,
                "touch" => low <= most && least <= high,
                _ => low <= least && most <= high,
            }
        };
        match mode {
            "inside" => target.meets(self, "contain"),
            "contain" => self.axes.into_iter().all(holds),
            _ => {
                let across = self.axes.into_iter().flat_map(|a| target.axes.map(|b| a.cross(b)));
                let mut axes = self.axes.into_iter().chain(target.axes).chain(across);
                axes.all(|axis| axis.length() < 1e-9 || holds(axis))
            }
        }
    }
}

/// Checks every `stride`th query against every target, and that some but not all of those meet.
#[track_caller]
fn assert_as_brute_force(
    inputs: [GeometryBuilder; 2],
    modes: &[&str],
    stride: usize,
    limits: Limits,
) {
    let inputs = inputs.map(|input| input.standard_attributes().build().unwrap());
    let [queries, targets] = inputs.each_ref().map(Solid::all);
    let trial = Trial::of("boxContact").input("in", inputs[0].clone());
    let trial =
        trial.input("targets", inputs[1].clone()).param("countAttr", "count").limits(limits);
    for &mode in modes {
        let cooked = trial.clone().param("mode", mode).cook().unwrap();
        let counts = values::<i32>(cooked.geometry("out").unwrap(), "count");
        let mut expected = Vec::new();
        for (query, index) in queries.iter().zip(0..).step_by(stride) {
            let met = targets.iter().zip(0..).filter(|(target, _)| query.meets(target, mode));
            let before = expected.len();
            expected.extend(met.map(|(_, target)| (index, target)));
            assert_eq!(counts[index as usize] as usize, expected.len() - before, "{mode} {index}");
        }
        let mut found = pairs(&cooked);
        found.retain(|pair| (pair.0 as usize).is_multiple_of(stride));
        assert!(!expected.is_empty() && found == expected, "{mode}");
    }
}

#[test]
fn boxes_on_a_lattice_meet_as_by_brute_force() {
    let mut random = Random(6);
    let mut cloud = || {
        let mut wholes = random.boxes(130, 0.0, 3.0);
        wholes.extend(random.boxes(20, 0.0, 20.0));
        let wholes: Vec<_> =
            wholes.iter().map(|it| it.map(|corner| corner.map(f32::round))).collect();
        let positions: Vec<_> =
            wholes.iter().map(|_| Vec3::X * random.pick(&[0.0, 0.0, 2.0])).collect();
        let turns = wholes.iter().map(|_| random.pick(&[Vec4::W, Vec4::W, Vec4::Y]));
        boxes(&wholes).attribute(Domain::Point, "P", positions).attribute(
            Domain::Point,
            "rot",
            turns,
        )
    };
    assert_as_brute_force([cloud(), cloud()], &MODES, 1, Limits::default());
}

#[test]
fn turned_boxes_of_mixed_sizes_meet_as_by_brute_force() {
    let mut random = Random(7);
    let mut cloud = || {
        let sizes = [(60, 0.1), (70, 4.0), (20, 30.0)];
        let wholes = sizes.map(|(count, most)| random.boxes(count, 0.0, most)).concat();
        random.placed(&wholes)
    };
    assert_as_brute_force([cloud(), cloud()], &MODES, 1, Limits::default());
}

#[test]
fn slanted_planks_and_crossed_rods_take_few_steps_each() {
    const COUNT: usize = 1000;
    let mut random = Random(8);
    let limits = Limits::default().with_work(600 * COUNT as u64);
    let mut planks = || {
        let turn = Quat::from_rotation_y(0.7);
        let place = |_| turn * Vec3::new(0.0, random.between(0.0, 1.0), random.between(0.0, 40.0));
        boxes(&[[[-50.0, 0.0, 0.0], [50.0, 1.0, 0.05]]; COUNT])
            .attribute(Domain::Point, "P", (0..COUNT).map(place))
            .attribute(Domain::Point, "rot", [Vec4::from(turn); COUNT])
    };
    assert_as_brute_force([planks(), planks()], &["touch"], 100, limits);
    let mut rods = || {
        let rod = |_| {
            let (middle, long) = (random.vector(0.0, 100.0), random.pick(&[Vec3::X, Vec3::Z]));
            [middle - long * 50.0, middle + long * 50.0 + 0.2].map(Into::into)
        };
        boxes(&(0..COUNT).map(rod).collect::<Vec<_>>())
    };
    assert_as_brute_force([rods(), rods()], &["overlap"], 100, limits);
}
