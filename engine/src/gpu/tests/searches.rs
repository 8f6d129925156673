//! Lookups, neighbour counts and spacing on a device.

use super::{cpu, fallbacks, gpu};
use crate::Graph;
use crate::cook::tests::lookups::{lookups, whole};
use crate::nodes::trial::rounds;

#[test]
fn images_paths_polygons_and_presses_give_the_bits_of_the_cpu() {
    let Some(engine) = gpu() else { return };
    // A software driver takes seconds to compile each.
    for seed in 0..12 * rounds() {
        let graph = lookups([seed / 12, seed], &[1 + seed as usize / 12 % 3]);
        let cooked = engine.cook(&graph).unwrap();
        assert_eq!(fallbacks(&cooked), [""; 0], "seed {seed}");
        assert_eq!(cooked.gpu_report().jobs()[0].nodes().len(), 4, "seed {seed}");
        assert!(whole(Ok(cooked)) == whole(cpu().unfused().cook(&graph)), "seed {seed}");
    }
}

#[test]
fn a_lookup_that_only_the_cpu_has_falls_back_with_its_reason() {
    let Some(engine) = gpu() else { return };
    let graph = lookups([3, 3], &[4, 5]);
    let cooked = engine.cook(&graph).unwrap();
    assert!(matches!(fallbacks(&cooked)[..], [reason] if reason.contains("rays")));
    assert!(whole(Ok(cooked)) == whole(cpu().cook(&graph)));
}

/// Points in a box, many of them on a lattice and some not finite, and then a search among them.
fn crowd(seed: u32, type_name: &str, params: &[(&str, &str)]) -> Graph {
    let mut graph = Graph::new(seed);
    let nodes = [
        ("scatter", "pointScatterInBounds"),
        ("snap", "setAttribute"),
        ("lose", "transformPoints"),
        ("node", type_name),
    ];
    nodes.iter().for_each(|(id, type_name)| graph.add_node(id, type_name).unwrap());
    nodes.windows(2).for_each(|it| graph.connect((it[0].0, "out"), (it[1].0, "in")).unwrap());
    let place = "select(randomField() < 0.4, floor(@P), @P)";
    let common = [
        ("scatter.count", ["1", "70", "3000"][seed as usize % 3]),
        ("scatter.boundsMin", "[-20, 0, 9000]"),
        ("scatter.boundsMax", ["[20, 0, 9040]", "[20, 3, 9010]"][seed as usize % 2]),
        ("snap.name", "P"),
        ("snap.tupleSize", "3"),
        ("snap.value", place),
        ("lose.scale", "select(randomField('lost') < 0.01, 3e38, 1)"),
    ];
    common.iter().chain(params).for_each(|(address, text)| graph.set_text(address, text).unwrap());
    graph.add_output("out", ("node", "out")).unwrap();
    graph
}

#[test]
fn neighbours_are_counted_and_points_spaced_as_on_the_cpu() {
    let Some(engine) = gpu() else { return };
    for seed in 0..5 * rounds() {
        let pick = |all: &[&'static str]| all[seed as usize / 3 % all.len()];
        let distance =
            pick(&["1", "floor(randomField() * 4) - 1", "2.5", "randomField() * 3", "0"]);
        let counting = [("node.radius", distance), ("node.includeSelf", pick(&["true", "false"]))];
        let spacing = [
            ("node.minDistance", distance),
            ("node.pairs", pick(&["mean", "larger"])),
            ("node.rounds", pick(&["1", "4", "3"])),
            (
                "node.priority",
                pick(&[
                    "0",
                    "floor(randomField('rank') * 3) * -1",
                    "randomField('rank')",
                    "min(9, index())",
                ]),
            ),
        ];
        for graph in
            [crowd(seed, "pointNeighborhood", &counting), crowd(seed, "spaceEvenly", &spacing)]
        {
            let cooked = engine.cook(&graph).unwrap();
            assert_eq!(fallbacks(&cooked), [""; 0], "seed {seed}");
            assert_eq!(cooked.gpu_report().jobs().len(), 2, "seed {seed}");
            assert_eq!(cooked.gpu_report().bytes_uploaded(), 0);
            assert!(whole(Ok(cooked)) == whole(cpu().cook(&graph)), "seed {seed}");
        }
    }
}

#[test]
fn a_pile_is_left_to_the_cpu() {
    let Some(engine) = gpu() else { return };
    let graph = crowd(0, "pointNeighborhood", &[("scatter.count", "9000"), ("node.radius", "100")]);
    let cooked = engine.cook(&graph).unwrap();
    assert!(matches!(fallbacks(&cooked)[..], [reason] if reason.contains("search")));
    assert!(whole(Ok(cooked)) == whole(cpu().cook(&graph)));
}
