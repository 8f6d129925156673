use pcg_kernels::hash;

use super::*;

/// Random shapes on a coarse lattice, so that corners and edges often coincide. Each seed turns,
/// moves and shakes the lattice in its own way, so that they often only nearly do.
struct Scene {
    seed: u32,
    draws: u32,
}

const SIDE: f64 = 8.0;

impl Scene {
    fn draw(&mut self) -> f64 {
        self.draws += 1;
        f64::from(hash::combine(&[self.seed, self.draws])) / f64::from(u32::MAX)
    }

    fn offset(&self) -> f64 {
        [0.0, 0.0, 100.0, 5000.0][self.seed as usize / 2 % 4]
    }

    fn place(&self, spot: DVec2) -> DVec2 {
        [DVec2::X, DVec2::new(0.8, 0.6)][self.seed as usize % 2].rotate(spot) + self.offset()
    }

    fn corner(&mut self) -> [f32; 2] {
        let shake = [0.0, 2e-4, 1.0][self.seed as usize % 3];
        let spot = [0, 1].map(|_| (self.draw() * SIDE).floor() + shake * self.draw());
        self.place(spot.into()).as_vec2().into()
    }

    fn runs(&mut self, most: f64, corners: usize) -> Vec<Ring> {
        let count = 1 + (self.draw() * most) as usize;
        (0..count).map(|_| (0..corners).map(|_| self.corner()).collect()).collect()
    }

    /// How far snapping and rounding can change an area.
    fn tolerance(&self) -> f64 {
        0.02 + self.offset() * 2e-5
    }

    /// Spots that are clear of all the `rings`.
    fn spots(&mut self, rings: &[Ring]) -> Vec<DVec2> {
        let mut spots: Vec<_> = (0..40).map(|_| DVec2::new(self.draw(), self.draw())).collect();
        spots.iter_mut().for_each(|spot| *spot = self.place(*spot * SIDE));
        let is_near = |spot: DVec2, [from, to]: [DVec2; 2]| {
            (to - from).perp_dot(spot - from).abs() < 0.005 * from.distance(to)
        };
        spots.retain(|&spot| !rings.iter().flat_map(edges).any(|edge| is_near(spot, edge)));
        spots
    }
}

/// Checks that a result is in canonical order, and that its caps cover it exactly once.
fn assert_extrudes(scene: &mut Scene, result: &Geometry) {
    let (seed, rings, cap) = (scene.seed, rings(result), top_cap(result.clone()));
    for (ring, link) in rings.iter().zip(column::<i32>(result, "holeOf")) {
        assert_eq!(ring_area(ring) > 0.0, link < 0, "seed {seed}");
        assert!(ring.iter().all(|corner| corner >= &ring[0]), "seed {seed}");
    }
    let triangles = super::rings(&cap);
    let covered: f64 = triangles.iter().map(|triangle| ring_area(triangle).abs()).sum();
    assert!((covered - area(result)).abs() < scene.tolerance(), "seed {seed}");
    for spot in scene.spots(&rings) {
        assert_eq!(layers(&triangles, spot), layers(&rings, spot), "seed {seed} at {spot}");
    }
    extrude(result.clone()).param("direction", "polygonNormal").geometry();
}

#[test]
fn booleans_keep_the_right_places_and_their_areas_add_up() {
    for seed in 0..48 {
        let mut scene = Scene { seed, draws: 0 };
        let sets = [scene.runs(10.0, 3), scene.runs(6.0, 4)];
        let results = ["union", "intersection", "difference"]
            .map(|operation| combine(outlines(&sets[0]), operation, outlines(&sets[1])).geometry());
        for spot in scene.spots(&sets.concat()) {
            let layer = |ring: &Ring| match ring_area(ring) {
                area if area.abs() > 1e-8 => winding(ring, spot) * area.signum() as i32,
                _ => 0,
            };
            let [a, b] = sets.each_ref().map(|set| set.iter().map(layer).sum::<i32>() > 0);
            let found = results.each_ref().map(|result| layers(&rings(result), spot));
            assert_eq!(found, [a || b, a && b, a && !b].map(i32::from), "seed {seed} at {spot}");
        }
        let [a, b] = sets.each_ref().map(|set| area(&dissolve(outlines(set)).geometry()));
        let [union, both, rest] = results.each_ref().map(area);
        assert!((union + both - a - b).abs() < scene.tolerance(), "seed {seed}");
        assert!((rest + both - a).abs() < scene.tolerance(), "seed {seed}");
        results.iter().for_each(|result| assert_extrudes(&mut scene, result));
    }
}

