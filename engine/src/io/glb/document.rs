//! The container: glTF's arrays as JSON text that only grows, and one binary chunk.

use std::collections::BTreeSet;
use std::io::Write;

use glam::Vec3;
use pcg_kernels::geometry::ids;
use serde::Serialize;
use serde_json::{Value, json};

use super::meshopt::{MESHOPT, Packed, Step, Stream};
use crate::file::cannot_write;
use crate::io::Mode;
use crate::{Error, ErrorKind, Result};

/// The header holds a file's length in 32 bits.
const MOST_BYTES: usize = u32::MAX as usize;

pub(super) const INSTANCING: &str = "EXT_mesh_gpu_instancing";

const UNSIGNED_SHORT: u32 = 5123;
const UNSIGNED_INT: u32 = 5125;
const FLOAT: u32 = 5126;

/// The kind of GPU buffer that some data is for.
#[derive(Clone, Copy)]
pub(super) enum Target {
    Vertices = 34962,
    Indices = 34963,
}

/// One of the document's arrays, without its brackets.
#[derive(Default)]
pub(super) struct Array {
    text: Vec<u8>,
    len: usize,
}

impl Array {
    /// Appends an entry and returns its index.
    pub fn push(&mut self, entry: &impl Serialize) -> usize {
        self.text.extend((self.len > 0).then_some(b','));
        serde_json::to_writer(&mut self.text, entry).expect("entries have only string keys");
        self.len += 1;
        self.len - 1
    }

    pub fn len(&self) -> usize {
        self.len
    }
}

#[derive(Default, Serialize)]
pub(super) struct Node<'a> {
    pub name: &'a str,
    #[serde(skip_serializing_if = "<[_]>::is_empty")]
    pub children: &'a [usize],
    #[serde(skip_serializing_if = "Option::is_none")]
    pub mesh: Option<usize>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub translation: Option<[f32; 3]>,
    /// In place of a `translation`, for one that f32 would round.
    #[serde(rename = "translation", skip_serializing_if = "Option::is_none")]
    pub origin: Option<[f64; 3]>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub rotation: Option<[f32; 4]>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub scale: Option<[f32; 3]>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub extensions: Option<Value>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub extras: Option<Value>,
}

impl<'a> Node<'a> {
    pub fn named(name: &'a str) -> Self {
        Self { name, ..Self::default() }
    }
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct View {
    buffer: usize,
    byte_offset: usize,
    byte_length: usize,
    #[serde(skip_serializing_if = "Option::is_none")]
    target: Option<u32>,
    #[serde(skip_serializing_if = "Option::is_none")]
    extensions: Option<Value>,
}

/// What an accessor of floats holds.
#[derive(Clone, Copy)]
pub(super) struct Floats<'a> {
    /// The attribute that they come from.
    pub what: &'a str,
    pub count: usize,
    pub width: usize,
    pub target: Option<Target>,
    /// How far they may be rounded, to be compressed.
    pub step: Option<Step>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Accessor {
    buffer_view: usize,
    component_type: u32,
    count: usize,
    #[serde(rename = "type")]
    shape: &'static str,
    #[serde(flatten)]
    bounds: Option<Bounds>,
}

/// Widened, so that a reader which parses doubles finds the very same numbers.
#[derive(Serialize)]
struct Bounds {
    min: [f64; 3],
    max: [f64; 3],
}

#[derive(Default)]
pub(super) struct Document {
    nodes: Array,
    accessors: Array,
    views: Array,
    pub meshes: Array,
    pub materials: Array,
    pub textures: Array,
    pub samplers: Array,
    pub images: Array,
    pub extensions_used: BTreeSet<String>,
    pub extensions_required: BTreeSet<String>,
    pub has_instancing: bool,
    binary: Vec<u32>,
    /// If it is compressed, how many bytes its views have once they are not. They are in buffer 1.
    unpacked: Option<usize>,
    pub place_step: Step,
    /// The buffers that are other files.
    others: Vec<Value>,
    /// While views are in one of those, which it is and where the next one starts.
    elsewhere: Option<(usize, usize)>,
}

impl Document {
    /// Refuses at once if the file is known to need more than the format can hold.
    /// It may well need `likely_bytes` more.
    pub fn with_room(least_bytes: usize, likely_bytes: usize) -> Result<Self> {
        check_size(least_bytes)?;
        let mut document = Self::default();
        document
            .binary
            .reserve(least_bytes.saturating_add(likely_bytes).min(MOST_BYTES) / 4 + 4096);
        Ok(document)
    }

    pub fn node(&mut self, node: &Node) -> Result<usize> {
        check_size(self.size())?;
        Ok(self.nodes.push(node))
    }

    /// Compresses the views that it is given from now on.
    pub fn compressing(self, is_asked: bool, unit: f64) -> Self {
        Self { unpacked: is_asked.then_some(0), place_step: Step::for_places(unit), ..self }
    }

