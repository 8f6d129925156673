//! Lists the public API of `pcg-engine`, given a folder of rustdoc's JSON for it and its inner crates.
//! A program that compiles against one listing compiles against any other that has all its lines.

use std::collections::{BTreeSet, HashSet};
use std::error::Error;
use std::path::{Path, PathBuf};

use public_api::{Builder, PublicItem};
use regex_lite::Regex;
use serde_json::Value;

type Result<T> = std::result::Result<T, Box<dyn Error>>;

struct Crate {
    items: Vec<PublicItem>,
    /// Rustdoc's items, by their ids.
    index: Value,
}

impl Crate {
    fn read(folder: &Path, name: &str) -> Result<Self> {
        let path = folder.join(name).with_extension("json");
        let api = Builder::from_rustdoc_json(&path).omit_blanket_impls(true).build()?;
        let mut json: Value = serde_json::from_slice(&std::fs::read(path)?)?;
        Ok(Self { items: api.into_items().collect(), index: json["index"].take() })
    }

    fn json(&self, item: &PublicItem) -> &Value {
        &self.index[item.id().0.to_string()]
    }

    /// The item at this path, with its members and impls.
    fn under(&self, path: &str) -> Result<Vec<&PublicItem>> {
        let declares =
            Regex::new(&format!(r"(struct|enum|trait|type|fn|const) {path}\b([^:]|: |$)"))?;
        let declared = self.items.iter().filter(|item| declares.is_match(&item.to_string()));
        let mut ids: HashSet<_> = declared.map(PublicItem::id).collect();
        if ids.is_empty() {
            return Err(format!("{path} is re-exported, but its declaration was not found").into());
        }
        // An impl's parent is its type, and a method's is its impl.
        for _ in 0..2 {
            let is_child =
                |item: &&PublicItem| item.parent_id().is_some_and(|it| ids.contains(&it));
            let children: Vec<_> = self.items.iter().filter(is_child).map(PublicItem::id).collect();
            ids.extend(children);
        }
        Ok(self.items.iter().filter(|item| ids.contains(&item.id())).collect())
    }

    /// Where one more member would break a program, the item's line lists them all.
    fn line(&self, item: &PublicItem) -> String {
        let (line, inner) = (item.to_string(), &self.json(item)["inner"]);
        let fields = [&inner["struct"]["kind"]["plain"], &inner["variant"]["kind"]["struct"]];
        let fields = fields.into_iter().find(|it| it["has_stripped_fields"] == false);
        let lists = [&inner["enum"]["variants"], &inner["trait"]["items"]];
        let members =
            lists.into_iter().chain(fields.map(|it| &it["fields"])).find_map(Value::as_array);
        let Some(members) = members.filter(|_| !line.contains("#[non_exhaustive]")) else {
            return line;
        };
        let members = members.iter().map(|id| &self.index[id.to_string()]);
        let needed = members.filter(|member| member["inner"]["function"]["has_body"] != true);
        let names: Vec<_> = needed.filter_map(|member| member["name"].as_str()).collect();
        format!("{line} {{ {} }}", names.join(", "))
    }
}

fn main() -> Result<()> {
    let folder = PathBuf::from(std::env::args_os().nth(1).ok_or("usage: pcg-api FOLDER")?);
    let engine = Crate::read(&folder, "pcg_engine")?;
    let mut lines: Vec<_> = engine.items.iter().map(|item| engine.line(item)).collect();
    let sources =
        engine.items.iter().filter_map(|it| engine.json(it)["inner"]["use"]["source"].as_str());
    let sources: Vec<_> = sources.collect();
    for name in ["pcg_kernels", "pcg_scheduler"] {
        let inner = Crate::read(&folder, name)?;
        for source in sources.iter().filter(|source| source.starts_with(name)) {
            lines.extend(inner.under(source)?.into_iter().map(|item| inner.line(item)));
        }
    }
    // Which module of another crate a type is defined in is no part of the API.
    let modules = Regex::new(r"\b([a-z_]+::)(?:[a-z_0-9]+::)+")?;
    let shorten =
        |path: &regex_lite::Captures| path[usize::from(&path[1] != "pcg_engine::")].to_owned();
    // Programs cannot name these traits.
    let unstable = Regex::new(r"^impl.* !?core::\S*(Freeze|UnsafeUnpin|StructuralPartialEq) for ")?;
    let absent = Regex::new(r"^impl(<.*>)? !")?;
    let lines = lines.iter().filter(|line| !unstable.is_match(line) && !absent.is_match(line));
    // Nor can they tell how many private fields a struct has.
    let private = Regex::new(r"^(pub struct [^(]*)\(_(, _)*\)$")?;
    let lines = lines.map(|line| modules.replace_all(line, &shorten));
    let lines: BTreeSet<_> = lines.map(|line| private.replace(&line, "$1").into_owned()).collect();
    lines.iter().for_each(|line| println!("{line}"));
    Ok(())
}