#[test]
fn a_deep_pile_keeps_its_outline_its_gaps_and_its_clip() {
    for seed in [2, 5] {
        let mut scene = Scene { seed, draws: 0 };
        let tile = |_| -> Ring {
            let [centre, heading] = [0, 1].map(|_| DVec2::new(scene.draw(), scene.draw()));
            let heading = (heading - 0.5).normalize() * 0.6;
            let corners = [heading, heading.perp(), -heading, -heading.perp()];
            corners.map(|corner| scene.place(centre * SIDE + corner).as_vec2().into()).into()
        };
        let (pile, clip): (Vec<_>, _) = ((0..400).map(tile).collect(), scene.runs(1.0, 3));
        // Halves are too few to be searched for buried rings.
        let [one, other] =
            [&pile[..200], &pile[200..]].map(|half| dissolve(outlines(half)).geometry());
        let staged = combine(one, "union", other).geometry();
        for operation in ["union", "intersection", "difference"] {
            let [found, expected] = [outlines(&pile), staged.clone()]
                .map(|subject| combine(subject, operation, outlines(&clip)).geometry());
            assert!((area(&found) - area(&expected)).abs() < 1e-3, "seed {seed}, {operation}");
        }
    }
}

#[test]
fn cuts_without_a_kerf_lose_no_area_and_those_with_one_lose_only_their_own() {
    for seed in 0..24 {
        let mut scene = Scene { seed, draws: 0 };
        let polygons = dissolve(outlines(&scene.runs(10.0, 3))).geometry();
        let lines = scene.runs(8.0, 3);
        let cut = split(polygons.clone(), polylines(&lines, false).build().unwrap());
        let [parted, gapped] = [0.0, 0.25].map(|kerf| cut.clone().param("kerf", kerf).geometry());
        assert!((area(&parted) - area(&polygons)).abs() < scene.tolerance(), "seed {seed}");

        for spot in scene.spots(&[rings(&polygons), rings(&gapped)].concat()) {
            let is_cut = |[from, to]: [DVec2; 2]| {
                let (along, offset) = ((to - from).normalize(), spot - from.midpoint(to));
                along.perp_dot(offset).abs() < 0.125
                    && along.dot(offset).abs() < 0.125 + 0.5 * from.distance(to)
            };
            let is_kept = !lines.iter().any(|line| edges(line).take(2).any(is_cut));
            let expected = layers(&rings(&polygons), spot) * i32::from(is_kept);
            assert_eq!(layers(&rings(&gapped), spot), expected, "seed {seed} at {spot}");
        }
        [parted, gapped].iter().for_each(|result| assert_extrudes(&mut scene, result));
    }
}

#[test]
fn a_group_key_is_written_exactly_or_refused() {
    let square = [rectangle(0.0, 0.0, 4.0, 4.0)];
    let union = |subject: &Geometry, key: i32| {
        let clip = with_column(&square, "lot", [key]);
        combine(subject.clone(), "union", clip).param("groupAttr", "lot")
    };
    for (subject, held, lost) in [
        (with_column(&square, "lot", [true]), 0, 2),
        (with_column(&square, "lot", [1_u32]), i32::MAX, -1),
        (with_column(&square, "lot", [1.0_f32]), 1 << 24, (1 << 24) + 1),
    ] {
        assert_eq!(union(&subject, held).geometry().primitives().len(), 2);
        assert_refuses(union(&subject, lost), "cannot hold");
    }
}

#[test]
fn a_mass_with_many_touching_holes_is_capped_exactly() {
    for seed in [0, 1, 7] {
        let mut scene = Scene { seed, draws: 0 };
        let ring = |corners: &[[f64; 2]], by: DVec2| -> Ring {
            let place = |&corner| scene.place((DVec2::from(corner) + by) / 4.0).as_vec2().into();
            corners.iter().map(place).collect()
        };
        let plot = ring(&[[0.0, 0.0], [32.0, 0.0], [32.0, 32.0], [0.0, 32.0]], DVec2::ZERO);
        // Each column of triangles stands on the plot's edge, each on the base of the next.
        let spots =
            (0..30 * 15).map(|at| DVec2::new(f64::from(2 + at % 15 * 2), f64::from(at / 15)));
        let holes: Vec<_> =
            spots.map(|by| ring(&[[0.0, 0.0], [0.5, 1.0], [-0.5, 1.0]], by)).collect();
        let mass = combine(outlines(&[plot]), "difference", outlines(&holes)).geometry();
        assert!((area(&mass) - (1024.0 - 225.0) / 16.0).abs() < scene.tolerance(), "seed {seed}");
        assert_extrudes(&mut scene, &mass);
    }
}
