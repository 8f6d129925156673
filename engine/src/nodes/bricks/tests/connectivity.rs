use super::*;

const CUBE: Solid = (0, [0, 1], [0, 1], [0, 1]);

fn connect(bricks: GeometryBuilder) -> Trial {
    on_unit_lattice("brickConnectivity", bricks).param("islandsAttr", "pieces")
}

/// The step of each brick, by trying every brick again until none can be added.
fn steps(bricks: &[Solid]) -> Vec<i32> {
    let (links, mut steps, mut step) = (links(bricks), vec![-1; bricks.len()], 0);
    let levels = std::collections::BTreeSet::from_iter(bricks.iter().map(|brick| brick.2[0]));
    for &y in &levels {
        while let Some(next) = (0..bricks.len()).find(|&brick| {
            let bottom = bricks[brick].2[0];
            let holds = |&other: &usize| steps[other] == step || (bottom == y && steps[other] >= 0);
            let is_held = levels.first() == Some(&bottom) || links[brick].iter().any(holds);
            steps[brick] < 0 && bottom <= y && is_held
        }) {
            steps[next] = step;
        }
        step += i32::from(steps.contains(&step));
    }
    steps
}

#[test]
fn pieces_and_steps_equal_brute_force() {
    for seed in 200..240 {
        let [bricks, studs] = both(&pack(&heap(seed)).param("studMode", "all"));
        let (laid, trial) = (solids_of(&bricks), connect(bricks.to_builder()));
        let [out, stepped] = both(&trial.input("studs", studs.clone()));

        let pieces = pieces(&laid);
        let exec = pcg_kernels::Exec::inline();
        let order =
            pcg_kernels::geometry::identity::canonical_order(&exec, bricks.planar().points());
        let mut numbers = BTreeMap::new();
        for &brick in order.unwrap().iter() {
            let next = numbers.len() as i32;
            numbers.entry(pieces[brick as usize]).or_insert(next);
        }
        assert_eq!(
            values::<i32>(&out, "island"),
            Vec::from_iter(pieces.iter().map(|it| numbers[it]))
        );
        assert_eq!(report(&out, "pieces"), [count_pieces(&pieces)]);

        let steps = steps(&laid);
        assert_eq!(values::<i32>(&out, "step"), steps, "seed {seed}");
        for geometry in [&out, &stepped] {
            assert_eq!(report(geometry, "stepCount"), [*steps.iter().max().unwrap() as u32 + 1]);
        }
        for (source, name) in [("brickId", "step"), ("brickAbove", "stepAbove")] {
            let step = |brick: i32| steps.get(brick as usize).map_or(-1, |&step| step);
            let expected = Vec::from_iter(values::<i32>(&studs, source).into_iter().map(step));
            assert_eq!(values::<i32>(&stepped, name), expected);
        }
    }
}

#[test]
fn a_hanging_brick_goes_in_with_the_one_that_it_hangs_from() {
    let (post, beam) = ((0, [0, 1], [0, 3], [0, 1]), (0, [0, 4], [3, 4], [0, 1]));
    let (hanging, floating) = ((0, [3, 4], [2, 3], [0, 1]), (0, [1, 2], [1, 2], [0, 1]));
    let flat = (0, [0, 9], [-5, -5], [0, 9]);
    let trial = connect(cloud(&[hanging, flat, beam, floating, post]));
    let out = trial.geometry();
    assert_eq!(values::<i32>(&out, "step"), [1, -1, 1, -1, 0]);
    assert_eq!(values::<i32>(&out, "island")[1], -1);
    assert_eq!(names(&out, Domain::Detail), ["pieces", "stepCount"]);
    assert_eq!([report(&out, "pieces"), report(&out, "stepCount")], [[2], [2]]);
    assert!(trial.outputs()[1].is_empty());
    assert_eq!(report(&connect(cloud(&[])).geometry(), "stepCount"), [0]);
}

#[test]
fn a_brick_is_its_box_under_its_transform() {
    let bricks = [(0, [0, 3], [0, 1], [0, 1]), (0, [0, 1], [1, 2], [-3, -2])];
    let posed = |rot: Quat, scale: [f32; 3]| {
        let bricks = cloud(&bricks).attribute(Domain::Point, "rot", [rot, Quat::IDENTITY]);
        connect(bricks.attribute(Domain::Point, "scale", [scale, [1.0; 3]]))
    };
    let eighth = Quat::from_xyzw(0.0, 0.382_683_43, 0.0, 0.923_879_5);
    let count = |trial: Trial| report(&trial.geometry(), "pieces")[0];
    assert_eq!(count(posed(Quat::IDENTITY, [1.0; 3])), 2);
    assert_eq!(count(posed(eighth * eighth, [1.0; 3])), 1);
    assert_eq!(count(posed(Quat::IDENTITY, [1.0, 1.0, -3.0])), 1);
    assert_refuses(posed(eighth, [1.0; 3]), "quarter turns about y");
    assert_refuses(posed(Quat::from_xyzw(1.0, 0.0, 0.0, 0.0), [1.0; 3]), "quarter turns about y");
}

#[test]
fn huge_bricks_cost_no_more_than_small_ones() {
    let slab = |y| (0, [0, 1 << 24], [y << 22, (y + 1) << 22], [0, 1 << 24]);
    let trial = connect(cloud(&[slab(0), slab(1)])).limits(crate::Limits::default().with_work(100));
    assert_eq!(values::<i32>(&trial.geometry(), "step"), [0, 1]);
}

#[test]
fn overlaps_clashing_names_and_stale_studs_are_refused() {
    let cube = || connect(cloud(&[CUBE]));
    assert_refuses(
        connect(cloud(&[(0, [-1, 2], [-1, 2], [0, 2]), CUBE])),
        "points 0 and 1 overlap",
    );
    assert_refuses(cube().param("islandAttr", ""), "\"islandAttr\" is empty");
    assert_refuses(cube().param("islandAttr", "step"), "both \"step\"");
    assert_refuses(cube().param("stepCountAttr", "pieces"), "both \"pieces\"");
    assert_refuses(cube().param("stepAttr", "seed"), "cannot write");

    let with_stud = |own: i32, above: i32| {
        let stud = Geometry::builder([Vec3::ZERO]).attribute(Domain::Point, "brickId", [own]);
        cube().input("studs", stud.attribute(Domain::Point, "brickAbove", [above]).build().unwrap())
    };
    assert_eq!(values::<i32>(&both(&with_stud(0, -7))[1], "stepAbove"), [-1]);
    assert_refuses(with_stud(-1, 0), "\"brickId\" of -1");
    assert_refuses(with_stud(0, 1), "\"brickAbove\" of 1");
    assert_refuses(with_stud(0, 0).param("stepAboveAttr", ""), "is empty");
    assert_refuses(with_stud(0, 0).param("stepAboveAttr", "step"), "both \"step\"");
    assert_refuses(with_stud(0, 0).param("stepAttr", "brickId"), "studs need");
    assert_refuses(
        cube().input("studs", cloud(&[CUBE]).build().unwrap()),
        "input \"studs\": no point",
    );
}
