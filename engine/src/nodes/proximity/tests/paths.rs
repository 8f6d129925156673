use super::*;
use crate::{Domain, Limits};

fn sample(points: &str, source: GeometryBuilder) -> Trial {
    trial("sampleNearestPath", &parse(points)[0], source)
}

#[test]
fn distances_are_those_of_brute_force_in_any_company() {
    for (round, mut dice) in Dice::rounds(6) {
        let walk = |dice: &mut Dice| {
            let (mut at, stride) = (dice.within(100.0), [0.0, 3.0, 80.0][dice.below(3) as usize]);
            let step = |_| {
                at += dice.within(stride);
                at
            };
            (0..2 + round * 5 % 13).map(step).collect()
        };
        let runs: Vec<Vec<Vec3>> = (0..1 + dice.below(6)).map(|_| walk(&mut dice)).collect();
        let (centre, spread) = (dice.within(60.0), dice.between(5.0, 120.0));
        let points: Vec<_> = (0..400).map(|_| centre + dice.within(spread)).collect();
        let (limit, is_flat) = ([0.0, 4.0, 30.0][round as usize % 3], round % 2 == 0);
        let cook = |points: &[Vec3]| {
            let trial = trial("sampleNearestPath", points, lines(&runs, false));
            let trial = trial.param("maxDistance", limit).param("positionAttr", "at");
            let output = trial.param("measure", if is_flat { "xz" } else { "xyz" }).geometry();
            (read::<f32>(&output, "pathDist"), read::<Vec3>(&output, "at"))
        };
        let flat = |point: Vec3| if is_flat { point.with_y(0.0) } else { point }.as_dvec3();
        let (distances, places) = cook(&points);
        for ((&point, &found), &place) in points.iter().zip(&distances).zip(&places) {
            let segments = runs.iter().flat_map(|run| run.windows(2));
            let all = segments.map(|it| segment_distance(flat(it[0]), flat(it[1]), flat(point)));
            let least = all.fold(f64::INFINITY, f64::min);
            if limit > 0.0 && least > limit {
                assert_eq!((found, place), (f32::INFINITY, point), "round {round}");
            } else {
                assert!((f64::from(found) - least).abs() < 1e-4, "round {round}: {found} {least}");
                assert!((flat(place).distance(flat(point)) - least).abs() < 1e-4, "round {round}");
            }
        }
        assert_eq!(cook(&points[..2]), (distances[..2].to_vec(), places[..2].to_vec()));
    }
}

#[test]
fn reports_what_is_at_the_nearest_place() {
    let source = lines(&parse("0,0,0 0,2,0 4,5,0 4,5,8; 50,0 60,0"), false)
        .attribute(Domain::Point, "width", [0.0_f32, 2.0, 6.0, 10.0, 0.0, 0.0])
        .attribute(Domain::Vertex, "post", [1, 2, 3, 4, 5, 6])
        .attribute(Domain::Primitive, "lanes", [2_u32, 4]);
    let output = sample("1,1 6,6 55,-2 200,0 NaN,0", source)
        .param("maxDistance", 10)
        .param("sideAttr", "side")
        .param("arcAttr", "arc")
        .param("tangentAttr", "way")
        .param("attributes", ["width", "post", "lanes"])
        .param("prefix", "road_")
        .geometry();
    assert_eq!(read::<f32>(&output, "pathDist"), [1.0, 2.0, 2.0, f32::INFINITY, f32::INFINITY]);
    assert_eq!(read::<f32>(&output, "side"), [1.0, -1.0, -1.0, 0.0, 0.0]);
    assert_eq!(read::<f32>(&output, "arc"), [3.25, 13.0, 5.0, 0.0, 0.0]);
    assert_eq!(read::<Vec3>(&output, "way")[..3], [Vec3::new(0.8, 0.6, 0.0), Vec3::Z, Vec3::X]);
    assert_eq!(read::<f32>(&output, "road_width"), [3.0, 9.0, 0.0, 0.0, 0.0]);
    assert_eq!(read::<i32>(&output, "road_post"), [2, 4, 5, 0, 0]);
    assert_eq!(read::<u32>(&output, "road_lanes"), [2, 2, 4, 0, 0]);
}

#[test]
fn all_that_is_beyond_a_sharp_corner_is_on_its_outer_side() {
    let sides = |source| {
        read::<f32>(&sample("11,3 11,-3 14,0", source).param("sideAttr", "s").geometry(), "s")
    };
    assert_eq!(sides(lines(&parse("0,0 10,0 10,0 0,1"), false)), [-1.0; 3]);
    assert_eq!(sides(lines(&parse("0,1 10,0 0,0"), false)), [1.0; 3]);
    assert_eq!(sides(lines(&parse("10,0 0,1 0,0"), true)), [-1.0; 3]);
    assert_eq!(sides(lines(&parse("10,0 0,1 0,0 10,0"), false)), [-1.0; 3]);
    assert_eq!(sides(faces(&parse("10,0 0,1 0,0"))), [-1.0; 3]);
}

#[test]
fn the_earlier_path_wins_a_tie() {
    for text in ["-9,1 9,1; -9,-1 9,-1", "-9,-1 9,-1; 40,0 50,0 60,0 70,0 80,0 90,0; -9,1 9,1"] {
        let runs = parse(text);
        let output = sample("0,0", lines(&runs, false)).param("positionAttr", "P").geometry();
        assert_eq!(read::<Vec3>(&output, "P"), [runs[0][0].with_x(0.0)]);
    }
}

#[test]
fn slanted_and_repeated_segments_take_few_steps() {
    const COUNT: usize = 3000;
    let slanted = |k: usize| vec![Vec3::X * k as f32, Vec3::new(k as f32 + 1e4, 0.0, 1e4)];
    let points: Vec<_> = (0..COUNT).map(|k| Vec3::new(k as f32 + 5e3, 0.0, 5000.5)).collect();
    for runs in [(0..COUNT).map(slanted).collect(), vec![slanted(0); COUNT]] {
        let trial = trial("sampleNearestPath", &points, lines(&runs, false));
        let output = trial.limits(Limits::default().with_work(300 * COUNT as u64)).geometry();
        assert_eq!(read::<f32>(&output, "pathDist")[0], 0.125_f32.sqrt());
    }
}

#[test]
fn a_source_that_cannot_be_meant_is_reported() {
    assert_eq!(warnings(&sample("0,0", Geometry::builder([Vec3::X]))), ["no-outlines"]);
    let refusal = sample("0,0", lines(&parse("0,0 NaN,0"), false)).refusal();
    assert!(refusal.contains("point 1 is not finite"), "{refusal}");
    let far = sample("0,0", lines(&parse("50,0 60,0"), false)).param("maxDistance", 1);
    let refusal = far.param("attributes", ["wdth"]).refusal();
    assert!(refusal.contains("attribute \"wdth\"; there are: \"P\""), "{refusal}");
}
