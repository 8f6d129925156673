//! Names the shared library, so that a program finds it by its search path and not by where it was built.

fn main() {
    match std::env::var("CARGO_CFG_TARGET_OS").unwrap_or_default().as_str() {
        "linux" | "android" => println!("cargo::rustc-link-arg-cdylib=-Wl,-soname,libpcg_c.so"),
        "macos" => println!("cargo::rustc-link-arg-cdylib=-Wl,-install_name,@rpath/libpcg_c.dylib"),
        _ => {}
    }
    println!("cargo::rerun-if-changed=build.rs");
}