    pub fn compresses(&self) -> bool {
        self.unpacked.is_some() && self.elsewhere.is_none()
    }

    /// Takes the views that `add` makes to be in another file already, one after another from `start`.
    pub fn referring<T>(
        &mut self,
        (path, start, len): (&str, usize, usize),
        add: impl FnOnce(&mut Self) -> T,
    ) -> T {
        self.others.push(json!({ "uri": path, "byteLength": len }));
        self.elsewhere = Some((usize::from(self.unpacked.is_some()) + self.others.len(), start));
        let added = add(self);
        self.elsewhere = None;
        added
    }

    /// An accessor of floats, which `fill` writes in place. They must be finite.
    pub fn floats(
        &mut self,
        Floats { what, count, width, target, step }: Floats,
        corners: Option<(Vec3, Vec3)>,
        fill: impl FnOnce(&mut [f32]),
    ) -> Result<usize> {
        let stream = Some(Stream::Tuples(width, step));
        let buffer_view = self.view(count * width * 4, target, stream, |words| {
            let floats: &mut [f32] = bytemuck::cast_slice_mut(words);
            fill(floats);
            // No early exit, so that the loop runs on SIMD lanes.
            let is_finite = floats.iter().fold(true, |all, float| all & float.is_finite());
            if is_finite { Ok(()) } else { Err(not_finite(what)) }
        })?;
        let step = step.filter(|_| self.compresses());
        let stored =
            |corner: Vec3| corner.to_array().map(|it| step.map_or(it, |by| by.rounded(it)).into());
        let bounds = corners.map(|(min, max)| Bounds { min: stored(min), max: stored(max) });
        let shape = ["SCALAR", "VEC2", "VEC3", "VEC4"][width - 1];
        let accessor = Accessor { buffer_view, component_type: FLOAT, count, shape, bounds };
        Ok(self.accessors.push(&accessor))
    }

    /// glTF's attributes have no wider integers than these four, whose bytes are a little-endian u64.
    pub fn ids(
        &mut self,
        ids: impl ExactSizeIterator<Item = u64>,
        target: Option<Target>,
    ) -> Result<usize> {
        let (component_type, count, stream) = (UNSIGNED_SHORT, ids.len(), Stream::Tuples(2, None));
        let buffer_view = self.view(count * size_of::<u64>(), target, Some(stream), |words| {
            words
                .as_chunks_mut()
                .0
                .iter_mut()
                .zip(ids)
                .for_each(|(slot, id)| *slot = ids::words(id));
            Ok(())
        })?;
        let accessor = Accessor { buffer_view, component_type, count, shape: "VEC4", bounds: None };
        Ok(self.accessors.push(&accessor))
    }

    pub fn indices(&mut self, indices: &[u32], mode: Mode) -> Result<usize> {
        let (target, stream) = (Some(Target::Indices), Some(Stream::Indices(mode)));
        let buffer_view = self.view(size_of_val(indices), target, stream, |words| {
            words.copy_from_slice(indices);
            Ok(())
        })?;
        let (component_type, count) = (UNSIGNED_INT, indices.len());
        let accessor =
            Accessor { buffer_view, component_type, count, shape: "SCALAR", bounds: None };
        Ok(self.accessors.push(&accessor))
    }

    /// A buffer view of these bytes.
    pub fn bytes(&mut self, bytes: &[u8]) -> Result<usize> {
        self.view(bytes.len(), None, None, |words| {
            bytemuck::cast_slice_mut(words)[..bytes.len()].copy_from_slice(bytes);
            Ok(())
        })
    }

    fn view(
        &mut self,
        byte_length: usize,
        target: Option<Target>,
        stream: Option<Stream>,
        fill: impl FnOnce(&mut [u32]) -> Result<()>,
    ) -> Result<usize> {
        let (start, target) = (self.binary.len(), target.map(|target| target as u32));
        let mut view =
            View { buffer: 0, byte_offset: start * 4, byte_length, target, extensions: None };
        if let Some((buffer, next)) = &mut self.elsewhere {
            (view.buffer, view.byte_offset) = (*buffer, *next);
            *next += byte_length.next_multiple_of(4);
            return Ok(self.views.push(&view));
        }
        check_size(self.size() + byte_length)?;
        self.binary.resize(start + byte_length.div_ceil(4), 0);
        fill(&mut self.binary[start..])?;
        Ok(self.list_view(view, start, stream))
    }

