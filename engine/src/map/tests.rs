//! Check values are PROJ's.
