use glam::{DVec2, Vec3Swizzles};

use super::*;

/// The corners of a site's cell, cut by every other site in reach, or none if it is uncertified.
fn brute_force(points: &[Vec3], order: &[usize], site: Vec3, radius: f64) -> Vec<Vec3> {
    let centre = site.xz().as_dvec2();
    let square = [[-1.0, -1.0], [-1.0, 1.0], [1.0, 1.0], [1.0, -1.0]];
    let mut corners = square.map(|corner| DVec2::from(corner) * radius).to_vec();
    let offsets = order.iter().map(|&other| points[other].xz().as_dvec2() - centre);
    for offset in offsets.filter(|d| d.dot(*d) > 0.0 && d.dot(*d) < radius * radius) {
        let excess = |corner: DVec2| 2.0 * corner.dot(offset) - offset.dot(offset);
        let edges = corners.iter().zip(corners.iter().cycle().skip(1));
        let pieces = edges.flat_map(|(&a, &b)| {
            let crossing = a + (b - a) * (excess(a) / (excess(a) - excess(b)));
            [(excess(a) <= 0.0).then_some(a), (excess(a) * excess(b) < 0.0).then_some(crossing)]
        });
        corners = pieces.flatten().collect();
    }
    if radius <= 0.0
        || corners.iter().any(|corner| corner.length_squared() >= radius * radius / 4.0)
    {
        return Vec::new();
    }
    let stored = corners.iter().map(|&corner| (centre + corner).as_vec2());
    let mut stored: Vec<Vec3> = stored.map(|at| Vec3::new(at.x, site.y, at.y)).collect();
    stored.dedup();
    stored.truncate(stored.len() - usize::from(stored.first() == stored.last()));
    stored
}

#[test]
fn cells_are_those_of_brute_force_in_canonical_order() {
    let mut certified = 0;
    for points in awkward_clouds() {
        for radii in [vec![3.0; points.len()], uneven_radii(points.len())] {
            let sites =
                Geometry::builder(points.clone()).attribute(Domain::Point, "r", radii.clone());
            let trial = Trial::of("voronoiCells").input("in", sites.build().unwrap());
            let cells = trial.field("radius", "attribute('r')").geometry();
            let order = canonical_order(&points);
            let cell =
                |&site: &usize| brute_force(&points, &order, points[site], radii[site].into());
            let expected: Vec<_> = order.iter().map(cell).filter(|cell| cell.len() >= 3).collect();
            assert_eq!(values::<Vec3>(&cells, Domain::Point, "P"), expected.concat());
            assert!(
                cells.primitives().map(<[_]>::len).eq(expected.iter().map(|cell| cell.len() + 1))
            );
            certified += expected.len();
        }
    }
    assert!(certified > 400, "{certified}");
}

/// Sites 2 apart in a square, numbered in `id`.
fn grid(side: u32) -> Trial {
    let site = |i: u32| Vec3::new((i % side * 2) as f32, i as f32, (i / side * 2) as f32);
    let sites = Geometry::builder((0..side * side).map(site)).attribute(
        Domain::Point,
        "id",
        0..side * side,
    );
    Trial::of("voronoiCells").param("radius", 3).input("in", sites.build().unwrap())
}

#[test]
fn inner_sites_get_closed_cells_that_copy_them_and_the_rim_is_counted() {
    let cells = grid(40).param("areaAttr", "area").param("uncertifiedAttr", "rim").geometry();
    assert_eq!(values::<f32>(&cells, Domain::Primitive, "area"), [4.0; 38 * 38]);
    assert_eq!(values::<u32>(&cells, Domain::Detail, "rim"), [4 * 39]);
    assert_eq!(cells.vertex_points()[..10], [0, 1, 2, 3, 0, 4, 5, 6, 7, 4]);
    let ids = values::<u32>(&cells, Domain::Point, "id");
    for (corner, id) in values::<Vec3>(&cells, Domain::Point, "P").into_iter().zip(ids) {
        let site = Vec3::new((id % 40 * 2) as f32, id as f32, (id / 40 * 2) as f32);
        assert_eq!((corner - site).abs(), Vec3::new(1.0, 0.0, 1.0));
    }
}

#[test]
fn refuse_stops_at_an_uncertified_site_but_not_at_one_with_no_radius() {
    let strict = || grid(3).param("onUncertified", "refuse");
    assert_refuses(strict(), "not within half its radius");
    assert_eq!(strict().field("radius", "3 * (index() == 4)").geometry().primitives().len(), 1);
    assert!(strict().param("radius", 0).geometry().points().is_empty());
    assert!(grid(3).param("radius", 1e308).geometry().points().is_empty());
}
