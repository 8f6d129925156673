use glam::Quat;

use super::footprints::*;
use super::*;

fn divide(blocks: Geometry) -> Trial {
    Trial::of("splitLots").input("in", blocks)
}

/// The lots, the sites and the rest.
fn parts(trial: &Trial) -> [Geometry; 3] {
    let cooked = trial.cook().unwrap();
    ["lots", "sites", "rest"].map(|pin| cooked.geometry(pin).unwrap().clone())
}

fn numbers(sites: &Geometry, name: &str) -> Vec<f32> {
    sites.points().iter(name).unwrap().collect()
}

/// The sides of each ring, which must be an upright rectangle, the shorter first and in order.
#[track_caller]
fn sizes(rings: &Geometry) -> Vec<[i32; 2]> {
    let size = |ring: &Ring| {
        let is_square = edges(ring).all(|[a, b]| (a - b).abs().min_element() < 1e-4);
        assert!(ring.len() == 4 && is_square, "{ring:?}");
        let size = (glam::Vec2::from(ring[2]) - glam::Vec2::from(ring[0])).abs().round();
        [size.min_element() as i32, size.max_element() as i32]
    };
    let mut sizes: Vec<_> = plans(rings).iter().map(size).collect();
    sizes.sort_unstable();
    sizes
}

fn streets(text: &str) -> Geometry {
    lying(&parse(text), false).build().unwrap()
}

/// The length of a lot's border that is on its block's.
fn shared(lot: &Ring, block: &[Ring], slack: f64) -> f64 {
    let overlap = |[from, to]: [DVec2; 2], ends: [DVec2; 2]| {
        let (along, length) = (to - from).normalize_and_length();
        let [start, end] = ends.map(|end| along.dot(end - from).clamp(0.0, length));
        let aside =
            (ends[1] - ends[0]).normalize().perp_dot(from + along * start.midpoint(end) - ends[0]);
        if aside.abs() < slack { (end - start).max(0.0) } else { 0.0 }
    };
    edges(lot).flat_map(|own| block.iter().flat_map(edges).map(move |it| overlap(own, it))).sum()
}

#[test]
fn lots_and_the_rest_tile_their_blocks_and_each_lot_is_behind_its_site() {
    for batch in batches(23) {
        for (width, depth, has_streets) in
            [(10.0, 0.0, false), (12.0, 7.0, false), (8.0, 15.0, true)]
        {
            let trial =
                divide(Footprint::geometry(&batch)).param("width", width).param("depth", depth);
            let mut trial = trial.param("variation", 0.6).param("minArea", 20.0);
            if has_streets {
                let half = |it: &Footprint| it.rings[0][..=it.rings[0].len() / 2].to_vec();
                let streets = lying(&batch.iter().step_by(3).map(half).collect::<Vec<_>>(), false);
                trial =
                    trial.input("streets", streets.build().unwrap()).param("streetDistance", 1.0);
            }
            let [lots, sites, rest] = parts(&trial);
            let (lot_rings, rest_rings) = (plans(&lots), plans(&rest));
            let (areas, facings) = (column::<f32>(&lots, "area"), column::<Vec3>(&lots, "facing"));
            let mut sites = positions(&sites)
                .into_iter()
                .zip(numbers(&sites, "depth"))
                .zip(numbers(&sites, "frontage"));
            let groups =
                by_polygon(&lots, batch.len()).into_iter().zip(by_polygon(&rest, batch.len()));
            for (footprint, (own, left)) in batch.iter().zip(groups) {
                let Footprint { seed, slack, ref rings, .. } = *footprint;
                let tiles = own
                    .iter()
                    .map(|&it| &lot_rings[it])
                    .chain(left.iter().map(|&it| &rest_rings[it]));
                footprint.assert_tiled_by(&tiles.cloned().collect::<Vec<_>>());
                for &lot in own.iter().filter(|&&it| ring_area(&lot_rings[it]) > 0.0) {
                    let (((site, room), frontage), ring) =
                        (sites.next().unwrap(), &lot_rings[lot..=lot]);
                    let (site, facing) = (flat(site).truncate(), flat(facings[lot]).truncate());
                    assert!(distance(rings, site).max(distance(ring, site)) < slack, "seed {seed}");
                    assert!(areas[lot] >= 20.0 && f64::from(frontage) > 0.3 * width, "seed {seed}");
                    assert!(
                        shared(&ring[0], rings, slack) > f64::from(frontage) - 4.0 * slack,
                        "seed {seed}: {frontage} at {site} of {ring:?}"
                    );
                    let behind = site - facing * f64::from(room) * 0.99;
                    assert!(room < 1.0 || layers(ring, behind) == 1, "seed {seed}");
                }
            }
            assert!(sites.next().is_none() && lot_rings.len() > batch.len());
        }
    }
}

