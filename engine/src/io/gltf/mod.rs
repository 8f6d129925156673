//! Reading glTF and GLB: the default scene, flattened into parts.

mod accessors;
mod materials;
mod scene;

use std::path::Path;

use gltf::Glb;
use gltf::json::{Index, Root, root::Get};
use serde::Deserialize;
use serde_json::Value;

use super::Model;
use super::materials::Materials;
use crate::error::shortened;
use crate::file::{folder_of, read_whole};
use crate::{Error, Result};

/// Extensions that change where the vertices are stored.
const COMPRESSIONS: [&str; 3] =
    ["KHR_draco_mesh_compression", "EXT_meshopt_compression", "KHR_meshopt_compression"];

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Wanted {
    /// Textures are not opened, so they may be missing.
    Shape,
    Materials,
}

/// An open file. Nothing in it has been checked, so every index is looked up with [`File::get`].
struct File<'a> {
    folder: &'a Path,
    json: Value,
    /// The arrays that describe geometry.
    root: Root,
    buffers: Vec<Vec<u8>>,
}

pub(super) fn read(path: &Path, wanted: Wanted, _: &super::Importer) -> Result<Model> {
    let file = File::open(path)?;
    let materials =
        if wanted == Wanted::Materials { file.materials()? } else { Materials::default() };
    Ok(Model::new(file.parts()?, materials))
}

impl<'a> File<'a> {
    fn open(path: &'a Path) -> Result<Self> {
        let bytes = read_whole(path)?;
        let (text, mut chunk) = match bytes.strip_prefix(b"glTF") {
            Some(rest) => {
                let stated =
                    rest.get(4..).and_then(<[u8]>::first_chunk).map(|it| u32::from_le_bytes(*it));
                if !stated.is_some_and(|stated| (12..=bytes.len()).contains(&(stated as usize))) {
                    return Err(invalid("it is truncated, or its header gives the wrong length"));
                }
                let glb = Glb::from_slice(&bytes).map_err(invalid)?;
                (glb.json, glb.bin)
            }
            None => (bytes.as_slice().into(), None),
        };
        let json: Value = serde_json::from_str(&super::text::decode(&text)?).map_err(invalid)?;
        if let Some(name) = names(&json["extensionsRequired"]).find(|it| COMPRESSIONS.contains(it))
        {
            return Err(Error::invalid(format!(
                "cannot read {name}; export it without compression"
            )));
        }
        let keys = ["asset", "accessors", "bufferViews", "buffers", "meshes", "nodes"];
        let geometry = keys.into_iter().filter_map(|key| Some((key, json.get(key)?.clone())));
        let root = Root::deserialize(Value::from_iter(geometry)).map_err(invalid)?;

        let mut file = Self { folder: folder_of(path), json, root, buffers: Vec::new() };
        let buffers = file.root.buffers.iter().map(|buffer| match &buffer.uri {
            Some(uri) => file.fetch(uri),
            None => Ok(chunk.take().unwrap_or_default().into_owned()),
        });
        file.buffers = buffers.collect::<Result<_>>()?;
        Ok(file)
    }

    /// The bytes in a data URI, or in a file that is named relative to this one.
    fn fetch(&self, uri: &str) -> Result<Vec<u8>> {
        if let Ok(data) = data_url::DataUrl::process(uri) {
            return Ok(data.decode_to_vec().map_err(invalid)?.0);
        }
        let name = percent_encoding::percent_decode_str(uri).decode_utf8_lossy();
        let bytes = match uri.contains("://") {
            true => Err(Error::invalid("only files and data URIs are read")),
            false => read_whole(&self.folder.join(&*name)),
        };
        bytes.map_err(|error| error.within(format_args!("it refers to {:?}", shortened(&name))))
    }

    fn get<T>(&self, what: &str, index: Index<T>) -> Result<&T>
    where
        Root: Get<T>,
    {
        self.root.get(index).ok_or_else(|| invalid(format_args!("there is no {what} {index}")))
    }

    /// One of the file's arrays, as it was written.
    fn array(&self, key: &str) -> &[Value] {
        self.json[key].as_array().map_or(&[], Vec::as_slice)
    }
}

fn names(list: &Value) -> impl Iterator<Item = &str> {
    list.as_array().into_iter().flatten().filter_map(Value::as_str)
}

fn index<T>(json: &Value) -> Result<Index<T>> {
    Index::deserialize(json).map_err(invalid)
}

fn invalid(cause: impl std::fmt::Display) -> Error {
    Error::invalid(format!("not valid glTF: {cause}"))
}
