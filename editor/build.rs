//! Tells the editor where the shipped graphs are.

fn main() {
    // A package holds a copy of what the link `graphs` points to. A checkout may have no links.
    let here = std::path::absolute(".").unwrap_or_default();
    let folder = if here.join("graphs").is_dir() { "graphs" } else { "../graphs" };
    println!("cargo::rerun-if-changed={folder}");
    println!("cargo::rustc-env=PCG_GRAPHS={}", here.join(folder).display());
}
