use std::f32::consts::FRAC_1_SQRT_2;

use super::*;
use crate::{ErrorKind, Limits};

const CUBE: Solid = (0, [0, 1], [0, 1], [0, 1]);

#[test]
fn bricks_fill_exactly_the_covered_sites_each_with_one_material() {
    for seed in 100..160 {
        let solids = heap(seed);
        let [bricks, studs] =
            both(&pack(&solids).param("islandsAttr", "pieces").param("studMode", "all"));
        let (laid, owners, mut filling) = (solids_of(&bricks), owners(&solids), BTreeMap::new());
        for (index, brick) in laid.iter().enumerate() {
            for site in sites_of(brick) {
                assert_eq!(solids[owners[&site]].0, brick.0, "seed {seed}");
                assert_eq!(filling.insert(site, index as i32), None, "seed {seed}");
            }
        }
        assert_eq!(filling.len(), owners.len(), "seed {seed}");
        let anchors = Vec::from_iter(laid.iter().filter_map(|brick| sites_of(brick).next()));
        assert!(anchors.is_sorted());
        assert_eq!(
            values::<u32>(&bricks, "seed"),
            Vec::from_iter(anchors.iter().map(|it| owners[it] as u32))
        );

        let pieces = pieces(&laid);
        assert_eq!(report(&bricks, "pieces"), [count_pieces(&pieces)], "seed {seed}");
        let floats = |piece: &&usize| anchors[**piece][0] != anchors[0][0];
        let floating = pieces.iter().filter(floats).count() as u32;
        assert_eq!(
            report(&bricks, "groundRepair").get(3).map_or(0, |&it| it),
            floating,
            "seed {seed}"
        );

        let tops = laid.iter().zip(0..).flat_map(|(&(_, x, y, z), brick)| {
            sites_of(&(0, x, [y[1], y[1] + 1], z)).map(move |site| (site, brick))
        });
        let expected = tops.map(|(site @ [y, z, x], brick)| {
            let position = Vec3::new(x as f32 + 0.5, y as f32, z as f32 + 0.5);
            ((position, brick), filling.get(&site).map_or(-1, |&it| it))
        });
        let found = values::<Vec3>(&studs, "P").into_iter().zip(values::<i32>(&studs, "brickId"));
        assert!(found.zip(values::<i32>(&studs, "brickAbove")).eq(expected), "seed {seed}");
    }
}

#[test]
fn a_brick_is_posed_and_named_as_its_entry_is_listed() {
    let boxes = Geometry::builder([Vec3::new(10.0, 0.25, 0.0)])
        .attribute(Domain::Point, "low", [[0.0_f32; 3]])
        .attribute(Domain::Point, "high", [[8.0_f32, 2.0, 4.0]]);
    let trial = Trial::of("packBricks").param("minAttr", "low").param("maxAttr", "high");
    let trial = trial.param("pitch", [2.0, 0.5, 2.0]).param("origin", [0.0, 0.25, 0.0]);
    let [bricks, studs] = both(&trial.input("in", boxes.build().unwrap()));
    let shared =
        ["P", "low", "high", "rot", "scale", "boundsMin", "boundsMax", "brick", "brickIndex"];
    assert_eq!(names(&bricks, Domain::Point), shared);
    assert_eq!(names(&studs, Domain::Point), [&shared[..], &["brickId", "brickAbove"]].concat());
    assert_eq!(values::<[f32; 3]>(&bricks, "P"), [[14.0, 1.0, 2.0], [14.0, 2.0, 2.0]]);
    assert_eq!(values::<[f32; 4]>(&bricks, "rot")[0], [0.0, FRAC_1_SQRT_2, 0.0, FRAC_1_SQRT_2]);
    assert_eq!(values::<[f32; 3]>(&bricks, "scale"), [[4.0, 1.5, 8.0], [4.0, 0.5, 8.0]]);
    assert_eq!(values::<[f32; 3]>(&bricks, "boundsMin"), [[-0.5; 3]; 2]);
    assert_eq!(values::<i32>(&bricks, "brickIndex"), [2, 16]);
    assert_eq!(bricks.points().get("brick").unwrap().distinct_texts(), ["2x4x3", "2x4x1"]);
    assert_eq!(studs.points().get("brick").unwrap().distinct_texts(), ["2x4x1"]);
    assert_eq!(values::<i32>(&studs, "brickId"), [1; 8]);
    assert_eq!(values::<[f32; 3]>(&studs, "P")[5], [13.0, 2.25, 3.0]);
    assert_eq!(values::<[f32; 3]>(&studs, "scale")[0], [1.0; 3]);
}

#[test]
fn materials_take_both_zeros_as_one_and_so_all_that_is_not_finite() {
    let row = Vec::from_iter((0..8).map(|x| (0, [x, x + 1], [0, 1], [0, 1])));
    let tones = [0.0, -0.0, f32::NAN, f32::INFINITY, f32::NEG_INFINITY, 1.0, 1.0, 1.0];
    let boxes = cloud(&row).attribute(Domain::Point, "tone", tones);
    let boxes =
        boxes.text_attribute(Domain::Point, "kind", ["a", "a", "a", "a", "a", "a", "a", "b"]);
    let bricks = on_unit_lattice("packBricks", boxes).param("groupBy", ["tone", "kind"]).geometry();
    assert_eq!(
        Vec::from_iter(solids_of(&bricks).iter().map(|it| it.1)),
        [[0, 2], [2, 5], [5, 7], [7, 8]]
    );
}

