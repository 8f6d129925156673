//! Bricks on a lattice.
