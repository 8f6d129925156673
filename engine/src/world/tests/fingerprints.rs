//! The keys by which a bake knows that a level's cells are up to date.

use super::*;

#[test]
fn only_levels_that_a_correction_can_reach_lose_the_keys_that_they_were_baked_with() {
    let skinned = |name, skin, size| {
        let outline = ("loop:pointsToPath", r#""closed": true"#);
        let graph = chain(&[("dots:pointScatterInBounds", ""), outline, (skin, "")]);
        Level::xz(name, graph, size).generation_radius(size)
    };
    let world = blueprint([
        skinned("tubes", "skin:sweepProfile", 64.0),
        skinned("prisms", "skin:extrudePolygon", 32.0),
        children("shaken", 16.0, 16.0),
    ]);
    let released = [
        "3670dd6ba950be5be1b589dcab141c13",
        "ba19de554aaae223db22dcb8b2a5c6b1",
        "80cf669c65df7a63f99d4ba418e1471d",
    ];
    let keys = world.fingerprints().unwrap();
    let are_kept = keys.iter().zip(released).map(|(key, released)| key.to_string() == released);
    assert!(are_kept.eq([true, false, false]), "{keys:?}");
}