#[test]
fn a_block_with_many_tiny_steps_in_its_sides_is_divided() {
    // What kerfs along bent streets leave: edges of a centimetre, whose faces reach for metres.
    let rings = parse(include_str!("stepped_block.txt"));
    let [lots, _, rest] = parts(&divide(plots(std::slice::from_ref(&rings))));
    assert!(lots.primitives().count() > 10);
    let block = Footprint { seed: 0, rings, axis: None, slack: 4e-3 };
    block.assert_tiled_by(&[plans(&lots), plans(&rest)].concat());
}

#[test]
fn a_rectangular_block_gives_rectangular_lots() {
    let [lots, _, rest] = parts(&divide(plot("0,0 100,0 100,60 0,60")));
    assert_eq!((sizes(&lots), sizes(&rest)), (vec![[20, 30]; 10], vec![]));
    let [lots, ..] = parts(&divide(plot("0,0 60,0 60,60 0,60")));
    assert_eq!(sizes(&lots), [[20, 30]; 6]);
    let [lots, _, rest] = parts(&divide(plot("0,0 100,0 100,90 0,90")).param("depth", 25.0));
    assert_eq!((sizes(&lots), sizes(&rest)), (vec![[20, 25]; 14], vec![[40, 50]]));
}

#[test]
fn a_rounded_or_sharp_corner_goes_to_one_lot_that_is_no_deeper_than_the_others() {
    let cut = "4,0 96,0 99,1 100,4 100,56 99,59 96,60 4,60 1,59 0,56 0,4 1,1";
    let [lots, sites, rest] = parts(&divide(plot(cut)));
    assert!(rest.points().is_empty() && numbers(&sites, "depth") == [30.0; 10]);
    assert!(
        plans(&lots)
            .iter()
            .all(|lot| lot.iter().all(|it| it[1] <= 30.0) || lot.iter().all(|it| it[1] >= 30.0))
    );
    let wedge = divide(plot("0,0 200,0 100,100")).input("streets", streets("0,0 200,0"));
    let [lots, ..] = parts(&wedge.param("depth", 25.0).param("streetDistance", 1.0));
    assert_eq!(area(&outlines(&plans(&lots))).round(), 175.0 * 25.0);
}

#[test]
fn a_site_stands_on_its_frontage_and_turns_to_the_street() {
    let [lots, sites, _] = parts(&divide(plot("0,0 40,0 40,30 0,30")));
    let rotations = sites.points().iter::<Quat>("rot").unwrap();
    for ((at, rotation), facing) in
        positions(&sites).into_iter().zip(rotations).zip(column::<Vec3>(&lots, "facing"))
    {
        assert_eq!(facing, if at.z == 0.0 { Vec3::Z } else { Vec3::NEG_Z });
        assert!([10.0, 30.0].contains(&at.x) && (rotation * Vec3::Z).distance(facing) < 1e-6);
        assert!((rotation * Vec3::Y).distance(Vec3::Y) < 1e-6);
    }
    let measures = ["frontage", "depth", "area"].map(|name| numbers(&sites, name));
    assert_eq!(measures, [[20.0; 4], [15.0; 4], [300.0; 4]]);
    assert!(names(&sites, Domain::Point).contains(&"polygon"));
}

