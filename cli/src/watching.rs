//! `--watch`: doing a job again whenever one of its files changes.

use std::path::PathBuf;
use std::time::Duration;

use anyhow::Result;
use pcg_engine::{Cancel, Watch};

use crate::exit::{self, say};

/// How long files must stay the same before they are read, and how often they are looked at.
const QUIET: Duration = Duration::from_millis(150);

/// Runs `job` and prints its report, and again after each change, until `cancel` is thrown. The job
/// adds the files that it reads. A failure is printed too, as the next save may mend it.
pub fn repeat(
    files: Vec<PathBuf>,
    cancel: &Cancel,
    mut job: impl FnMut(&mut Watch) -> Result<String>,
) -> Result<String> {
    let mut seen = Watch::of(files);
    loop {
        match job(&mut seen) {
            Ok(report) => exit::print(&report)?,
            Err(error) if cancel.is_cancelled() || exit::is_misuse(&error) => return Err(error),
            Err(error) => {
                let causes = error.chain().filter_map(|it| it.downcast_ref::<pcg_engine::Error>());
                seen.include(causes.filter_map(|it| it.file().map(PathBuf::from)));
                say(&format!("error: {error:#}"));
            }
        }
        say("watching for changes; Ctrl-C stops");
        let mut last = seen.clone();
        seen = loop {
            std::thread::sleep(QUIET);
            match seen.now() {
                _ if cancel.is_cancelled() => return Ok(String::new()),
                now if now != seen && now == last => break now,
                now => last = now,
            }
        };
    }
}
