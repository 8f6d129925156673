//! Rays against brute force, on meshes chosen to be awkward.

use glam::DVec3;

use super::triangles::{Hit, ray_bounds, ray_direction, ray_hit, ray_limit};
use super::{ParallelRays, SurfaceHits, Triangles};
use crate::Exec;
use crate::geometry::{Domain, Geometry, Numbers, Topology, Vectors};
use crate::isa::Isa;
use crate::spatial::MISS;
use crate::spatial::tests::{cloud, on_three_threads, scatter};

/// Triangles with corners of their own, each after a primitive of one vertex.
fn mesh(len: usize, corner: impl Fn(usize, usize) -> DVec3 + Sync) -> Geometry {
    let exec = Exec::inline();
    let points = cloud(4 * len, |point| corner(point / 4, (point % 4).saturating_sub(1)));
    let vertices = exec.collect(4 * len, |vertex| vertex as u32).unwrap();
    let counts = exec.collect(2 * len, |primitive| [1, 3][primitive % 2]).unwrap();
    let mut mesh = Geometry::cloud(points);
    mesh.set_topology(Topology::packed(&exec, vertices, counts).unwrap());
    mesh
}

/// A corner of a terrain with `side` squares a row, whose heights are whole numbers.
fn terrain(side: usize, triangle: usize, corner: usize) -> DVec3 {
    let (right, up) = [[(0, 0), (1, 0), (0, 1)], [(1, 1), (0, 1), (1, 0)]][triangle % 2][corner];
    let (column, row) = (triangle / 2 % side + right, triangle / 2 / side + up);
    DVec3::new(column as f64, (column * row % 3) as f64, row as f64)
}

fn awkward_meshes() -> Vec<(&'static str, Geometry)> {
    let ground = |t, corner| terrain(10, t, corner);
    let loose = |t: usize, corner: usize| scatter(1, t) * 10.0 + scatter(2, 3 * t + corner) * 2.0;
    let rim = |t: usize| DVec3::new(libm::cos(t as f64 / 7.0), 0.0, libm::sin(t as f64 / 7.0));
    let broken =
        [DVec3::NAN, DVec3::INFINITY, DVec3::ZERO, DVec3::splat(3e38), DVec3::splat(-3e38)];
    vec![
        ("terrain", mesh(200, ground)),
        ("repeated", mesh(300, |t, corner| ground(t % 100, corner))),
        ("loose", mesh(200, loose)),
        ("fan", mesh(44, |t, corner| 5.0 + 5.0 * rim(t + corner) * corner.min(1) as f64)),
        ("stack", mesh(400, |t, k| ground(0, k) * 20.0 + DVec3::Y * (t as f64 / 40.0))),
        ("walls", mesh(50, |t, corner| loose(t, corner).with_z(t as f64))),
        ("outlier", mesh(201, |t, k| if t < 200 { ground(t, k) } else { ground(0, k) * 1e9 })),
        ("broken", mesh(200, |t, k| *broken.get((3 * t + k) % 23).unwrap_or(&ground(t, k)))),
        ("degenerate", mesh(3, |_, _| DVec3::ONE)),
    ]
}

/// A ray's primitive and the bits of its weights.
fn brute_force(
    mesh: &Geometry,
    from: DVec3,
    heading: DVec3,
    limit: f64,
) -> Option<(u32, [u64; 3])> {
    let (positions, direction) =
        (mesh.points().get("P").unwrap().vectors(), ray_direction(heading)?);
    let hits = (0..mesh.points().len() / 4).filter_map(|triangle| {
        let corners = [1, 2, 3].map(|corner| positions.get(4 * triangle + corner));
        ray_bounds(corners)?;
        ray_hit(corners, from, direction).map(|(distance, weights)| (distance, triangle, weights))
    });
    let near = hits.filter(|hit| hit.0 <= ray_limit(limit));
    let (_, triangle, weights) = near.min_by(|a, b| a.0.partial_cmp(&b.0).unwrap())?;
    Some((2 * triangle as u32 + 1, Hit::new(0, weights).weights.map(f64::to_bits)))
}

