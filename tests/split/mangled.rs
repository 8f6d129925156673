//! Files that a slip of the hand has damaged load or are refused with a place, and never panic.

use pcg_engine::{Engine, ErrorKind, Limits};

use super::Folder;
use super::random::{Random, rounds};

#[rustfmt::skip]
const GRAFTS: [&str; 28] = [
    "", "@", "$", ".x", ".w.y", "\\u00e9", "\\ud83c\\udf32", "\\n", "é", "//", "/*", "\"", "\\", "-", "(", "[", "{",
    "null", "1e999", "each", "carry", "../", "0.json", "\"note\": \"\",", "\"file\"", "param('g', {value: 1})", "@P.", "\u{0}",
];

#[test]
fn mangled_files_are_refused_with_a_place_or_load_and_save_as_themselves() {
    let limits = Limits::default().with_elements(3000).with_work(300_000);
    let (engine, mut loaded) = (Engine::builder().limits(limits).build(), 0);
    for case in 0..rounds() * 8 {
        let (folder, mut random) = (Folder::with([]), Random(case << 16));
        let parts = random.files(&folder);
        for _ in 0..60 {
            let name = &random.pick(&parts).name;
            let sound = std::fs::read_to_string(folder.0.path().join(name)).unwrap();
            // Most slips are inside strings, where the JSON stays valid.
            let inside = sound.match_indices(['@', '$', '(', '/', '.']).map(|(at, _)| at + 1);
            let anywhere = (0..20).map(|_| random.below(sound.len()));
            let places = Vec::from_iter(inside.chain(anywhere));
            let start = *random.pick(&places);
            let end = sound.len().min(start + random.below(3));
            folder.write(name, [&sound[..start], *random.pick(&GRAFTS), &sound[end..]].concat());
            match folder.load(&parts[3].name) {
                Err(error) => assert!(error.file().is_some() && error.line().is_some(), "{error}"),
                Ok(graph) => {
                    loaded += 1;
                    let outcome = engine.cook(&graph).map(|it| it.digest()).map_err(|it| it.kind());
                    assert_ne!(outcome, Err(ErrorKind::Panic));
                    if let Ok(saved) = graph.to_json() {
                        let again = parts[3].name.replace('0', "saved");
                        folder.write(&again, &saved);
                        assert_eq!(folder.load(&again).unwrap().to_json().unwrap(), saved);
                    }
                    if let Ok(text) = graph.to_portable_json() {
                        let portable = pcg_engine::Graph::from_json(&text).unwrap();
                        assert!(
                            outcome.is_err()
                                || outcome == Ok(engine.cook(&portable).unwrap().digest())
                        );
                    }
                }
            }
            folder.write(name, sound);
        }
    }
    assert!(loaded > rounds() * 40, "only {loaded} loaded");
}
