//! Flat outlines with holes: overlays and triangulation.
