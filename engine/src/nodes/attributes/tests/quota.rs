//! `quotaRebalance`.

use super::*;

/// Rebalances points of these categories, the last ones first.
fn quota<const N: usize, const K: usize>(
    categories: [i32; N],
    min: [f64; K],
    max: [f64; K],
) -> Trial {
    let quota = trial("quotaRebalance", valued(categories)).field("category", "attribute(\"v\")");
    quota
        .param("min", min)
        .param("max", max)
        .param("unmetAttr", "unmet")
        .field("priority", "0 - index()")
}

/// The targets, and the number of bands not met.
fn outcome(trial: Trial) -> (Vec<i32>, u32) {
    let output = trial.geometry();
    (points(&output, "quotaTarget"), read(&output, Domain::Detail, "unmet")[0])
}

#[test]
fn the_lowest_priorities_move_to_the_neediest_categories() {
    let quota = quota([0; 4], [0.25, 0.25, 0.5], [1.0; 3]);
    assert_eq!(outcome(quota), (vec![-1, 2, 1, 2], 0));
}

#[test]
fn excluded_points_are_not_counted_and_ineligible_ones_stay() {
    let halves = || quota([0, 0, 0, 1, 9], [0.0; 2], [0.5; 2]).field("include", "index() < 4");
    assert_eq!(outcome(halves()), (vec![-1, -1, 1, -1, -1], 0));
    assert_eq!(outcome(halves().field("eligible", "index() != 2")), (vec![-1, 1, -1, -1, -1], 0));
    assert_eq!(outcome(halves().param("eligible", 0)), (vec![-1; 5], 1));
}

#[test]
fn nothing_moves_when_no_whole_counts_fit() {
    assert_eq!(outcome(quota([0; 3], [0.5; 2], [0.5; 2])), (vec![-1; 3], 2));
}

#[test]
fn shares_are_compared_with_their_rounding() {
    let quota = quota([0, 0, 0, 1, 1, 1, 1, 1, 1, 1], [0.2, 0.8], [1.0; 2]);
    assert_eq!(outcome(quota), (vec![-1; 10], 1));
}

#[test]
fn equal_priorities_pick_the_same_points_in_any_order() {
    let targets = |xs: Vec<f32>| {
        let quota = trial("quotaRebalance", row(xs)).param("min", [0.5; 2]).param("max", [1.0; 2]);
        points::<i32>(&quota.geometry(), "quotaTarget")
    };
    let forward = targets((0..20).map(|x| x as f32).collect());
    let backward = targets((0..20).rev().map(|x| x as f32).collect());
    assert_eq!(forward.iter().sum::<i32>(), 0);
    assert!(forward.iter().eq(backward.iter().rev()));
}

#[test]
fn with_no_point_included_the_unmet_count_is_not_written() {
    let output = quota([0], [0.5; 2], [1.0; 2]).param("include", 0).geometry();
    assert_eq!(points::<i32>(&output, "quotaTarget"), [-1]);
    assert!(output.attributes(Domain::Detail).get("unmet").is_err());
}

#[test]
fn quota_names_what_it_cannot_do() {
    assert_refused(quota([], [], []), "one share for each");
    assert_refused(quota([], [0.6, 0.0], [0.5, 1.0]), "category 0");
    assert_refused(quota([], [0.6; 2], [1.0; 2]), "over 1");
    assert_refused(quota([], [0.0; 2], [0.4; 2]), "under 1");
    assert_refused(quota([0, 1], [0.0], [1.0]), "point 1 is in category 1");
    assert_refused(quota([0], [0.0], [1.0]).param("targetAttr", "P"), "cannot be");
    assert_refused(quota([0], [0.0], [1.0]).param("targetAttr", "unmet"), "are both");
}
