//! `--watch`: doing a job again whenever one of its files changes.

use std::path::PathBuf;
use std::time::{Duration, Instant};

use anyhow::Result;
use pcg_engine::world::Blueprint;
use pcg_engine::{Cancel, Watch};

use crate::exit::{self, say};

/// How long files must stay the same before they are read, and how often they are looked at.
const QUIET: Duration = Duration::from_millis(150);

/// How often a world that would not load is tried again. The file that mends it may not be known yet.
const RETRY: Duration = Duration::from_secs(1);

/// Loads a world, runs `job` on it and prints the report, and again after each change to its files or
/// these, until `cancel` is thrown. A failure is printed too, as the next save may mend it.
pub fn repeat(
    files: Vec<PathBuf>,
    cancel: &Cancel,
    load: impl Fn() -> Result<Blueprint>,
    job: impl Fn(&Blueprint, Instant) -> Result<String>,
) -> Result<String> {
    // While the last world lives, an image that has not changed is not decoded again.
    let (mut seen, mut _last, mut last_fault) = (Watch::of(files), None, None);
    loop {
        let (began, world) = (Instant::now(), load());
        let fault = world.as_ref().err().map(|error| format!("{error:#}"));
        let outcome = world.and_then(|world| {
            seen.include(world.files());
            let report = job(&world, began);
            _last = Some(world);
            report
        });
        if fault.is_none() || fault != last_fault {
            match outcome {
                Ok(report) => exit::print(&report)?,
                Err(error) if cancel.is_cancelled() || exit::is_misuse(&error) => {
                    return Err(error);
                }
                Err(error) => say(&format!("error: {error:#}")),
            }
            say("watching for changes; Ctrl-C stops");
        }
        last_fault = fault;
        let (mut last, idle) = (seen.clone(), Instant::now());
        seen = loop {
            std::thread::sleep(QUIET);
            let is_due = last_fault.is_some() && idle.elapsed() >= RETRY;
            match seen.now() {
                _ if cancel.is_cancelled() => return Ok(String::new()),
                now if (now != seen || is_due) && now == last => break now,
                now => last = now,
            }
        };
    }
}
