//! Endless content, cooked in cells around a moving viewpoint.
//!
//! A [`Blueprint`] is a seed and some [`Level`]s, coarse to fine. Each level has a graph, a way to
//! cut space into cells, and [`Bind`]s that put a cell into the graph. A [`World`] keeps the cells
//! near a [`View`] cooked, each as an entity with a [`Cell`] and a [`Cooked`](crate::Cooked).
//!
//! A cell's bytes depend only on the seed, its level, its coordinate and the cells of earlier levels
//! that it reads. The route, budgets, threads, cancellation and eviction never change them.
//!
//! ```
//! use pcg_engine::world::{Bind, Blueprint, Cell, Level, View, World};
//! use pcg_engine::{Cooked, Engine, Graph};
//!
//! let graph = Graph::from_json(
//!     r#"{"formatVersion": 1, "seed": 0,
//!         "nodes": [{"id": "scatter", "type": "pointScatterInWorld"}],
//!         "outputs": [{"id": "scatter", "pin": "out", "name": "trees"}]}"#,
//! )?;
//! let trees = Level::xz("trees", graph, 64.0)
//!     .generation_radius(100.0)
//!     .bind("scatter.boundsMin", Bind::min())
//!     .bind("scatter.boundsMax", Bind::max());
//! let mut world = World::new(&Engine::new(), Blueprint::new(7, [trees])?);
//! world.update(&View::at([0.0, 0.0, 0.0]))?;
//! for (cell, cooked) in world.entities().query::<(&Cell, &Cooked)>().iter() {
//!     println!("{}: {} trees", cell.coord(), cooked.geometry("trees")?.points().len());
//! }
//! # Ok::<(), pcg_engine::Error>(())
//! ```

// `grid` and `sectors` are the arithmetic of cells, and `cooker` cooks any one of them; neither knows
// a viewpoint. `together` cooks many, and a `convoy` does that for a poll. `settings` makes the graph that a level's binds write to, and `sources` says which
// levels they read. `demand` says which cells a view wants, `share` which of those fall to this copy, and `store` holds the entities, which
// `blocking` and `polling` fill, from the `work` under way or a `baked` folder. After `editing` or a
// change to `images`, `staleness` holds each cell's footprint against its level's new `basis`.
// `budget` holds the cells to a size, in the order of `precedence`, and `search` finds their instances.
mod addresses;
mod background;
mod baked;
mod basis;
mod bind;
mod block;
mod blocking;
mod blueprint;
mod budget;
mod builder;
mod cell_set;
mod coarse;
mod context;
mod convoy;
mod cooker;
mod coord;
mod crop;
mod demand;
mod detail;
mod editing;
mod file;
mod fingerprint;
mod grid;
mod images;
pub(crate) mod keys;
mod level;
mod map;
mod params;
pub(crate) mod paths;
mod polling;
mod precedence;
mod readers;
mod report;
mod runtime;
mod seams;
mod search;
mod sectors;
mod settings;
mod share;
mod shortfalls;
mod slips;
mod sources;
mod space;
mod staleness;
mod store;
#[cfg(test)]
mod tests;
mod thinning;
mod together;
mod view;
mod work;

pub(crate) use basis::Basis;
#[cfg(feature = "io")]
pub(crate) use basis::Change;
pub use bind::Bind;
pub(crate) use block::Block;
pub use blueprint::Blueprint;
pub use builder::LevelBuilder;
pub(crate) use cell_set::CellSet;
pub use context::CellContext;
pub(crate) use cooker::CellCooker;
pub use coord::Coord;
pub use hecs;
pub use level::{CellMode, Level, Space};
pub use params::WorldParam;
pub use report::{Event, Failure, Update};
pub use runtime::World;
pub(crate) use seams::{Anchoring, OutputTraits};
pub use seams::{SeamWarning, Seams};
pub use search::{Hit, HitShape, Search};
pub use store::Cell;
pub use view::View;

use crate::{Error, ErrorKind};

/// A world's own refusal.
fn refusal(message: impl Into<String>) -> Error {
    Error::new(ErrorKind::World, message)
}
