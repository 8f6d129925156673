//! `spaceEvenly` against brute force and the greedy prune. The world's tests have its seams.

use glam::Vec3;
use pcg_kernels::geometry::identity;
use pcg_kernels::{Exec, hash};

use crate::nodes::trial::{Trial, rounds};
use crate::{Domain, Geometry, Limits};

fn draw(seed: u32, point: usize, what: u32) -> f32 {
    hash::unit(hash::combine(&[seed, point as u32, what])) as f32
}

/// Points on a square, with about `crowd` of them within 1 of each.
fn square(seed: u32, len: usize, crowd: f32) -> Vec<Vec3> {
    let side = (len as f32 * std::f32::consts::PI / crowd).sqrt();
    (0..len).map(|it| Vec3::new(draw(seed, it, 0), 0.0, draw(seed, it, 1)) * side).collect()
}

fn cloud(places: &[Vec3], distances: &[f32], priorities: &[f32]) -> Geometry {
    Geometry::builder(places.iter().copied())
        .attribute(Domain::Point, "number", 0..places.len() as u32)
        .attribute(Domain::Point, "distance", distances.iter().copied())
        .attribute(Domain::Point, "rank", priorities.iter().copied())
        .build()
        .unwrap()
}

fn trial(node: &str, cloud: &Geometry) -> Trial {
    let trial = Trial::of(node).input("in", cloud.clone());
    trial.field("minDistance", "@distance").field("priority", "@rank")
}

fn survivors(trial: &Trial) -> Vec<u32> {
    trial.geometry().points().iter("number").unwrap().collect()
}

/// `order` has the points from the highest rank down.
fn brute_force(order: &[usize], rounds: u32, conflict: impl Fn(usize, usize) -> bool) -> Vec<u32> {
    let (mut pending, mut kept) = (order.to_vec(), Vec::new());
    for _ in 0..rounds {
        let wins = |&rank: &usize| !pending[..rank].iter().any(|&it| conflict(it, pending[rank]));
        let winners: Vec<_> = (0..pending.len()).filter(wins).map(|rank| pending[rank]).collect();
        pending.retain(|&point| !winners.iter().any(|&it| it == point || conflict(it, point)));
        kept.extend(winners.into_iter().map(|point| point as u32));
    }
    kept.sort_unstable();
    kept
}

#[test]
fn the_rounds_match_brute_force() {
    for seed in 0..rounds() * 20 {
        let pick = |what, choices: usize| (draw(seed, 0, what) * choices as f32) as usize;
        // One wide distance among so many points sends every search through the trees.
        let is_wide = seed % 10 == 0;
        let len = if is_wide { 1300 } else { 300 };
        let mut places = square(seed, len, [2.0, 10.0, 40.0][pick(10, 3)]);
        for (point, place) in places.iter_mut().enumerate() {
            *place = match pick(11, 4) {
                0 => place.floor(),
                1 => *place + Vec3::Y * 3.0 * draw(seed, point, 2),
                2 if point % 17 == 0 => Vec3::NAN,
                _ => *place,
            };
        }
        let sizes: &[f32] = [&[1.0][..], &[0.5, 1.0, 2.0], &[0.0, -1.0, 1.0, 3.0]][pick(12, 3)];
        let size = |point| sizes[(draw(seed, point, 3) * sizes.len() as f32) as usize];
        let mut distances: Vec<_> = (0..len).map(size).collect();
        let priority = |point: usize| match pick(13, 3) {
            0 => 0.0,
            1 => (draw(seed, point, 4) * 3.0).floor(),
            _ => places[point].x.max(0.0),
        };
        let mut priorities: Vec<_> = (0..len).map(priority).collect();
        if is_wide {
            (distances[1], priorities[1]) = (500.0, -1.0);
        }
        let (is_mean, rounds) = (pick(14, 2) == 0, 1 + pick(15, 5) as u32);

        let cloud = cloud(&places, &distances, &priorities);
        let identities = identity::points(&Exec::inline(), cloud.planar().points()).unwrap();
        let mut order: Vec<_> = (0..len).collect();
        order.sort_by(|&a, &b| {
            priorities[b].total_cmp(&priorities[a]).then(identities[a].cmp(&identities[b]))
        });
        let expected = brute_force(&order, rounds, |a, b| {
            let [own, other] = [a, b].map(|point| f64::from(distances[point].max(0.0)));
            let needed = if is_mean { (own + other) / 2.0 } else { own.max(other) };
            places[a].as_dvec3().distance_squared(places[b].as_dvec3()) < needed * needed
        });
        let mut trial = trial("spaceEvenly", &cloud).param("rounds", rounds);
        if sizes.len() == 1 && !is_wide {
            trial = trial.param("minDistance", 1);
        }
        let trial = trial.param("pairs", if is_mean { "mean" } else { "larger" });
        assert_eq!(survivors(&trial), expected, "seed {seed}");
    }
}

