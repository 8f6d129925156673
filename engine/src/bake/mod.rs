//! A fixed region of a world, cooked into a folder of files. This module needs the cargo feature `io`.
//!
//! ```no_run
//! use pcg_engine::bake::{Bake, Region};
//! use pcg_engine::{Engine, world::Blueprint};
//!
//! let world = Blueprint::load("valley.world.json")?;
//! let report = Bake::new(&world, Region::xz([0.0, 0.0], [512.0, 512.0])?).run(&Engine::new(), "out")?;
//! println!("{} cells cooked, {} up to date", report.cooked, report.reused);
//! # Ok::<(), pcg_engine::Error>(())
//! ```
//!
//! The folder's bytes depend on the inputs alone. The same call resumes a bake that was stopped, and
//! redoes only the cells that are missing, damaged or out of date. `docs/baking.md` has the layout.

// `region` and `walk` say which cells there are, and in what order. `stages` takes them through
// `encoder`, which cooks and encodes, to `folder`, which owns every change on disk under a `lock`.
// The `layout` says which files a cell becomes, once its rasters' `ranges` are known; its models and
// textures may be `shared`.
// A `record` describes a baked cell. Records are listed in a `journal` and then in a `manifest`,
// below its `header`, and meanwhile kept in a `record_file`. `earlier` reads the listings that are
// there; where damage has left `gaps` in them, a bake's files are known by their `signature`.
// A finished bake uses both to `prune`, and writes a `root` file. A `review` holds a record, and the `lineage` of footprints in
// it, against the world as it is; a `forecast` says what came of that.
mod ahead;
mod block;
mod disk;
mod earlier;
mod encoder;
mod folder;
mod forecast;
mod gaps;
mod header;
mod journal;
mod layout;
mod lineage;
mod lock;
mod manifest;
mod merge;
mod names;
mod options;
mod part;
mod prune;
mod ranges;
mod record;
mod record_file;
mod region;
mod report;
mod review;
mod root;
mod run;
mod shard;
mod shared;
mod signature;
mod stages;
mod walk;
mod warnings;

pub use forecast::{Due, Forecast, Removal};
pub use merge::{merge, merge_confirming};
pub use region::Region;
pub use report::{Progress, Report};
pub use review::Reason;
pub use run::Bake;
pub use shard::Shard;
