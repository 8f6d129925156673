//! The C library. `include/pcg.h` is generated from it, so the comments on what it exports are for C.
//!
//! `handles`, `pointers` and `error` are the boundary: they check what C passes, and let no panic out.
//! Every other module exports the functions of one kind of handle.
//!
//! # Safety
//!
//! Handles are numbers that are looked up, so none can be wrong enough to harm. Any other pointer
//! must be null, or lead to as much memory as its type, its count or its `size` says. All unsafe
//! code that reads or writes through those is in `pointers`.

#![allow(unsafe_code, unsafe_op_in_unsafe_fn)]

mod attributes;
mod batch;
mod builder;
mod cook;
mod cooked;
mod engine;
mod error;
mod files;
mod graph;
mod handles;
#[cfg(test)]
mod header;
mod image;
mod item;
mod mesh;
mod pointers;
mod text;
mod warnings;
mod world;
mod world_edits;
