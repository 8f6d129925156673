//! `pcg examples`.

use std::path::{Component, Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use clap::Args;
use indexmap::IndexMap;
use pcg_graphs::{Dir, File, GRAPHS};
use serde_json::{Value, json};

use crate::exit::misuse;
use crate::files;
use crate::report::{self, count, quoted, table};

#[derive(Args)]
pub struct Examples {
    /// The example to print or write [default: list them all].
    name: Option<String>,
    /// Write it to this file, and any files that it names beside that.
    #[arg(long, value_name = "FILE", requires = "name")]
    out: Option<PathBuf>,
}

struct Example {
    name: String,
    kind: &'static str,
    file: &'static File<'static>,
    meta: Value,
}

/// The contents of files, by their names.
type Companions = IndexMap<String, Vec<u8>>;

impl Examples {
    pub fn run(&self, json: bool) -> Result<String> {
        let mut all = examples(&GRAPHS);
        all.sort_by(|a, b| (a.kind, &a.name).cmp(&(b.kind, &b.name)));
        let Some(name) = &self.name else { return Ok(listing(&all, json)) };
        let mut companions = Companions::new();
        let contents = gather(find(&all, name)?.file, &mut companions);
        match &self.out {
            Some(out) => write(out, &contents, &companions, json),
            None if companions.is_empty() => Ok(String::from_utf8(contents)?),
            None => Err(misuse(format!("{name} is several files, so it needs --out FILE"))),
        }
    }
}

fn document(file: &File) -> Option<Value> {
    serde_json::from_slice(file.contents()).ok()
}

/// The graphs at the top, and the worlds at any depth. Deeper graphs are parts of worlds.
fn examples(folder: &'static Dir) -> Vec<Example> {
    let example = |file: &'static File| {
        let document = document(file)?;
        let kind = match document.get("levels") {
            Some(_) => "world",
            None => document.get("nodes").filter(|_| folder.path() == "").map(|_| "graph")?,
        };
        let name =
            file.path().to_str()?.strip_suffix(".json")?.trim_end_matches(".world").to_owned();
        Some(Example { name, kind, file, meta: document["meta"].clone() })
    };
    folder.files().filter_map(example).chain(folder.dirs().flat_map(examples)).collect()
}

fn find<'a>(all: &'a [Example], name: &str) -> Result<&'a Example> {
    let stem = name.trim_end_matches(".json").trim_end_matches(".world");
    let likeness = |it: &&Example| (strsim::jaro(&it.name, stem) * 1e6) as u32;
    let nearest = all.iter().max_by_key(likeness).context("no examples were built in")?;
    if nearest.name != stem {
        let hint = (likeness(&nearest) > 700_000)
            .then(|| format!(" (did you mean {}?)", quoted(&nearest.name)));
        let names = all.iter().map(|it| it.name.as_str()).collect::<Vec<_>>().join(", ");
        bail!("unknown example {}{}; there are: {names}", quoted(name), hint.unwrap_or_default());
    }
    Ok(nearest)
}

fn listing(all: &[Example], json: bool) -> String {
    if json {
        let entry = |it: &Example| json!({ "name": it.name, "kind": it.kind, "title": it.meta["title"], "description": it.meta["description"] });
        return report::pretty(&all.iter().map(entry).collect());
    }
    let rows =
        all.iter().map(|it| [&it.name, it.kind, it.meta["title"].as_str().unwrap_or_default()]);
    let (total, rows) = (count(all.len(), "example"), table(2, rows));
    format!("{total}\n\n{rows}\nto write one out: pcg examples NAME --out FILE\n")
}

/// A file's contents, changed to expect the files that it names beside it. Those join `companions`.
fn gather(file: &File, companions: &mut Companions) -> Vec<u8> {
    let (Some(document), Some(text)) = (document(file), file.contents_utf8()) else {
        return file.contents().to_vec();
    };
    let (mut text, mut values) = (text.to_owned(), vec![&document]);
    while let Some(value) = values.pop() {
        values.extend(value.as_array().into_iter().flatten().rev());
        values.extend(value.as_object().into_iter().flat_map(|members| members.values().rev()));
        let Some(path) = value.as_str() else { continue };
        let Some(named) = GRAPHS.get_file(beside(file.path(), path)) else { continue };
        let name = path.rsplit('/').next().unwrap_or(path);
        text = text.replace(&quoted(path), &quoted(name));
        if named.path() != file.path() && !companions.contains_key(name) {
            let contents = gather(named, companions);
            companions.insert(name.to_owned(), contents);
        }
    }
    text.into_bytes()
}

fn beside(file: &Path, relative: &str) -> PathBuf {
    let mut path = file.parent().unwrap_or(file).to_owned();
    for component in Path::new(relative).components() {
        match component {
            Component::ParentDir => _ = path.pop(),
            Component::CurDir => {}
            _ => path.push(component),
        }
    }
    path
}

fn write(out: &Path, contents: &[u8], companions: &Companions, json: bool) -> Result<String> {
    let companions = companions.iter().map(|(name, it)| (out.with_file_name(name), &it[..]));
    let all: Vec<_> = [(out.to_owned(), contents)].into_iter().chain(companions).collect();
    // Nobody named these, so nothing that is there already may be lost to them.
    for (path, contents) in &all[1..] {
        let is_free = path != out && std::fs::read(path).map_or(true, |there| there == *contents);
        ensure!(
            is_free,
            "the example needs {} for a file of its own; write it elsewhere",
            path.display()
        );
    }
    if let Some(folder) = out.parent() {
        std::fs::create_dir_all(folder)
            .with_context(|| format!("cannot make {}", folder.display()))?;
    }
    all.iter().try_for_each(|(path, contents)| files::write(path, contents))?;
    let paths = all.iter().map(|(path, _)| path.to_string_lossy());
    Ok(match json {
        true => report::pretty(
            &json!({ "out": out.to_string_lossy(), "files": Value::from_iter(paths) }),
        ),
        false => paths.map(|path| format!("wrote {path}\n")).collect(),
    })
}
