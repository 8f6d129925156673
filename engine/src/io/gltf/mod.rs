//! Reading glTF and GLB: the default scene, flattened into parts.
//!
//! `scene` walks the nodes, and `size` holds what they would draw to the limits. Then `primitives`
//! reads each mesh from its `accessors`, and `deform` morphs, skins and places it.

mod accessors;
mod deform;
mod extensions;
mod materials;
mod primitives;
mod scene;
mod size;

use std::cell::Cell;

use gltf::Glb;
use gltf::json::{Index, Root, root::Get};
use serde::Deserialize;
use serde_json::Value;

use super::Model;
use super::materials::Materials;
use super::model_folder::{ModelFolder, is_absolute};
use crate::error::shortened;
use crate::{Error, Result};

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Wanted {
    /// Textures are not opened, so they may be missing.
    Shape,
    Materials,
}

/// An open file. Nothing in it has been checked, so every index is looked up with [`File::get`].
struct File<'a> {
    folder: &'a ModelFolder<'a>,
    json: Value,
    /// The arrays that describe geometry.
    root: Root,
    buffers: Vec<Vec<u8>>,
    /// A small file can have one accessor read many times.
    numbers_read: Cell<f64>,
}

pub(super) fn read(folder: &ModelFolder, wanted: Wanted) -> Result<Model> {
    let file = File::open(folder)?;
    let parts = file.parts(wanted)?;
    let materials =
        if wanted == Wanted::Materials { file.materials()? } else { Materials::default() };
    Ok(Model::new(parts, materials))
}

impl<'a> File<'a> {
    fn open(folder: &'a ModelFolder) -> Result<Self> {
        let bytes = folder.read_model()?;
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
        // Each value follows one of these, and is parsed twice: as it is written, and by its type.
        let values = text.iter().filter(|byte| matches!(byte, b',' | b'[' | b'{')).count();
        folder.hold(values as f64 * 4.0 * size_of::<Value>() as f64)?;
        let json: Value = serde_json::from_str(&super::text::decode(&text)?).map_err(invalid)?;
        extensions::check_required(&json)?;
        let keys = ["asset", "accessors", "bufferViews", "buffers", "meshes", "nodes", "skins"];
        let geometry = keys.into_iter().filter_map(|key| Some((key, json.get(key)?.clone())));
        let root = Root::deserialize(Value::from_iter(geometry)).map_err(invalid)?;

        let mut file =
            Self { folder, json, root, buffers: Vec::new(), numbers_read: Cell::new(0.0) };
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
        let path = path_in(&name).ok_or_else(|| {
            let name = shortened(&name);
            Error::invalid(format!("it refers to {name:?}: only files and data URIs are read"))
        });
        self.folder.read(path?)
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

/// The path that a decoded URI names, unless it has a host.
fn path_in(uri: &str) -> Option<&str> {
    let Some((_, path)) = uri.split_at_checked(5).filter(|it| it.0.eq_ignore_ascii_case("file:"))
    else {
        return (!uri.contains("://")).then_some(uri);
    };
    let path = path.strip_prefix("//").unwrap_or(path);
    // A drive's letter comes after the slash.
    path.strip_prefix('/').into_iter().chain([path]).find(|it| is_absolute(it))
}

fn index<T>(json: &Value) -> Result<Index<T>> {
    Index::deserialize(json).map_err(invalid)
}

fn invalid(cause: impl std::fmt::Display) -> Error {
    Error::invalid(format!("not valid glTF: {cause}"))
}