#[test]
fn it_keeps_at_least_85_percent_of_what_the_greedy_prune_does() {
    const LEN: usize = 6000;
    let species: Vec<_> = (0..LEN).map(|point| (draw(2, point, 5) * 4.0).floor()).collect();
    let sizes: Vec<_> = species.iter().map(|species| 0.5 + species / 3.0).collect();
    let (same, level) = (vec![1.0; LEN], vec![0.0; LEN]);
    let mixes = [(&same, &level), (&sizes, &level), (&same, &species), (&sizes, &species)];
    for crowd in [1.0, 5.0, 15.0, 50.0] {
        for (mix, (distances, priorities)) in mixes.into_iter().enumerate() {
            let cloud = cloud(&square(1, LEN, crowd), distances, priorities);
            let even = trial("spaceEvenly", &cloud);
            let (greedy, kept) = (survivors(&trial("selfPrune", &cloud)), survivors(&even));
            assert!(kept.iter().all(|point| greedy.binary_search(point).is_ok()));
            assert!(kept.len() * 100 >= greedy.len() * 95, "crowd {crowd}, mix {mix}");

            let touching = even.param("pairs", "mean");
            let full = survivors(&touching.clone().param("rounds", 64));
            assert!(survivors(&touching).len() * 100 >= full.len() * 85, "{crowd}, mix {mix}");
            assert_eq!(touching.cook().unwrap().warnings(), []);
        }
    }
}

#[test]
fn a_smooth_priority_is_warned_of() {
    let cloud = Geometry::builder(square(3, 3000, 20.0)).build().unwrap();
    let warnings = |priority| {
        let trial = Trial::of("spaceEvenly").input("in", cloud.clone()).field("priority", priority);
        Vec::from_iter(trial.cook().unwrap().warnings().iter().map(|it| it.code().to_owned()))
    };
    assert_eq!(warnings("component(position(), 0)"), ["spacing-cut-off"]);
    assert!(warnings("floor(component(position(), 0) / 8)").is_empty());
}

#[test]
fn a_pile_takes_linear_work_whatever_its_order() {
    const LEN: usize = 20_000;
    let pile = Geometry::builder(vec![Vec3::ONE; LEN]).build().unwrap();
    let limits = Limits::default().with_work(200 * LEN as u64);
    for priority in ["constant(0)", "index()", "0 - index()"] {
        let trial = Trial::of("spaceEvenly").input("in", pile.clone()).field("priority", priority);
        assert_eq!(trial.limits(limits).geometry().points().len(), 1);
    }
}

#[test]
fn nothing_gives_nothing_and_a_distance_must_be_a_number() {
    assert_eq!(survivors(&trial("spaceEvenly", &cloud(&[], &[], &[]))), [0_u32; 0]);
    let pair = |distance| trial("spaceEvenly", &cloud(&[Vec3::ZERO; 2], &[distance; 2], &[0.0; 2]));
    assert_eq!(survivors(&pair(0.0)), [0, 1]);
    assert_eq!(survivors(&pair(1.0).param("minDistance", 0)), [0, 1]);
    assert!(pair(f32::NAN).refusal().contains(r#""minDistance" is NaN"#));
}
