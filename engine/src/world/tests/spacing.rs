//! `spaceEvenly` across cells.

use super::*;
use crate::verify::{CheckKind, Outcome, Verifier};

const DENSE: (&str, &str) = (SCATTER.0, r#""density": 4, "cellSize": 4"#);
const SPECIES: (&str, &str) = (
    "kind:setAttribute",
    r#""name": "species", "type": "string", "values": ["oak", "fir"], "select": "randomField()""#,
);

fn spaced(params: &str, halo: f64) -> LevelBuilder {
    haloed(&[DENSE, SPECIES, ("space:spaceEvenly", params), OWN], halo)
}

/// Whether cells give what one cook of the same ground does.
fn is_seamless(level: LevelBuilder) -> bool {
    let engine = engine(1);
    let verifier = Verifier::new(&engine).backend(crate::Backend::Cpu).at([0.0; 3]);
    let checks = verifier.world(&blueprint([level])).unwrap();
    match &checks.iter().find(|it| it.kind == CheckKind::Seams).unwrap().outcome {
        Outcome::Passed(_) => true,
        Outcome::Failed(_) => false,
        other => panic!("{other:?}"),
    }
}

#[test]
fn the_halo_that_the_analysis_asks_for_gives_the_one_big_cook() {
    for (params, halo) in [
        (r#""minDistance": 1"#, 7.0),
        (r#""minDistance": 0.1"#, 0.7),
        (r#""minDistance": 1, "rounds": 1"#, 1.0),
        (r#""minDistance": 1, "rounds": 2, "priority": "@P.x""#, 3.0),
        (r#""minDistance": "byAttribute('species', { oak: 1.5 }, 0.5)", "pairs": "mean""#, 10.5),
        (r#""minDistance": "choose(randomField() * 2, 0.5, 1.5, 1)", "rounds": 2"#, 4.5),
        (r#""minDistance": "clamp(@density, 0.25, 0.5)", "rounds": 3"#, 2.5),
    ] {
        let seams = blueprint([spaced(params, halo)]).seams().remove(0);
        assert_eq!((seams.warnings, seams.reaches[0].1), (vec![], Some(halo)), "{params}");
        assert!(is_seamless(spaced(params, halo)), "{params}");
    }
}

#[test]
fn a_narrower_halo_is_told_what_it_needs() {
    let refusal = Blueprint::new(1, [spaced(r#""minDistance": 1.5"#, 3.0)]).err().unwrap();
    assert!(refusal.to_string().contains("raise the halo to 10.5"), "{refusal}");
    let warning = |params| blueprint([spaced(params, 1.0)]).seams()[0].warnings[0].to_string();
    assert!(warning(r#""minDistance": "0.5 + randomField() / 2""#).contains("from 1 to 7"));
    assert!(warning(r#""minDistance": "@density""#).contains("clamp its field"));
}
