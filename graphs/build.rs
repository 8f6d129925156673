//! Builds the examples in again when one is changed or added.

fn main() {
    println!("cargo::rerun-if-changed=.");
}
