//! `pcg export`, to and from the native form.

use super::WorkDir;

#[test]
fn a_native_file_exports_as_its_graph_does() {
    let dir = WorkDir::new();
    for line in ["g.json --out g.pcg", "g.json --out cooked.glb", "g.pcg --out loaded.glb"] {
        dir.text(&format!("export {line}"));
    }
    assert!(dir.read("cooked.glb") == dir.read("loaded.glb"));
    assert!(dir.exits(2, "export g.pcg --out o.glb --seed 3").contains("already cooked"));

    std::fs::write(dir.0.path().join("cut.pcg"), &dir.read("g.pcg")[..99]).unwrap();
    let error = dir.exits(1, "export cut.pcg --out o.glb");
    assert!(error.contains("cut.pcg") && error.contains("cut short"), "{error}");
}
