//! The arithmetic of the boxes that points carry.