#[test]
fn only_what_runs_along_a_street_is_frontage() {
    let block = |text| divide(plot("0,0 100,0 100,40 0,40")).input("streets", streets(text));
    let [lots, _, rest] = parts(&block("-50,-4 150,-4"));
    assert_eq!((sizes(&lots), sizes(&rest)), (vec![[20, 20]; 5], vec![[20, 100]]));
    let [lots, _, rest] = parts(&block("-50,-4 150,-4").param("depth", 30.0));
    assert_eq!((sizes(&lots), sizes(&rest)), (vec![[20, 30]; 5], vec![[10, 100]]));
    let [lots, ..] =
        parts(&block("-50,-4 57,-4").param("streetDistance", 5.0).param("depth", 50.0));
    assert_eq!(sizes(&lots), [[20, 40]; 3]);
    for none in ["-50,-11 150,-11", "50,-50 50,-1"] {
        let [lots, _, rest] = parts(&block(none));
        assert_eq!((sizes(&lots), sizes(&rest)), (vec![], vec![[40, 100]]));
    }
}

#[test]
fn a_curved_street_gives_lots_of_the_usual_width_that_are_square_to_it() {
    let corner = |it: u32| {
        let angle = f64::from(it) * std::f64::consts::TAU / 400.0;
        [pcg_kernels::math::cos(angle), pcg_kernels::math::sin(angle)].map(|it| 100.0 * it as f32)
    };
    let round = plots(&[vec![(0..400).map(corner).collect()]]);
    let [lots, sites, _] = parts(&divide(round).param("depth", 30.0));
    assert!(numbers(&sites, "frontage").iter().all(|it| (15.0..25.0).contains(it)));
    assert!(numbers(&sites, "frontage").iter().sum::<f32>() > 628.0);
    for [from, to] in plans(&lots).iter().flat_map(edges) {
        let is_side = (from.length() - to.length()).abs() > 5.0;
        assert!(!is_side || (to - from).normalize().perp_dot(from.normalize()).abs() < 0.02);
    }
}

#[test]
fn small_lots_join_their_neighbours_or_are_left() {
    let block = || divide(plot("0,0 100,0 100,60 0,60"));
    let [lots, ..] = parts(&block().param("minArea", 700.0));
    assert_eq!(sizes(&lots), [[30, 40], [30, 40], [30, 60], [30, 60]]);
    let [lots, _, rest] = parts(&block().param("minArea", 4000.0));
    assert_eq!((sizes(&lots), sizes(&rest)), (vec![], vec![[60, 100]]));
    assert!(parts(&divide(plot("0,0 200,0 200,2 0,2")))[0].points().is_empty());
}

#[test]
fn widths_depend_on_the_seed_and_the_block_alone() {
    let widths = |blocks: &[&str], seed: u32| {
        let blocks: Vec<_> = blocks.iter().map(|text| parse(text)).collect();
        let [_, sites, _] =
            parts(&divide(plots(&blocks)).param("variation", 1.0).param("seed", f64::from(seed)));
        numbers(&sites, "frontage")
    };
    let alone = widths(&["0,0 100,0 100,60 0,60"], 0);
    assert!(alone.iter().any(|it| (it - 20.0).abs() > 3.0));
    assert!(widths(&["200,0 300,0 300,70", "100,60 100,0 0,0 0,60"], 0).ends_with(&alone));
    assert_ne!(widths(&["0,0 100,0 100,60 0,60"], 1), alone);
}

#[test]
fn a_width_must_be_one_that_lots_can_have() {
    let block = |width: f64| divide(plot("0,0 100,0 100,60 0,60")).param("width", width);
    assert_refuses(block(0.0), "above 0");
    assert_refuses(block(1e-6), "cannot be stored finely enough");
}

#[test]
fn streets_that_are_all_too_far_are_reported_with_a_distance_that_does() {
    let block = || lying(&parse("0,0 60,0 60,40 0,40"), true).build().unwrap();
    let trial = |streets| divide(block()).input("streets", streets);
    let warnings = |trial: Trial| {
        trial.cook().unwrap().warnings().iter().map(ToString::to_string).collect::<String>()
    };
    let far = || trial(streets("-20,-12 90,-12; -20,70 90,70"));
    let warning = warnings(far());
    assert!(warning.contains("is 12.00 away") && warning.contains("to 12.6"), "{warning}");
    assert_eq!(parts(&far().param("streetDistance", 12.6))[1].points().len(), 3);
    assert_eq!(warnings(far().param("streetDistance", 12.6).param("minArea", 1e6)), "");
    assert_eq!(warnings(trial(Geometry::builder([]).build().unwrap())), "");
}
