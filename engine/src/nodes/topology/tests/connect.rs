use super::*;
use crate::Limits;

fn brute_force(points: &[Vec3], radii: &[f32], mode: &str) -> Vec<u32> {
    let apart = |a: usize, b: usize| points[a].as_dvec3().distance_squared(points[b].as_dvec3());
    let (order, mut edges) = (canonical_order(points), Vec::new());
    for (rank, &a) in order.iter().enumerate() {
        for &b in &order[rank + 1..] {
            let (squared, radius) = (apart(a, b), f64::from(radii[a].max(radii[b]).max(0.0)));
            let vetoes = |c| match (mode, apart(a, c), apart(b, c)) {
                ("gabriel", to_a, to_b) => to_a != 0.0 && to_b != 0.0 && to_a + to_b <= squared,
                (_, to_a, to_b) => to_a < squared && to_b < squared,
            };
            if squared < radius * radius && (mode == "radius" || !(0..points.len()).any(vetoes)) {
                edges.extend([a as u32, b as u32]);
            }
        }
    }
    edges
}

fn connect(points: &[Vec3]) -> Trial {
    Trial::of("connectPoints").input("in", Geometry::builder(points.to_vec()).build().unwrap())
}

#[test]
fn every_mode_gives_the_edges_of_brute_force_in_canonical_order() {
    for (shape, points) in awkward_clouds().into_iter().enumerate() {
        for radii in [vec![2.0; points.len()], uneven_radii(points.len())] {
            let cloud =
                Geometry::builder(points.clone()).attribute(Domain::Point, "r", radii.clone());
            let cloud = cloud.build().unwrap();
            for mode in ["radius", "relativeNeighborhood", "gabriel"] {
                let trial =
                    Trial::of("connectPoints").param("mode", mode).input("in", cloud.clone());
                let network = trial.field("radius", "attribute('r')").geometry();
                assert_eq!(
                    network.vertex_points(),
                    brute_force(&points, &radii, mode),
                    "{mode} {shape}"
                );
            }
        }
    }
}

#[test]
fn a_large_network_is_still_in_canonical_order() {
    let points: Vec<Vec3> = (0..9000).map(|i| Vec3::X * i as f32).collect();
    let order = canonical_order(&points);
    let mut ranks = vec![0; points.len()];
    order.iter().enumerate().for_each(|(rank, &point)| ranks[point] = rank);
    let mut expected: Vec<_> = ranks.windows(2).map(|r| [r[0].min(r[1]), r[0].max(r[1])]).collect();
    expected.sort_unstable();
    let expected: Vec<u32> = expected.concat().into_iter().map(|rank| order[rank] as u32).collect();
    assert_eq!(connect(&points).param("radius", 2).geometry().vertex_points(), expected);
}

#[test]
fn reports_give_degrees_and_lengths_even_with_no_edges() {
    let points = [Vec3::ZERO, Vec3::X * 3.0, Vec3::Z * 3.0, Vec3::Y * 9.0];
    let reporting = || connect(&points).param("degreeAttr", "degree").param("lengthAttr", "length");
    for (radius, degrees, lengths) in
        [(4, [2, 1, 1, 0], &[3.0; 2][..]), (3, [0; 4], &[]), (0, [0; 4], &[])]
    {
        let network = reporting().param("radius", radius).geometry();
        assert_eq!(values::<u32>(&network, Domain::Point, "degree"), degrees);
        assert_eq!(values::<f32>(&network, Domain::Primitive, "length"), lengths);
    }
    assert_refuses(connect(&points).param("degreeAttr", "P"), "\"P\"");
    assert_refuses(connect(&points).param("lengthAttr", "primtype"), "\"primtype\"");
}

#[test]
fn an_unusable_seed_is_refused_only_when_points_must_be_ranked() {
    let cloud = Geometry::builder([Vec3::ZERO]).text_attribute(Domain::Point, "seed", ["a"]);
    let cloud = cloud.build().unwrap();
    let trial =
        |radius| Trial::of("connectPoints").param("radius", radius).input("in", cloud.clone());
    assert_refuses(trial(1), "\"seed\"");
    assert_eq!(trial(0).geometry().points().len(), 1);
}

#[test]
fn edges_and_tests_are_held_to_the_limits_as_they_are_found() {
    let pile = |limits| connect(&[Vec3::ONE; 100]).limits(limits);
    let elements = |most| Limits::default().with_elements(most);
    assert_eq!(pile(elements(9900)).geometry().primitives().len(), 4950);
    assert_refuses(pile(elements(9899)), "edge vertices");
    assert_refuses(pile(Limits::default().with_work(1000)), "--max-work");
}
