//! Cell space far from the origin, from files to checks and bakes.

use std::fs;

use serde_json::{Value, json};

use super::*;
use crate::bake::{Bake, Region};
use crate::io::Format;
use crate::verify::{CheckKind, Outcome, Verifier};
use crate::world::Space;
use crate::{Backend, Geometry};

const FAR: [f64; 3] = [6e6, 0.0, -4e6];

fn outcome(levels: impl IntoIterator<Item = LevelBuilder>, kind: CheckKind) -> Outcome {
    let world = blueprint(levels.into_iter().map(|level| level.space(Space::Cell)));
    let checks = Verifier::new(&engine(1)).backend(Backend::Cpu).at(FAR).world(&world).unwrap();
    assert!(checks.iter().all(|check| check.warnings.is_empty()));
    checks.into_iter().rfind(|check| check.kind == kind).unwrap().outcome
}

#[test]
fn verify_passes_far_out_and_still_finds_a_tear() {
    let seams = |level| outcome([level], CheckKind::Seams);
    assert!(matches!(seams(haloed(&[SCATTER, CROWD, OWN], 2.0)), Outcome::Passed(_)));
    let shake = ("shake:jitterPoints", r#""amount": [0.002, 0, 0.002]"#);
    let own_draws = haloed(&[SCATTER, shake, OWN], 2.0).bind("seed", Bind::cell_seed(None));
    assert!(matches!(seams(own_draws), Outcome::Failed(_)));
}

#[test]
fn verify_joins_far_cells_for_the_level_that_reads_them() {
    let relay = Level::xz("relay", chain(&[("above:dataInput", ""), OWN]), 5.0);
    let relay =
        relay.generation_radius(4.0).halo(0.0).bind("above.items", Bind::level("plan", "points"));
    let relay = relay.bind("own.boundsMin", Bind::min()).bind("own.boundsMax", Bind::max());
    let plan = Level::xz("plan", chain(&[SCATTER, OWN]), 20.0);
    let plan = ["scatter", "own"].into_iter().fold(plan, |plan, node| {
        let plan = plan.bind(format!("{node}.boundsMin"), Bind::min());
        plan.bind(format!("{node}.boundsMax"), Bind::max())
    });
    let plan = plan.bind("scatter.seed", Bind::cell_seed(None));
    let Outcome::Passed(how) = outcome([plan, relay], CheckKind::Seams) else { panic!() };
    assert!(how.contains("across the borders"), "{how}");
}

#[test]
fn verify_compares_far_levels_of_detail_in_the_world() {
    let detail = |lift: &str| {
        let level = |name, size, tile| {
            let hills = format!(r#""translate": "vec(0, sin(@P.x + @P.z) + {lift}, 0)""#);
            let graph = chain(&[("tile:terrainTile", tile), ("hills:transformPoints", &hills)]);
            let level = Level::xz(name, graph, size).generation_radius(8.0).halo(0.0);
            level.bind("tile.boundsMin", Bind::min()).bind("tile.boundsMax", Bind::max())
        };
        let far = level("far", 4.0, r#""spacing": 1, "borderSpacing": 0.25, "tileSize": 4"#);
        outcome([far, level("near", 1.0, r#""spacing": 0.25"#).replaces("far")], CheckKind::Detail)
    };
    assert!(matches!(detail("0"), Outcome::Passed(_)));
    assert!(matches!(detail("fraction() / 1000"), Outcome::Failed(_)));
}

#[test]
fn a_far_file_is_baked_where_it_is_and_an_edit_that_f32_would_lose_is_seen() {
    let folder = tempfile::tempdir().unwrap();
    let [table, out] = ["sites.csv", "out"].map(|name| folder.path().join(name));
    for (reach, x) in [None, Some(0.0)].into_iter().flat_map(|it| [(it, 0.125), (it, 0.0625)]) {
        fs::write(&table, format!("x,z\n{},-3999999.875\n", 6e6 + x)).unwrap();
        let sites = Bind::items([Geometry::load(&table).unwrap()]);
        let path = format!(r#""path": {}"#, json!(table));
        let level = Level::xz("sites", chain(&[("sites:dataInput", &path), OWN]), 16.0);
        let level = level.bind("own.boundsMin", Bind::min()).bind("own.boundsMax", Bind::max());
        let level = reach
            .into_iter()
            .fold(level, |it, reach| it.bind("sites.items", sites.clone().reach(reach)));
        let world = blueprint([level.generation_radius(8.0).space(Space::Cell)]);
        let bake = Bake::new(&world, Region::xz([6e6, -4e6], [6e6 + 1.0, -4e6 + 1.0]).unwrap());
        let report = bake.format(Format::Parquet).run(&engine(1), &out).unwrap();
        assert_eq!((report.cooked, report.warnings()), (1, &[][..]));

        let manifest: Value = serde_json::from_slice(&fs::read(&report.manifest).unwrap()).unwrap();
        let (cell, place) = (&manifest["cells"][0], [6e6 + x, 0.0, -3_999_999.875]);
        assert_eq!((&cell["origin"], &cell["extent"]["max"]), (&json!(FAR), &json!(place)));
        let baked = Geometry::load(out.join(cell["files"][0]["path"].as_str().unwrap())).unwrap();
        assert_eq!(baked.precise_positions().unwrap(), [place.into()]);
    }
}
