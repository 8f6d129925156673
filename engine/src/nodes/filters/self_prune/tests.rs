//! `selfPrune`. The kernel's own tests compare its rules with brute force.

use glam::Vec3;

use crate::nodes::trial::Trial;
use crate::{Domain, Geometry};

/// Prunes a polyline along the X axis, whose earlier points have the higher priority.
fn pruning<const N: usize>(xs: [f32; N]) -> Trial {
    let line = Geometry::builder(xs.map(|x| Vec3::X * x)).polylines([[0, N as u32 - 1], [0, 1]]);
    let line = line.attribute(Domain::Detail, "note", [1]).build().unwrap();
    Trial::of("selfPrune").input("in", line).field("priority", "0 - index()")
}

fn survivors(trial: Trial) -> Vec<f32> {
    trial.geometry().points().iter::<Vec3>("P").unwrap().map(|position| position.x).collect()
}

#[test]
fn a_point_beaten_only_by_a_loser_survives_greedy_alone() {
    let chain = pruning([0.0, 0.75, 1.5, 2.5]);
    assert_eq!(survivors(chain.clone()), [0.0, 1.5, 2.5]);
    assert_eq!(survivors(chain.param("mode", "localMaximum")), [0.0, 2.5]);
}

#[test]
fn the_larger_of_two_radii_decides() {
    let growing = pruning([0.0, 0.5, 3.0]).field("minDistance", "index()");
    assert_eq!(survivors(growing), [0.0, 3.0]);
}

#[test]
fn a_lone_constant_is_not_rounded() {
    let pair = pruning([0.0, 0.7]);
    assert_eq!(survivors(pair.clone().param("minDistance", 0.7)), [0.0]);
    assert_eq!(survivors(pair.clone().field("minDistance", "constant(0.7)")), [0.0]);
    assert_eq!(survivors(pair.field("minDistance", "0.7 + 0")), [0.0, 0.7]);
}

#[test]
fn topology_is_dropped_unless_kept_or_pruning_is_off() {
    let counts = |trial: Trial| {
        let output = trial.geometry();
        (output.primitives().len(), output.attributes(Domain::Detail).all().len())
    };
    let line = || pruning([0.0, 0.5, 3.0]);
    assert_eq!(counts(line()), (0, 0));
    assert_eq!(counts(line().param("topology", "keep")), (1, 1));
    assert_eq!(counts(line().field("minDistance", "0 * index()")), (0, 0));
    let off = line().param("minDistance", 0).field("priority", "attribute(\"absent\")");
    assert_eq!(counts(off), (2, 1));
}

#[test]
fn a_priority_must_be_one_number() {
    assert!(pruning([0.0, 1.0]).field("priority", "position()").refusal().contains("priority"));
}
