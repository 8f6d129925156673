//! Writes the JavaScript that goes with a module: `pcg-web-glue MODULE FOLDER`.
//!
//! The `wasm-bindgen` command does the same, but must be installed at exactly the module's version.

use anyhow::{Result, bail};
use wasm_bindgen_cli_support::Bindgen;

fn main() -> Result<()> {
    let [_, module, folder] = &Vec::from_iter(std::env::args_os())[..] else {
        bail!("give a module and a folder");
    };
    let mut bindgen = Bindgen::new();
    bindgen.input_path(module).out_name("engine").web(true)?.typescript(true);
    bindgen.omit_default_module_path(true).remove_name_section(true).generate(folder)
}
