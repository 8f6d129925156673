//! Measured seams: cells against one cook of the same ground.

use glam::Vec3;

use super::*;
use crate::verify::{CheckKind, Outcome, Verifier};
use crate::{Backend, Domain, Geometry, Item};

const THIN: (&str, &str) = (
    "thin:filterByExpression",
    r#""predicate": {"fn": "lt", "args": [{"fn": "randomField"}, 0.6]}"#,
);

fn outcomes(levels: impl IntoIterator<Item = LevelBuilder>, kind: CheckKind) -> Outcome {
    let mut checks = Verifier::new(&engine(1))
        .backend(Backend::Cpu)
        .at([0.0; 3])
        .world(&blueprint(levels))
        .unwrap();
    assert!(checks.iter().all(|it| it.kind == CheckKind::Seams || it.mismatch().is_none()));
    checks.retain(|check| check.kind == kind);
    checks.pop().unwrap().outcome
}

#[track_caller]
fn assert_seamless(levels: impl IntoIterator<Item = LevelBuilder>) {
    let outcome = outcomes(levels, CheckKind::Seams);
    assert!(matches!(outcome, Outcome::Passed(_)), "{outcome:?}");
}

/// The attribute that the seam check fails on.
#[track_caller]
fn torn(level: LevelBuilder) -> String {
    match outcomes([level], CheckKind::Seams) {
        Outcome::Failed(mismatch) => mismatch.attribute.unwrap(),
        other => panic!("{other:?}"),
    }
}

fn rocks() -> LevelBuilder {
    haloed(&[SCATTER, THIN, CROWD, OWN], 2.0)
}

#[test]
fn split_equals_whole_with_a_halo_and_not_without() {
    assert_seamless([rocks()]);
    let narrow =
        rocks().bind("scatter.boundsMin", Bind::min()).bind("scatter.boundsMax", Bind::max());
    assert_eq!(torn(narrow), "near");
}

#[test]
fn a_per_cell_seed_or_a_population_tears_the_seam() {
    assert_eq!(torn(rocks().bind("thin.seed", Bind::cell_seed(1))), "P");
    let rank = ("rank:setAttribute", r#""name": "rank", "value": {"fn": "fraction"}"#);
    assert_eq!(torn(haloed(&[SCATTER, OWN, rank], 2.0)), "rank");
    let count = ("count:attributeReduce", r#""mode": "count", "outName": "total""#);
    assert_eq!(torn(haloed(&[SCATTER, OWN, count], 2.0)), "total");
}

#[test]
fn the_halo_that_the_analysis_asks_for_is_the_one_that_works() {
    let mean = ("mean:pointNeighborhood", r#""radius": 2, "countAttr": "", "averageAttr": "near""#);
    let level = |halo| {
        haloed(&[SCATTER, ("shake:jitterPoints", r#""amount": [1, 0, 1]"#), CROWD, mean, OWN], halo)
    };
    assert_eq!(blueprint([level(2.0)]).seams()[0].reaches[0].1, Some(5.0));
    assert_seamless([level(5.0)]);
    assert_eq!(torn(level(3.0)), "nbrAvg");
}

#[test]
fn edges_are_owned_by_their_first_vertex() {
    let edges = |vertex| {
        let clip = format!(r#"{}, "vertex": "{vertex}""#, OWN.1);
        let nodes = [
            SCATTER,
            ("link:connectPoints", r#""radius": 2"#),
            ("own:filterPrimitivesByBounds", &clip),
        ];
        haloed(&nodes, 2.0)
    };
    assert_seamless([edges("first")]);
    assert_eq!(torn(edges("all")), "P");
}

#[test]
fn cubes_are_checked_on_all_three_axes() {
    let scatter = (SCATTER.0, r#""density": 0.03, "latticeMode": "xyz""#);
    let cubes = || LevelBuilder {
        mode: crate::world::CellMode::Xyz,
        ..haloed(&[scatter, CROWD, OWN], 2.0)
    };
    assert_seamless([cubes()]);
    let flat = Bind::with(|cell| Ok(cell.halo_min().with_y(cell.min().y)));
    assert_eq!(torn(cubes().bind("scatter.boundsMin", flat)), "near");
}

#[test]
fn a_block_is_moved_to_lie_under_one_parent() {
    let parent = LevelBuilder { name: "coarse".into(), cell_size: 32.0, ..rocks() };
    let mut child = haloed(&[("above:dataInput", ""), OWN], 0.0);
    child.binds.retain(|address, _| address.starts_with("own"));
    assert_seamless([parent, child.bind("above.items", Bind::parent("points"))]);
}

#[test]
fn an_idle_seed_and_an_empty_output_are_notes() {
    let fixed = Level::unbounded("all", dots());
    assert!(matches!(outcomes([fixed], CheckKind::Seed), Outcome::Noted(_)));
    assert!(matches!(outcomes([rocks()], CheckKind::Seed), Outcome::Passed(_)));
    let empty = haloed(&[(SCATTER.0, r#""density": 0"#), OWN], 1.0);
    assert!(matches!(outcomes([empty], CheckKind::Seams), Outcome::Noted(_)));
}

#[test]
fn a_bind_that_counts_its_calls_fails_the_repeat() {
    let calls = std::sync::atomic::AtomicU32::new(0);
    let impure = Bind::with(move |_| Ok(calls.fetch_add(1, std::sync::atomic::Ordering::Relaxed)));
    let world = blueprint([tiles("tiles", 10.0, 1.0).bind("dots.seed", impure)]);
    let checks = Verifier::new(&engine(1)).backend(Backend::Cpu).world(&world).unwrap();
    assert!(checks[0].kind == CheckKind::Repeat && checks[0].mismatch().is_some());
}

#[test]
fn shuffling_the_input_only_shuffles_an_anchored_chains_output() {
    let prune = ("prune:selfPrune", r#""mode": "localMaximum", "minDistance": 0.5"#);
    let mut graph =
        chain(&[("given:dataInput", ""), THIN, ("shake:jitterPoints", ""), prune, CROWD]);
    let mut rows = |step: u32| {
        let order = (0..101).map(move |k| k * step % 101);
        let place = |k| Vec3::new((k % 10) as f32, 0.0, (k / 10) as f32) * 0.5;
        let cloud =
            Geometry::builder(order.clone().map(place)).attribute(Domain::Point, "seed", order);
        graph.set("given.items", Item::from(cloud.build().unwrap())).unwrap();
        let cooked = engine(1).cook(&graph).unwrap();
        let points = cooked.geometry("points").unwrap().points();
        let positions = points.iter::<Vec3>("P").unwrap().map(|it| it.to_array().map(f32::to_bits));
        positions.zip(points.iter::<u32>("near").unwrap()).collect::<BTreeMap<_, _>>()
    };
    let in_order = rows(1);
    assert!(in_order.len() > 10 && in_order == rows(37));
}
