//! The modules of `engine` depend one way.

use std::collections::BTreeMap;
use std::path::Path;

use crate::command::repository;

/// From the bottom up. A module may use those before it, and those on its own line.
const ORDER: &[&str] = &[
    "mark",
    "error",
    "warning",
    "ceilings",
    "panics",
    "file",
    "watch",
    "json",
    "polygon",
    "srgb",
    "map",
    "data",
    "image",
    "named_files",
    "param field",
    "gpu",
    "lower",
    "nodes",
    "custom",
    "graph registry primitives",
    "plan",
    "cook",
    "world",
    "schema",
    "placeholder",
    "dump",
    "io",
    "preview",
    "verify",
    "bake",
];

fn rank(module: &str) -> Option<usize> {
    ORDER.iter().position(|line| line.split(' ').any(|name| name == module))
}

fn words(text: &str) -> impl Iterator<Item = &str> {
    text.split(|letter: char| !letter.is_alphanumeric() && letter != '_')
        .filter(|it| !it.is_empty())
}

/// The code of a file or of all those in a folder, without tests and comments.
fn code(path: &Path) -> String {
    if ["tests", "trial"].iter().any(|name| path.file_stem().unwrap() == *name) {
        return String::new();
    }
    if path.is_dir() {
        return path.read_dir().unwrap().map(|entry| code(&entry.unwrap().path())).collect();
    }
    let text = std::fs::read_to_string(path).unwrap();
    let lines = text.lines().take_while(|line| *line != "mod tests {");
    lines
        .filter(|line| !line.trim_start().starts_with("//"))
        .flat_map(|line| [line, "\n"])
        .collect()
}

/// The first name of each path that starts with `crate::`.
fn used(code: &str) -> impl Iterator<Item = &str> {
    code.split("crate::").skip(1).flat_map(|rest| match rest.strip_prefix('{') {
        Some(list) => words(list.split(';').next().unwrap()).take(usize::MAX),
        None => words(rest).take(1),
    })
}

#[test]
fn no_module_uses_one_above_it() {
    let root = code(&repository("engine/src/lib.rs"));
    let mut homes = BTreeMap::new();
    for export in root.split("pub use ").skip(1) {
        let mut names = words(export.split(';').next().unwrap());
        let module = names.next().unwrap();
        homes.extend(names.map(|name| (name, module)));
    }
    let mut edges = 0;
    for path in repository("engine/src").read_dir().unwrap().map(|entry| entry.unwrap().path()) {
        let module = path.file_stem().unwrap().to_str().unwrap();
        if module == "lib" {
            continue;
        }
        let own = rank(module).unwrap_or_else(|| panic!("give {module} a place in ORDER"));
        for name in used(&code(&path)) {
            if let Some(other) = rank(homes.get(name).unwrap_or(&name)) {
                assert!(other <= own, "{module} uses {name}, which is above it");
                edges += 1;
            }
        }
    }
    assert!(edges > 500, "only {edges} uses were found");
}