#[test]
fn a_block_of_parallel_rays_meets_what_each_would_alone() {
    const RAYS: usize = 90;
    let slanted =
        [DVec3::new(1.0, -1.0, 0.0), DVec3::new(-0.3, -2.0, 0.7), DVec3::new(3.0, 1.0, 2.0)];
    let (mut hits, mut declined) = (0, 0);
    for (name, mesh) in awkward_meshes() {
        for heading in [DVec3::NEG_Y, DVec3::Z * 3.0, DVec3::ZERO].into_iter().chain(slanted) {
            let index = ParallelRays::of(&Exec::inline(), &mesh, heading).unwrap();
            for back in [0.0, 4.0, 1e5, 1e12] {
                let place = |ray| match (ray, scatter(3, ray) * DVec3::new(12.0, 3.0, 12.0)) {
                    (0, _) => DVec3::NAN,
                    (1, _) => DVec3::INFINITY.with_x(1.0).with_z(1.0),
                    (..45, target) => target.floor() - heading * back,
                    (_, target) => target - heading * back,
                };
                let origins = [0, 1, 2].map(|k| {
                    [(); RAYS]
                        .iter()
                        .zip(0..)
                        .map(|(_, ray)| place(ray)[k] as f32)
                        .collect::<Vec<_>>()
                });
                let limits: [f64; RAYS] = std::array::from_fn(|ray| [0.0, 4.0, -1.0][ray % 3]);
                let (mut primitives, mut weights) = ([0; RAYS], [[0.0; RAYS]; 3]);
                let (from, out) = (
                    origins.each_ref().map(|it| &it[..]),
                    weights.each_mut().map(|it| &mut it[..]),
                );
                if !index.answer(Isa::best(), from, &limits, &mut primitives, out) {
                    assert!(back == 1e12 || name == "stack", "{name} along {heading}");
                    declined += 1;
                    continue;
                }
                for ray in 0..RAYS {
                    let found = (primitives[ray], weights.each_ref().map(|it| it[ray].to_bits()));
                    let expected =
                        brute_force(&mesh, place(ray).as_vec3().as_dvec3(), heading, limits[ray]);
                    assert_eq!(
                        Some(found).filter(|it| it.0 != MISS),
                        expected,
                        "{name} along {heading}"
                    );
                    hits += usize::from(expected.is_some());
                }
            }
        }
    }
    assert!(hits > 3000 && declined > 0, "{hits} hits, {declined} declined");
}

#[test]
fn parallel_rays_read_what_rays_of_their_own_directions_do() {
    const RAYS: usize = 700;
    let mut meshes = awkward_meshes();
    meshes.push(("large", mesh(40_000, |t, corner| terrain(140, t, corner) / 12.0)));
    let origins = cloud(RAYS, |ray| if ray == 9 { DVec3::NAN } else { scatter(4, ray) * 12.0 });
    let (origins, heading) = (origins.get("P").unwrap().vectors(), [0.25, -1.0, 0.0]);
    let each = heading.map(|component| [component; RAYS]);
    let (shared, own) = (
        heading.map(|x| Numbers::Constant(x.into())),
        each.each_ref().map(|all| Numbers::F32(all)),
    );
    for (name, mesh) in meshes {
        on_three_threads(|exec| {
            let triangles = Triangles::of(exec, &mesh).unwrap();
            let read = |directions| {
                let limits = Numbers::Constant(9.0);
                let hits = SurfaceHits::by_ray(
                    exec,
                    &triangles,
                    (origins, RAYS),
                    Vectors(directions),
                    limits,
                )
                .unwrap();
                let places =
                    hits.sample(exec, mesh.points().get("P").unwrap(), Domain::Point).unwrap();
                let place =
                    |&pick: &u32| (pick != MISS).then(|| places.vectors().get(pick as usize));
                Vec::from_iter(hits.picks().iter().map(place))
            };
            assert!(read(shared) == read(own), "{name}");
        });
    }
}
