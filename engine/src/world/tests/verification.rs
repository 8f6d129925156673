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

/// Hands the rocks of its cell down, and those of its halo too if it has one.
fn sites(size: f64, halo: f64) -> LevelBuilder {
    let mut level = haloed(&[SCATTER], halo).cell_size(size).bake_outputs([""; 0]);
    level.binds.retain(|address, _| address.starts_with("scatter"));
    LevelBuilder { name: "sites".into(), generation_radius: None, ..level }
}

/// Counts the neighbours among what it reads. No plain number shows how far it looks.
fn counter(source: &str) -> LevelBuilder {
    let crowd = (CROWD.0, r#""radius": {"fn": "add", "args": [1, 1]}, "countAttr": "near""#);
    let mut level = haloed(&[("above:dataInput", ""), crowd, OWN], 2.0);
    level.binds.retain(|address, _| address.starts_with("own"));
    level.bind("above.items", Bind::level(source, "points"))
}

#[track_caller]
fn assert_torn_across(levels: impl IntoIterator<Item = LevelBuilder>, source: &str) {
    let Outcome::Failed(mismatch) = outcomes(levels, CheckKind::Seams) else { panic!("it holds") };
    assert_eq!(mismatch.attribute.as_deref(), Some("near"));
    assert!(mismatch.detail.ends_with(&format!("the borders of {source:?}")), "{mismatch}");
}

#[test]
fn a_search_across_a_sources_border_tears_unless_a_halo_is_handed_down() {
    for size in [16.0, 64.0] {
        let levels = |halo| [sites(size, halo), counter("sites")];
        assert_torn_across(levels(0.0), "sites");
        assert_ne!(blueprint(levels(0.0)).seams()[1].warnings, []);
        assert_seamless(levels(2.0));
        assert!(blueprint(levels(2.0)).seams().iter().all(|it| it.warnings.is_empty()));
    }
    let baked = sites(64.0, 2.0).bake_outputs(["points"]).generation_radius(1.0);
    assert!(
        blueprint([baked.clone()]).seams()[0].warnings[0].cause.contains("other cells have too")
    );
    assert_eq!(torn(baked), "P");
}

#[test]
fn a_clipped_output_is_measured_though_it_is_only_handed_down() {
    let again =
        ("again:pointNeighborhood", r#""radius": 2, "countAttr": "", "averageAttr": "near""#);
    let source = |halo| haloed(&[SCATTER, CROWD, again, OWN], halo).bake_outputs([""; 0]);
    assert!(matches!(outcomes([source(2.0)], CheckKind::Seams), Outcome::Failed(_)));
    assert_seamless([source(4.0)]);
}

#[test]
fn what_is_counted_within_one_source_cell_is_not_measured_across_its_borders() {
    let number = ("number:setAttribute", r#""name": "n", "value": "index()""#);
    let mut level = haloed(&[("above:dataInput", ""), number, OWN], 0.0);
    level.binds.retain(|address, _| address.starts_with("own"));
    let levels = [sites(64.0, 0.0), level.bind("above.items", Bind::level("sites", "points"))];
    let Outcome::Noted(note) = outcomes(levels, CheckKind::Seams) else { panic!("no note") };
    assert!(note.ends_with(r#"not measured across the borders of "sites""#), "{note}");
}

#[test]
fn the_borders_of_a_level_that_is_read_indirectly_are_measured_too() {
    let relay = Level::xz("relay", chain(&[("above:dataInput", "")]), 32.0).bake_outputs([""; 0]);
    let relay = relay.bind("above.items", Bind::level("sites", "points"));
    // The block at this place lies across a border of "relay" that is none of "sites".
    let tears = |halo| {
        let world = blueprint([sites(128.0, halo), relay.clone(), counter("relay")]);
        let verifier = Verifier::new(&engine(1)).backend(Backend::Cpu).at([32.0, 0.0, 32.0]);
        verifier.world(&world).unwrap().iter().any(|check| check.mismatch().is_some())
    };
    assert_eq!([tears(0.0), tears(2.0)], [true, false]);
}

#[test]
fn the_cells_of_a_source_that_is_not_anchored_are_joined() {
    let graph = chain(&[("dots:pointScatterInBounds", r#""count": 400"#)]);
    let own = Level::xz("sites", graph, 32.0).bind("dots.seed", Bind::world_seed(None));
    let own = own.bind("dots.boundsMin", Bind::min()).bind("dots.boundsMax", Bind::max());
    for source in [own.clone(), own.bind("dots.seed", Bind::cell_seed(None))] {
        assert_torn_across([source.clone(), counter("sites")], "sites");
        assert_seamless([source, counter("sites").set("crowd.radius", 0)]);
    }
}

#[test]
fn a_level_need_not_clip_what_it_reads_from_one_of_its_own_size() {
    let ground = LevelBuilder { name: "ground".into(), ..rocks() };
    let grass = Level::xz("grass", chain(&[("above:dataInput", ""), THIN]), 16.0);
    let grass = grass.generation_radius(1.0).halo(0.0).bind("above.items", Bind::parent("points"));
    assert_eq!(blueprint([ground.clone(), grass.clone()]).seams()[1].warnings, []);
    assert_seamless([ground.clone(), grass.clone()]);
    assert_ne!(blueprint([ground, grass.cell_size(8.0)]).seams()[1].warnings, []);
}

/// Sectors of a loop of 80 that cut the points of `all` out by their `station`, between these nodes.
fn sectors(name: &str, size: f64, before: &[(&str, &str)], after: &[(&str, &str)]) -> LevelBuilder {
    let cut = [
        ("from:filterByAttribute", r#""attribute": "station", "comparison": "ge""#),
        ("to:filterByAttribute", r#""attribute": "station", "comparison": "lt""#),
    ];
    let graph = chain(&[&[("above:dataInput", "")], before, &cut, after].concat());
    let level = Level::closed_path(name, graph, size, 80.0).generation_radius(1.0);
    let level = level.bind("from.value", Bind::arc_min()).bind("to.value", Bind::arc_max());
    level.bind("above.items", Bind::parent("points"))
}

/// A post at each station, at these places on X.
fn posts(x: impl Fn(f32) -> f32) -> LevelBuilder {
    let stations = (0..80).map(|station| station as f32);
    let cloud = Geometry::builder(stations.clone().map(|station| Vec3::X * x(station)));
    let cloud = cloud.attribute(Domain::Point, "station", stations).build().unwrap();
    Level::unbounded("all", chain(&[("given:dataInput", "")])).set("given.items", Item::from(cloud))
}

#[test]
fn sectors_are_compared_with_one_cook_of_their_arc() {
    let (straight, seams) = (|| posts(|station| station), CheckKind::Seams);
    assert_seamless([straight(), sectors("road", 10.0, &[CROWD], &[])]);
    let cut_first = sectors("road", 10.0, &[], &[CROWD]);
    assert!(matches!(outcomes([straight(), cut_first.clone()], seams), Outcome::Failed(_)));
    let seeded = cut_first.bind("seed", Bind::cell_seed(None));
    assert!(
        matches!(outcomes([straight(), seeded], seams), Outcome::Skipped(it) if it.contains("seed"))
    );
    let nested = [sectors("lap", 40.0, &[], &[]), sectors("road", 10.0, &[CROWD], &[])];
    assert_torn_across([straight()].into_iter().chain(nested), "lap");
}

#[test]
fn a_tear_at_the_start_line_alone_is_found() {
    // Only the last post and the first are neighbours.
    let ends_meet = posts(|station| if station == 79.0 { -1.0 } else { station * 10.0 });
    let outcome = outcomes([ends_meet, sectors("road", 10.0, &[], &[CROWD])], CheckKind::Seams);
    assert!(
        matches!(&outcome, Outcome::Failed(it) if it.detail.contains("[0] to [7]")),
        "{outcome:?}"
    );
}
