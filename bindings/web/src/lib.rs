//! The WebAssembly part of the npm package. Only the TypeScript in `../js` calls it.
//!
//! `graph`, `cook` and `world` wrap the engine's types. `inputs` takes the host's arrays in, and
//! `results` copies a cook out as plain objects, which need no freeing and can pass between workers.

mod cook;
mod errors;
mod graph;
mod inputs;
mod results;
mod world;
