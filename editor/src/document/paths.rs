//! The paths by which graphs and worlds name files.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use serde_json::Value;

/// What these hold is never a path, however it is spelt.
const PROSE: [&str; 8] =
    ["id", "name", "note", "meta", "description", "stringValue", "assetId", "connections"];

/// The one path of a file that need not exist. A link in a folder would make `..` lead elsewhere.
pub fn real(file: &Path) -> PathBuf {
    match (Path::new(".").join(folder_of(file)).canonicalize(), file.file_name()) {
        (Ok(folder), Some(name)) => folder.join(name),
        (Err(_), Some(name)) => real(folder_of(file)).join(name),
        (_, None) => file.to_owned(),
    }
}

pub fn folder_of(file: &Path) -> &Path {
    file.parent().unwrap_or(file)
}

pub fn name_of(file: &Path) -> String {
    file.file_name().unwrap_or_default().to_string_lossy().into_owned()
}

/// How a file in a [real] folder names another, the same on every system.
pub(super) fn relative(folder: &Path, file: &Path) -> Result<String> {
    let file = real(file);
    let path = pathdiff::diff_paths(&file, folder).unwrap_or(file);
    let text = path.to_str().with_context(|| format!("{} is not UTF-8", path.display()))?;
    Ok(text.replace(std::path::MAIN_SEPARATOR, "/"))
}

pub(super) fn is_same_file(a: &Path, b: &Path) -> bool {
    real(a) == real(b) || a.canonicalize().is_ok_and(|a| b.canonicalize().is_ok_and(|b| a == b))
}

/// Gives `rewrite` each text in a graph or a world that, from `folder`, names one of `files`.
pub(super) fn rewrite_names(
    document: &mut Value,
    (folder, files): (&Path, &[PathBuf]),
    rewrite: &impl Fn(&str, &Path) -> Result<String>,
) -> Result<()> {
    let inside = |it: &mut Value| rewrite_names(it, (folder, files), rewrite);
    match document {
        Value::String(text) => {
            let path = folder.join(&text);
            let is_named =
                |it: &&PathBuf| it.file_name() == path.file_name() && **it == real(&path);
            if let Some(file) = files.iter().find(is_named) {
                *text = rewrite(text, file)?;
            }
            Ok(())
        }
        Value::Array(items) => items.iter_mut().try_for_each(inside),
        Value::Object(members) => {
            let members = members.iter_mut().filter(|(key, _)| !PROSE.contains(&key.as_str()));
            members.map(|(_, member)| member).try_for_each(inside)
        }
        _ => Ok(()),
    }
}
