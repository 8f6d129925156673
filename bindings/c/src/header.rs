//! Keeps `include/pcg.h` current.

use std::{env, fs};

#[test]
fn the_header_is_what_cbindgen_makes_of_the_source() {
    let config = cbindgen::Config::from_file("cbindgen.toml").unwrap();
    let builder = cbindgen::Builder::new().with_config(config).with_src("src/lib.rs");
    let mut made = Vec::new();
    builder.generate().unwrap().write(&mut made);
    if env::var_os("PCG_UPDATE_REFERENCE").is_some() {
        fs::write("include/pcg.h", &made).unwrap();
    }
    let is_current = fs::read("include/pcg.h").unwrap() == made;
    assert!(is_current, "run PCG_UPDATE_REFERENCE=1 cargo test -p pcg-c");
}
