use glam::{DVec3, Vec2};

use super::footprints::*;
use super::*;

fn mesh(polygons: Geometry, spacing: f64) -> Trial {
    Trial::of("polygonsToMesh").input("in", polygons).param("spacing", spacing)
}

#[test]
fn meshes_cover_their_polygons_once_with_no_cracks_or_long_edges() {
    for batch in batches(14) {
        for spacing in [0.0, 10.0, 7.3] {
            let mesh = mesh(Footprint::geometry(&batch), spacing).geometry();
            let shapes = shapes(&mesh);
            assert!(mesh.points().iter("normal").unwrap().all(|it: Vec3| it == Vec3::Y));
            for (footprint, own) in batch.iter().zip(by_polygon(&mesh, batch.len())) {
                let Footprint { seed, slack, ref rings, .. } = *footprint;
                let triangles: Vec<_> = own.iter().map(|&it| plan(&shapes[it])).collect();
                footprint.assert_tiled_by(&triangles);
                assert!(triangles.iter().all(|it| ring_area(it) > 0.0), "seed {seed}");
                let is_short = |[a, b]: [DVec2; 2]| (a - b).abs().max_element() < spacing + slack;
                assert!(
                    spacing == 0.0 || triangles.iter().flat_map(edges).all(is_short),
                    "seed {seed}"
                );
                for [from, to] in border(own.iter().map(|&it| &shapes[it])) {
                    assert!(distance(rings, from.midpoint(to).truncate()) < slack, "seed {seed}");
                }
            }
        }
    }
}

#[test]
fn the_grid_is_the_worlds_and_points_are_shared() {
    let frame = || plot("1,1 9,1 9,9 1,9; 5,5 7,5 7,7 5,7");
    assert_eq!(mesh(frame(), 0.0).geometry().points().len(), 8);
    let cut = mesh(frame(), 4.0).geometry();
    assert_eq!(cut.points().len(), 16 + 4);
    assert!(positions(&cut).contains(&Vec3::new(4.0, 0.0, -8.0)));
    let uvs = cut.points().iter::<Vec2>("uv").unwrap();
    assert!(uvs.zip(positions(&cut)).all(|(uv, at)| uv == Vec2::new(at.x, -at.z)));
    assert_eq!(names(&cut, Domain::Primitive), ["primtype", "polygon"]);
}

#[test]
fn a_tilted_polygon_stays_in_its_plane_even_where_it_crosses_itself() {
    let height = |x: f32, y: f32| 3.0 + 0.5 * x - 0.25 * y;
    let corners = parse("0,0 20,0 20,16 6,16 12,20 12,8 0,9").remove(0);
    let corners = corners.iter().map(|&[x, y]| Vec3::new(x, height(x, y), -y));
    let tilted = Geometry::builder(corners).polygons([[0, 1, 2, 3, 4, 5, 6]]).build().unwrap();
    let mesh = mesh(tilted, 3.0).geometry();
    assert!(positions(&mesh).iter().all(|at| (at.y - height(at.x, -at.z)).abs() < 1e-5));
    let up = DVec3::new(-0.5, 0.25, 1.0).normalize();
    assert!(mesh.points().iter("normal").unwrap().all(|it| flat(it).distance(up) < 1e-4));
}

#[test]
fn neighbours_have_the_same_points_on_the_edge_between_them() {
    let halves = plots(&[parse("0.3,0.1 9.7,1.3 8.9,7.7"), parse("0.3,0.1 8.9,7.7 1.1,9.2")]);
    let open = border(shapes(&mesh(halves, 0.7).geometry()).iter());
    let whole = parse("0.3,0.1 9.7,1.3 8.9,7.7 1.1,9.2");
    assert!(open.iter().all(|[a, b]| distance(&whole, a.midpoint(*b).truncate()) < 1e-5));
}

#[test]
fn too_fine_a_grid_is_refused_before_it_is_made() {
    let square = || plot("0,0 1000,0 1000,1000 0,1000");
    assert_refuses(mesh(square(), 0.02), "over the limit");
    assert_refuses(mesh(square(), 1e-9), "finer than positions can be stored");
}