#[test]
fn no_covered_site_gives_every_column_and_no_point() {
    for solids in [&[][..], &[(0, [0, 4], [2, 2], [0, 4])]] {
        let [bricks, studs] = both(&pack(solids).param("islandsAttr", "pieces"));
        assert!(bricks.points().is_empty() && studs.points().is_empty());
        assert!(bricks.points().get("brick").is_ok() && studs.points().get("brickAbove").is_ok());
        assert_eq!(report(&bricks, "pieces"), [0]);
    }
}

#[test]
fn distant_boxes_and_huge_entries_cost_nothing() {
    let far =
        [CUBE, (0, [1 << 30, (1 << 30) + 1], [1 << 30, (1 << 30) + 1], [-1 << 30, 1 - (1 << 30)])];
    let trial = pack(&far).param("extraBricks", [1e300, 1.0, 1.0, 1e9, 1e9, 1.0, 1.0, 1.0, 5e9]);
    let trial =
        trial.param("pitch", [1, 1, 1]).limits(Limits::default().with_elements(10).with_work(1000));
    assert_eq!(trial.geometry().points().len(), 2);
    let floor = pack(&[(0, [0, 100], [0, 1], [0, 99])]).param("bricks", [100, 100, 1, 1, 1, 1]);
    assert_eq!(floor.limits(Limits::default().with_work(200_000)).geometry().points().len(), 9900);
}

#[test]
fn too_many_sites_or_steps_are_over_the_limits() {
    let huge = (0, [0, 1 << 30], [0, 1 << 30], [0, 1 << 30]);
    let slow = pack(&[(0, [0, 30], [0, 30], [0, 30])]).limits(Limits::default().with_work(10_000));
    for trial in [pack(&[huge]), slow] {
        assert_eq!(trial.cook().map(drop).unwrap_err().kind(), ErrorKind::Limit);
    }
    assert_refuses(pack(&[CUBE]).param("pitch", [1e-12; 3]), "sites along x");
}

#[test]
fn bad_lattices_and_boxes_are_refused() {
    let cube = || pack(&[CUBE]);
    assert_refuses(cube().param("pitch", [1, 0, 1]), "above 0");
    assert_refuses(cube().param("pitch", [1.0, 1.0, 0.5]), "the same in x and z");
    assert_refuses(cube().param("origin", [0.0, 0.0, 2e-4]), "face at z = 0");
    assert_eq!(cube().param("origin", [0.0, 0.0, 9e-5]).geometry().points().len(), 1);
    assert_refuses(cube().param("minAttr", ""), "\"minAttr\" is empty");
    assert_refuses(cube().param("maxAttr", "nothing"), "no point attribute");
    assert_refuses(cube().param("maxAttr", "material"), "f32x3 or i32x3");
    assert_refuses(cube().param("maxAttr", "boundsMin"), "two corners");
    assert_refuses(pack(&[CUBE, (0, [0, 1], [1, 0], [0, 1])]), "point 1 has its high corner below");

    let with = |name, value: [f32; 3]| {
        on_unit_lattice("packBricks", cloud(&[CUBE]).attribute(Domain::Point, name, [value]))
    };
    assert_refuses(with("boundsMax", [1.0, f32::NAN, 1.0]), "face at y = NaN");
    assert_refuses(with("scale", [1.0, 2.0, 1.0]), "turned or scaled");
    assert_refuses(with("brickId", [0.0; 3]), "cannot write");
    let turned = cloud(&[CUBE]).attribute(Domain::Point, "rot", [[0.0_f32, 1.0, 0.0, 0.0]]);
    assert_refuses(on_unit_lattice("packBricks", turned), "turned or scaled");
}

#[test]
fn bad_catalogues_and_materials_are_refused() {
    let cube = || pack(&[CUBE]);
    assert_refuses(cube().param("bricks", Vec::<f64>::new()), "\"bricks\" is empty");
    assert_refuses(cube().param("extraBricks", [5, 5]), "has 2 numbers");
    assert_refuses(cube().param("bricks", [1.0, 1.5, 1.0]), "holds 1.5");
    assert_refuses(cube().param("bricks", [1, 0, 1]), "holds 0");
    assert_refuses(cube().param("extraBricks", [4, 2, 3]), "entry 2 already");
    assert_refuses(cube().param("bricks", [1, 2, 1]), "no brick fits the site at [0, 0, 0]");
    assert_refuses(cube().param("groupBy", [""]), "empty name");
    assert_refuses(cube().param("groupBy", ["seed", "seed"]), "twice");
    assert_refuses(cube().param("groupBy", ["nothing"]), "no point attribute");
}
