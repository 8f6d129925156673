//! Builds whose bricks, verdicts and counted costs are known.

use pcg_kernels::Exec;
use pcg_kernels::bricks::{Catalogue, CornerColumns, Lattice, Packing};

use super::super::pack::CATALOGUE;
use super::*;

#[rustfmt::skip]
const LARGE_PLATES: [i32; 30] = [
    16, 16, 1, 16, 24, 1, 16, 32, 1, 16, 40, 1, 24, 24, 1, 24, 32, 1, 24, 40, 1, 32, 32, 1, 32, 40, 1, 40, 40, 1,
];

const STRIP: [Solid; 5] = [
    (0, [0, 12], [1, 2], [7, 8]),
    (0, [1, 12], [1, 2], [8, 9]),
    (1, [7, 15], [2, 3], [7, 8]),
    (1, [9, 10], [0, 1], [7, 8]),
    (1, [10, 11], [0, 1], [8, 9]),
];

const HANGER: [Solid; 6] = [
    (0, [0, 14], [3, 4], [0, 32]),
    (0, [14, 15], [3, 4], [22, 23]),
    (1, [1, 13], [0, 3], [14, 15]),
    (1, [13, 14], [0, 3], [21, 23]),
    (2, [14, 15], [2, 3], [22, 23]),
    (3, [1, 13], [4, 5], [22, 25]),
];

/// A floor between two storeys of wall.
fn walled(width: i32, depth: i32) -> Vec<Solid> {
    let mut solids = vec![(0, [0, width], [3, 4], [0, depth])];
    for y in [[0, 3], [4, 7]] {
        solids.extend([0, depth - 1].map(|z| (1, [0, width], y, [z, z + 1])));
        solids.extend([0, width - 1].map(|x| (1, [x, x + 1], y, [0, depth])));
    }
    solids
}

fn on_posts(width: i32, depth: i32) -> Vec<Solid> {
    let row = |z| (0..width).step_by(5).map(move |x| (1, [x, x + 1], [0, 3], [z, z + 1]));
    (0..depth).step_by(5).flat_map(row).chain([(0, [0, width], [3, 4], [0, depth])]).collect()
}

#[derive(Debug, PartialEq)]
struct Summary {
    bricks: usize,
    positions: u32,
    /// Solved, impossible and open.
    verdicts: [u32; 3],
    repair: Option<[u32; 6]>,
    costs: Vec<u64>,
}

/// Packs through the kernel, which tells the cost of each stage.
fn summary(solids: &[Solid], extra: &[i32]) -> Summary {
    let boxes = cloud(solids).build().unwrap();
    let (points, extra) =
        (boxes.planar().points(), Vec::from_iter(extra.iter().map(|&x| f64::from(x))));
    let packing = Packing {
        lattice: Lattice::new(glam::DVec3::ONE, glam::DVec3::ZERO).unwrap(),
        catalogue: &Catalogue::new(CATALOGUE.as_flattened(), &extra).unwrap(),
        material: &[points.get("material").unwrap()],
        stagger: 3.0,
        bond: 16.0,
        studs: None,
        counts_pieces: false,
    };
    let corners = CornerColumns::new(points, "boundsMin", "boundsMax").unwrap();
    let packed = packing.pack(&Exec::inline(), points, corners).unwrap();
    let bricks = crate::Item::from(pcg_kernels::geometry::Geometry::cloud(packed.bricks));
    let bricks = bricks.as_geometry().unwrap();
    Summary {
        bricks: bricks.points().len(),
        positions: fingerprint(bricks, "P"),
        verdicts: packed.verdicts,
        repair: packed.repair,
        costs: packed.stage_costs,
    }
}

#[test]
fn the_first_search_holds_a_strip_that_greed_leaves_loose() {
    let expected = Summary {
        bricks: 7,
        positions: 0x8d97_5495,
        verdicts: [1, 0, 0],
        repair: None,
        costs: vec![2005],
    };
    assert_eq!(summary(&STRIP, &[]), expected);
}

#[test]
fn the_repair_grounds_a_hanger_at_its_second_attempt() {
    let repair = Some([1, 2, 0, 0, 2, 1]);
    let expected = Summary {
        bricks: 23,
        positions: 0x5a7d_895b,
        verdicts: [0; 3],
        repair,
        costs: vec![59656],
    };
    assert_eq!(summary(&HANGER, &[]), expected);
}

#[test]
fn parity_refutes_a_square_floor_on_walls() {
    let (repair, costs) = (Some([1, 1, 1, 1, 0, 0]), vec![525_138, 42195]);
    let expected =
        Summary { bricks: 44, positions: 0x0e09_56d0, verdicts: [0, 1, 0], repair, costs };
    assert_eq!(summary(&walled(21, 21), &[]), expected);
}

#[test]
fn probes_refute_a_floor_on_posts() {
    let (repair, costs) = (Some([10, 10, 10, 10, 0, 0]), vec![713_134, 337_075, 16847]);
    let expected =
        Summary { bricks: 59, positions: 0x4adb_e9f5, verdicts: [0, 1, 0], repair, costs };
    assert_eq!(summary(&on_posts(28, 32), &LARGE_PLATES), expected);
}

#[test]
fn cuts_solve_a_floor_after_every_other_stage_gives_up() {
    let costs = vec![541_478, 158_255, 1_048_627, 2_108_041, 40216];
    let expected =
        Summary { bricks: 88, positions: 0x3024_0430, verdicts: [1, 0, 0], repair: None, costs };
    assert_eq!(summary(&walled(29, 30), &LARGE_PLATES), expected);
}

#[test]
fn the_search_and_the_repair_are_reported_only_where_they_ran() {
    let strip = pack(&STRIP).param("islandsAttr", "pieces").geometry();
    assert_eq!(names(&strip, Domain::Detail), ["pieces", "holdSearch"]);
    assert_eq!(report(&strip, "holdSearch"), [1, 1, 0, 0]);
    let hanger = pack(&HANGER).geometry();
    assert_eq!(names(&hanger, Domain::Detail), ["groundRepair"]);
    assert_eq!(report(&hanger, "groundRepair"), [1, 2, 0, 0, 2, 1]);
}

#[test]
fn a_region_of_mixed_heights_or_without_a_unit_brick_is_left_open() {
    let step =
        [(0, [0, 1], [0, 1], [0, 1]), (1, [3, 30], [2, 3], [0, 1]), (1, [30, 31], [2, 5], [0, 1])];
    assert_eq!(report(&pack(&step).geometry(), "holdSearch"), [1, 0, 0, 1]);
    let bars = [(0, [0, 2], [0, 1], [0, 1]), (1, [3, 5], [2, 3], [0, 1])];
    assert_eq!(report(&pack(&bars).geometry(), "holdSearch"), [1, 0, 1, 0]);
    assert_eq!(
        report(&pack(&bars).param("bricks", [2, 1, 1]).geometry(), "holdSearch"),
        [1, 0, 0, 1]
    );
}

#[test]
fn the_repair_is_priced_by_the_whole_grid() {
    let far = HANGER.into_iter().chain([(0, [999, 1000], [0, 1], [999, 1000])]);
    assert_eq!(report(&pack(&Vec::from_iter(far)).geometry(), "groundRepair"), [1, 2, 1, 2, 0, 0]);
}