    /// Lists a view of the words from `start` on, and compresses those if the file is compressed.
    fn list_view(&mut self, mut view: View, start: usize, stream: Option<Stream>) -> usize {
        let byte_length = view.byte_length;
        if let Some((unpacked, stream)) = self.unpacked.as_mut().zip(stream) {
            let Packed { bytes, stride, mode, filter } = stream.pack(&mut self.binary[start..]);
            self.binary.truncate(start);
            self.binary.resize(start + bytes.len().div_ceil(4), 0);
            bytemuck::cast_slice_mut(&mut self.binary[start..])[..bytes.len()]
                .copy_from_slice(&bytes);
            view.extensions = Some(json!({ MESHOPT: {
                "buffer": 0, "byteOffset": start * 4, "byteLength": bytes.len(), "byteStride": stride,
                "count": byte_length / stride, "mode": mode, "filter": filter.unwrap_or("NONE"),
            } }));
            (view.buffer, view.byte_offset) = (1, *unpacked);
            *unpacked += byte_length;
        }
        self.views.push(&view)
    }

    /// Not quite all of the file's bytes so far.
    fn size(&self) -> usize {
        self.binary.len() * 4 + self.nodes.text.len()
    }

    pub fn write(mut self, roots: &[usize], out: &mut dyn Write) -> Result<()> {
        const { assert!(cfg!(target_endian = "little"), "glTF's numbers are little-endian") };
        // The other buffers have their numbers already, so those before them must be there.
        if self.binary.is_empty() && !self.others.is_empty() {
            self.binary.push(0);
        }
        let binary: &[u8] = bytemuck::cast_slice(&self.binary);
        let [mut scenes, mut buffers, mut used, mut required] = Default::default();
        Array::push(
            &mut scenes,
            &if roots.is_empty() { json!({}) } else { json!({ "nodes": roots }) },
        );
        if !binary.is_empty() {
            buffers.push(&json!({ "byteLength": binary.len() }));
            if let Some(len) = self.unpacked {
                let fallback = json!({ MESHOPT: { "fallback": true } });
                buffers.push(&json!({ "byteLength": len.max(1), "extensions": fallback }));
                used.push(&MESHOPT);
                required.push(&MESHOPT);
            }
            self.others.iter().for_each(|other| _ = buffers.push(other));
        }
        if self.has_instancing {
            // It is required, since a reader that passed over it would draw one instance of each batch.
            used.push(&INSTANCING);
            required.push(&INSTANCING);
        }
        self.extensions_used.iter().for_each(|name| _ = used.push(name));
        self.extensions_required.iter().for_each(|name| _ = required.push(name));
        let arrays = [
            ("extensionsUsed", &used),
            ("extensionsRequired", &required),
            ("scenes", &scenes),
            ("nodes", &self.nodes),
            ("meshes", &self.meshes),
            ("materials", &self.materials),
            ("textures", &self.textures),
            ("samplers", &self.samplers),
            ("images", &self.images),
            ("accessors", &self.accessors),
            ("bufferViews", &self.views),
            ("buffers", &buffers),
        ];
        let mut json: Vec<&[u8]> =
            vec![br#"{"asset":{"version":"2.0","generator":"pcg"},"scene":0"#];
        for (key, array) in arrays.into_iter().filter(|(_, array)| array.len > 0) {
            json.extend([&b",\""[..], key.as_bytes(), b"\":[", &array.text, b"]"]);
        }
        let unpadded = json.iter().map(|piece| piece.len()).sum::<usize>() + 1;
        let json_len = unpadded.next_multiple_of(4);
        json.push(&b"}   "[..1 + json_len - unpadded]);

        let total = 20 + json_len + if binary.is_empty() { 0 } else { 8 + binary.len() };
        check_size(total)?;
        let word = |number: usize| (number as u32).to_le_bytes();
        let header = [*b"glTF", word(2), word(total), word(json_len), *b"JSON"];
        let binary_header = [word(binary.len()), *b"BIN\0"];
        let chunk = (!binary.is_empty()).then_some([binary_header.as_flattened(), binary]);
        let mut pieces =
            [header.as_flattened()].into_iter().chain(json).chain(chunk.into_iter().flatten());
        pieces.try_for_each(|piece| out.write_all(piece)).map_err(cannot_write)
    }
}

fn check_size(bytes: usize) -> Result<()> {
    if bytes <= MOST_BYTES {
        return Ok(());
    }
    let message = format!(
        "a GLB file holds at most 4 GiB, and this one needs {bytes} bytes or more; \
         bake it in cells, or write .usda or .parquet"
    );
    Err(Error::new(ErrorKind::Limit, message))
}

pub(super) fn not_finite(what: &str) -> Error {
    Error::invalid(format!("{what:?} holds a NaN or an infinity, which glTF does not allow"))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_file_past_four_gibibytes_is_refused_before_it_is_built() {
        let error = Document::with_room(4 << 30, 0).err().unwrap();
        assert_eq!(error.kind(), ErrorKind::Limit);
        let floats = Floats { what: "P", count: 1 << 29, width: 3, target: None, step: None };
        let grown = Document::default().floats(floats, None, |_| unreachable!());
        assert!(grown.unwrap_err().to_string().contains("4 GiB"));
    }
}
