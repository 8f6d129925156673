//! Baking a world on a thread of its own, as `pcg bake` does.

use std::path::PathBuf;
use std::sync::Arc;
use std::thread::JoinHandle;

use anyhow::{Result, anyhow, bail};
use parking_lot::Mutex;
use pcg_engine::bake::{Bake, Region, Removal};
use pcg_engine::io::{Exporter, Format};
use pcg_engine::world::Blueprint;
use pcg_engine::{Cancel, Engine, ErrorKind};

use crate::advice;
use crate::cooking::Wake;
use crate::ui::text::counted;

pub struct Order {
    pub region: Region,
    pub folder: PathBuf,
    pub format: Format,
    pub is_tileset: bool,
    /// Whether it may remove the cells of an earlier bake that are not in this one.
    pub removes: bool,
}

pub struct Baking {
    /// It gives what to tell the user.
    thread: JoinHandle<Result<String>>,
    cancel: Cancel,
    progress: Arc<Mutex<[usize; 2]>>,
}

impl Baking {
    pub fn start(
        engine: &Engine,
        world: &Blueprint,
        exporter: Exporter,
        order: Order,
        wake: &Wake,
    ) -> Self {
        let (cancel, progress) = (Cancel::new(), Arc::<Mutex<[usize; 2]>>::default());
        let (engine, world, wake) = (engine.clone(), world.clone(), Arc::clone(wake));
        let (switch, shared) = (cancel.clone(), Arc::clone(&progress));
        let thread = std::thread::spawn(move || {
            let refused = Mutex::new(None);
            let consent = |removal: Removal| {
                *refused.lock() = Some(removal.cells).filter(|_| !order.removes);
                order.removes
            };
            let bake =
                Bake::new(&world, order.region).format(order.format).tileset(order.is_tileset);
            let bake =
                bake.skip_empty(order.format == Format::Csv).exporter(exporter).cancel(&switch);
            let bake = bake.confirm_removal(consent).progress(|it| {
                *shared.lock() = [it.done, it.total];
                wake();
            });
            let (outcome, folder) = (bake.run(&engine, &order.folder), order.folder.display());
            wake();
            match (outcome, refused.lock().take()) {
                (Ok(report), _) => {
                    let warnings = report
                        .warnings()
                        .iter()
                        .map(|it| format!("\nWarning: {}", advice::of_warning(it)));
                    let (cooked, kept) = (counted(report.cooked, "cell"), report.reused);
                    Ok(format!("Baked {cooked} into {folder}, and kept {kept}.")
                        + &String::from_iter(warnings))
                }
                (Err(_), Some(cells)) => bail!(
                    "{folder} has {} that this bake would remove; allow that in File > Bake, or choose another folder",
                    counted(cells, "cell")
                ),
                (Err(error), _) if error.kind() == ErrorKind::Cancelled => {
                    Ok("The bake was cancelled. The same bake again goes on from there.".to_owned())
                }
                (Err(error), _) => Err(error.into()),
            }
        });
        Self { thread, cancel, progress }
    }

    /// How many cells are done, and of how many.
    pub fn progress(&self) -> [usize; 2] {
        *self.progress.lock()
    }

    pub fn cancel(&self) {
        self.cancel.cancel();
    }

    pub fn is_finished(&self) -> bool {
        self.thread.is_finished()
    }

    /// Waits for it.
    pub fn finish(self) -> Result<String> {
        self.thread.join().unwrap_or_else(|_| Err(anyhow!("the bake failed")))
    }
}
