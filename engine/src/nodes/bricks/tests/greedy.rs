//! The greedy choice against a plain reading of its rules, which tries every placement.

use std::cmp::Reverse;

use super::*;

const ENTRIES: [[i32; 3]; 8] =
    [[2, 3, 2], [1, 2, 2], [1, 1, 2], [2, 4, 1], [2, 2, 1], [1, 4, 1], [1, 2, 1], [1, 1, 1]];

struct Model {
    materials: BTreeMap<Site, i32>,
    ground: i32,
    bricks: Vec<Solid>,
    filling: BTreeMap<Site, usize>,
}

impl Model {
    fn is_free(&self, site: Site, material: i32) -> bool {
        self.materials.get(&site) == Some(&material) && !self.filling.contains_key(&site)
    }

    /// The placements with an anchor that fit, in shape order.
    fn fitting(&self, [y, z, x]: Site, material: i32) -> impl Iterator<Item = Solid> {
        let shapes = ENTRIES.into_iter().flat_map(|[w, d, h]| [[w, d, h], [d, w, h]]);
        let placed = shapes.map(move |[w, d, h]| (material, [x, x + w], [y, y + h], [z, z + d]));
        placed.filter(move |solid| sites_of(solid).all(|site| self.is_free(site, material)))
    }

    fn is_grip(&self, [y, z, x]: Site, height: i32) -> bool {
        y == self.ground
            || [y - 1, y + height].iter().any(|&y| self.materials.contains_key(&[y, z, x]))
    }

    fn is_held(&self, solid: &Solid) -> bool {
        bottom(solid).any(|site| self.is_grip(site, height(solid)))
    }

    /// How many sites a placement leaves loose, whether it is not held, and its score negated.
    fn rating(&self, solid: &Solid, piece_of: &[usize]) -> (usize, bool, i32) {
        let own: Vec<Site> = bottom(solid).collect();
        let under = |[y, z, x]: Site| self.filling.get(&[y - 1, z, x]);
        let (mut seams, mut loose) = (0, usize::from(!self.is_held(solid)));
        for &inner @ [y, z, x] in &own {
            for outer @ [_, z, x] in [[y, z - 1, x], [y, z + 1, x], [y, z, x - 1], [y, z, x + 1]] {
                if own.contains(&outer) || !self.is_free(outer, solid.0) {
                    continue;
                }
                seams += i32::from(under(inner).zip(under(outer)).is_some_and(|(a, b)| a != b));
                if self.is_grip(outer, height(solid)) {
                    continue;
                }
                let anchors = sites_of(&(0, [x - 3, x + 1], [y, y + 1], [z - 3, z + 1]));
                let holding: Vec<Solid> = (anchors
                    .flat_map(|anchor| self.fitting(anchor, solid.0)))
                .filter(|it| height(it) == height(solid) && self.is_held(it))
                .filter(|it| bottom(it).any(|site| site == outer))
                .collect();
                let is_lost = |it: &Solid| bottom(it).any(|site| own.contains(&site));
                loose += usize::from(!holding.is_empty() && holding.iter().all(is_lost));
            }
        }
        let is_grounded = |piece| {
            (0..piece_of.len())
                .any(|it| piece_of[it] == piece && self.bricks[it].2[0] == self.ground)
        };
        let below = own.iter().filter_map(|&site| under(site)).map(|&brick| piece_of[brick]);
        let below =
            std::collections::BTreeSet::from_iter(below.map(|it| (!is_grounded(it)).then_some(it)));
        let joins = below.len().saturating_sub(1) as i32;
        (loose, !self.is_held(solid), -(own.len() as i32 - 2 * seams + 5 * joins))
    }
}

fn height(solid: &Solid) -> i32 {
    solid.2[1] - solid.2[0]
}

fn bottom(&(material, x, y, z): &Solid) -> impl Iterator<Item = Site> + use<> {
    sites_of(&(material, x, [y[0], y[0] + 1], z))
}

fn greedy_bricks(solids: &[Solid]) -> Vec<Solid> {
    let materials =
        BTreeMap::from_iter(owners(solids).into_iter().map(|(site, it)| (site, solids[it].0)));
    let ground = materials.keys().next().unwrap()[0];
    let mut model = Model { materials, ground, bricks: Vec::new(), filling: BTreeMap::new() };
    for (anchor, material) in model.materials.clone() {
        if model.is_free(anchor, material) {
            let piece_of = pieces(&model.bricks);
            let key = |solid: &Solid| (Reverse(height(solid)), model.rating(solid, &piece_of));
            let brick = model.fitting(anchor, material).min_by_key(key).unwrap();
            model.filling.extend(sites_of(&brick).map(|site| (site, model.bricks.len())));
            model.bricks.push(brick);
        }
    }
    model.bricks
}

#[test]
fn builds_that_no_search_or_repair_changed_are_the_greedy_ones() {
    let mut compared = 0;
    for seed in 0..40 {
        let solids = heap(seed);
        let trial = pack(&solids).param("stagger", 2).param("bond", 5);
        let entries = Vec::from_iter(ENTRIES.as_flattened().iter().map(|&size| f64::from(size)));
        let bricks = trial.param("bricks", entries).geometry();
        let count = |name, place| report(&bricks, name).get(place).copied().unwrap_or(0);
        if count("holdSearch", 1) + count("groundRepair", 5) == 0 {
            assert_eq!(solids_of(&bricks), greedy_bricks(&solids), "seed {seed}");
            compared += 1;
        }
    }
    assert!(compared >= 25, "{compared}");
}
