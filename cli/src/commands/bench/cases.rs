//! What to time: every file, under every combination of swept values.

use std::path::{Path, PathBuf};
use std::str::FromStr;

use anyhow::{Context, Error, Result, ensure};
use pcg_engine::Backend;
use serde_json::Value;

use crate::exit::misuse;
use crate::number::whole;

/// Sweeps multiply, and every case takes a process.
const MOST_CASES: usize = 100_000;

/// One swept value.
#[derive(Clone)]
pub enum Setting {
    Threads(usize),
    Backend(Backend),
    Address(String, String),
}

/// The values of one `--sweep`.
#[derive(Clone)]
pub struct Sweep(Vec<Setting>);

impl FromStr for Sweep {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let (name, list) =
            text.split_once('=').context("expected a name, an equals sign and values")?;
        // Read as JSON where they are that, so that a vector's commas do not split it.
        let values: Vec<String> = match serde_json::from_str::<Vec<Value>>(&format!("[{list}]")) {
            Ok(values) => values.iter().map(crate::report::compact).collect(),
            Err(_) => list.split(',').map(str::to_owned).collect(),
        };
        ensure!(!values.is_empty(), "expected at least one value");
        let setting = |value: String| {
            Ok(match name {
                "threads" => Setting::Threads(whole(1..=1024)(&value)?),
                "backend" => Setting::Backend(value.parse()?),
                address => Setting::Address(address.to_owned(), value),
            })
        };
        values.into_iter().map(setting).collect::<Result<_>>().map(Self)
    }
}

#[derive(Clone)]
pub struct Case {
    pub path: PathBuf,
    pub settings: Vec<Setting>,
}

impl Case {
    /// What reports call it, and baselines match it by, on any system.
    pub fn name(&self) -> String {
        let settings = self.settings.iter().map(|setting| match setting {
            Setting::Threads(threads) => format!(" threads={threads}"),
            Setting::Backend(backend) => format!(" backend={backend}"),
            Setting::Address(address, value) => format!(" {address}={value}"),
        });
        self.path.to_string_lossy().replace(std::path::MAIN_SEPARATOR, "/")
            + &settings.collect::<String>()
    }
}

pub fn list(paths: &[PathBuf], sweeps: &[Sweep]) -> Result<Vec<Case>> {
    let mut cases = Vec::new();
    for path in paths {
        let files = if path.is_dir() { json_files(path)? } else { vec![path.clone()] };
        cases.extend(files.into_iter().map(|path| Case { path, settings: Vec::new() }));
    }
    for Sweep(values) in sweeps {
        if cases.len() * values.len() > MOST_CASES {
            return Err(misuse(format!("the sweeps make more than {MOST_CASES} cases")));
        }
        let with = |case: &Case, value: &Setting| {
            let settings = case.settings.iter().chain([value]).cloned().collect();
            Case { path: case.path.clone(), settings }
        };
        cases = cases
            .iter()
            .flat_map(|case| values.iter().map(move |value| with(case, value)))
            .collect();
    }
    Ok(cases)
}

/// The `.json` files directly in a folder, by name.
fn json_files(folder: &Path) -> Result<Vec<PathBuf>> {
    let read = || folder.read_dir()?.map(|entry| Ok(entry?.path())).collect::<Result<Vec<_>>>();
    let mut files = read().with_context(|| format!("cannot read {}", folder.display()))?;
    files.retain(|file| file.extension().is_some_and(|extension| extension == "json"));
    ensure!(!files.is_empty(), "{} has no .json files", folder.display());
    files.sort();
    Ok(files)
}
