use super::{Bind, Blueprint, Coord, Level, chain, dots, engine, tiles};
use crate::Backend;
use crate::verify::{CheckKind, Outcome, Verifier};

#[test]
fn a_coarse_cell_gives_way_only_when_all_its_finer_cells_are_ready() {
    let [far, mid, near] =
        [("far", 8.0), ("mid", 4.0), ("near", 2.0)].map(|(name, size)| tiles(name, size, 20.0));
    let levels = [far, mid.replaces("far"), near.replaces("mid"), tiles("trees", 2.0, 9.0)];
    let world = Blueprint::new(1, levels).unwrap();
    let cells = |level: usize, coords: &[[i64; 2]]| {
        Vec::from_iter(coords.iter().map(|&it| (level, Coord::from(it))))
    };
    let drawn = |ready: &[&[(usize, Coord)]]| Vec::from_iter(world.cells_to_draw(ready.concat()));
    let block = [[-2, 0], [-2, 1], [-1, 0], [-1, 1]];
    let (far, mid, near, trees) =
        (cells(0, &[[-1, 0]]), cells(1, &block), cells(2, &block), cells(3, &block));

    assert_eq!(drawn(&[&far, &mid[..3], &near, &trees]), [&far[..], &trees].concat());
    assert_eq!(drawn(&[&near[..3], &mid, &far]), mid);
    assert_eq!(drawn(&[&far, &mid, &near]), [&mid[..2], &mid[3..], &near].concat());
    assert_eq!(drawn(&[&near[..1]]), near[..1]);
    assert_eq!(
        Vec::from_iter(world.levels().iter().map(|it| world.is_replaced(it))),
        [true, true, false, false]
    );
}

#[test]
fn verify_finds_the_cracks_between_two_levels_of_detail() {
    let outcome = |far: &str, lift: &str| {
        let level = |name, size, tile| {
            let hills = format!(r#""translate": "vec(0, sin(@P.x + @P.z) + {lift}, 0)""#);
            let graph = chain(&[("tile:terrainTile", tile), ("hills:transformPoints", &hills)]);
            let level = Level::xz(name, graph, size).generation_radius(64.0).halo(0.0);
            level.bind("tile.boundsMin", Bind::min()).bind("tile.boundsMax", Bind::max())
        };
        let levels =
            [level("far", 16.0, far), level("near", 4.0, r#""spacing": 1"#).replaces("far")];
        let verifier = Verifier::new(&engine(1)).backend(Backend::Cpu).at([5.0; 3]);
        let checks = verifier.world(&Blueprint::new(1, levels).unwrap()).unwrap();
        checks.into_iter().find(|it| it.kind == CheckKind::Detail).unwrap().outcome
    };
    let stitched = r#""spacing": 4, "borderSpacing": 1, "tileSize": 16"#;
    assert!(matches!(outcome(stitched, "@quadSize"), Outcome::Passed(_)));
    for (far, lift, cause) in [
        (r#""spacing": 4"#, "0", "only one level has a point"),
        (r#""spacing": 4, "borderSpacing": 1, "tileSize": 32"#, "0", "only one level has a point"),
        (stitched, "fraction()", "leave a crack"),
    ] {
        let Outcome::Failed(mismatch) = outcome(far, lift) else { panic!("{far} passed") };
        assert!(mismatch.detail.contains(cause), "{mismatch}");
    }
}

#[test]
fn a_level_replaces_only_an_earlier_one_that_its_cells_tile() {
    let refusal = |size, name: &str| {
        let levels = [
            Level::unbounded("plan", dots()),
            tiles("far", 8.0, 20.0),
            tiles("mid", 8.0, 20.0).replaces("far"),
            tiles("near", size, 9.0).replaces(name),
        ];
        Blueprint::new(1, levels).unwrap_err().to_string()
    };
    assert!(refusal(3.0, "mid").contains("must divide the 8"));
    assert!(refusal(4.0, "far").contains("\"mid\" replaces \"far\" already"));
    assert!(refusal(4.0, "plan").contains("must both be xz"));
    assert!(refusal(4.0, "near").contains("earlier level"));
}
