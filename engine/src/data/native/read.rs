//! From bytes that may be damaged to sound items.
//!
//! Nothing is allocated for a count until the bytes that it counts have been seen to be there.

use std::sync::Arc;

use glam::DVec3;
use pcg_kernels::geometry::{
    self as planar, Attributes, Column, Domain, Marks, Moves, Plane, Shape, Strings, Topology, Type,
};
use pcg_kernels::memory::Buffer;
use pcg_kernels::{Exec, Fault, Result, ensure, refuse};
use rustc_hash::FxHashMap;

use super::{TYPES, kind, layout, mark, mesh};
use crate::{Batch, Geometry, Item, ItemKind, Value};

/// Reads what a [`Writer`](super::Writer) wrote. A refusal says what is wrong with the bytes.
pub(crate) struct Reader<'a> {
    exec: Exec<'a>,
    rest: &'a [u8],
    /// The dense planes of floats so far, and their lengths.
    planes: Vec<(Plane, usize)>,
    meshes: FxHashMap<&'a str, Geometry>,
}

impl<'a> Reader<'a> {
    /// What it reads is held to the limits of `exec`, and charged to its budget.
    pub fn new(exec: Exec<'a>, bytes: &'a [u8]) -> Self {
        Self { exec, rest: bytes, planes: Vec::new(), meshes: FxHashMap::default() }
    }

    /// Notes an asset's mesh that has been read, for batches to refer to.
    pub fn know_mesh(&mut self, id: &'a str, mesh: &Geometry) {
        self.meshes.insert(id, mesh.clone());
    }

    pub fn finish(self) -> Result<()> {
        ensure!(self.rest.is_empty(), "{} bytes follow the last item", self.rest.len());
        Ok(())
    }

    pub fn item(&mut self) -> Result<Item> {
        let tags = self.list(Self::text)?;
        let kind = match self.byte()? {
            kind::GEOMETRY => ItemKind::Geometry(self.geometry()?),
            kind::INSTANCES => ItemKind::Instances(self.list(Self::batch)?),
            kind::NUMBER => ItemKind::Value(Value::Number(self.number()?)),
            kind::NUMBERS => ItemKind::Value(Value::Numbers(self.list(Self::number)?)),
            kind::TEXT => ItemKind::Value(Value::Text(self.text()?.to_owned())),
            kind::BOOL => ItemKind::Value(Value::Bool(self.flag()?)),
            other => refuse!("{other} is not a kind of item"),
        };
        let item = Item::new(kind, tags);
        item.charge(&self.exec).map(|()| item)
    }

    fn geometry(&mut self) -> Result<Geometry> {
        let points = self.count()?;
        self.exec.admit(points as f64, 0, "points")?;
        let mut geometry = planar::Geometry::cloud(Attributes::new(Domain::Point, points));
        geometry.set_topology(self.topology(points)?);
        for domain in Domain::ALL {
            geometry[domain] = self.columns(domain, geometry[domain].len())?;
        }
        let geometry = Geometry::new(geometry).at(self.origin()?);
        let precise = self.list(|reader| reader.numbers().map(DVec3::from_array))?;
        match precise.len() {
            0 => Ok(geometry),
            len if len == points => Ok(geometry.with_precise_positions(precise)),
            len => refuse!("there are {len} positions in f64 for {points} points"),
        }
    }

    fn origin(&mut self) -> Result<DVec3> {
        let origin = DVec3::from(if self.flag()? { self.numbers()? } else { [0.0; 3] });
        ensure!(origin.is_finite(), "the origin {origin} is not finite");
        Ok(origin)
    }

    fn topology(&mut self, points: usize) -> Result<Topology> {
        let vertices = self.elements(1, "vertices")?;
        let vertex_points = self.words(vertices)?;
        let topology = match self.count()? {
            0 => {
                let primitives = self.elements(2, "primitives")?;
                let (starts, counts) = (self.words(primitives)?, self.words(primitives)?);
                // Primitives that overlap could make any walk over them quadratic.
                let used: u64 = counts.iter().copied().map(u64::from).sum();
                ensure!(used <= vertices as u64, "primitives have {used} of {vertices} vertices");
                Topology { vertex_points, starts, counts }
            }
            size => {
                let fits = size <= vertices && vertices.is_multiple_of(size);
                ensure!(fits, "{vertices} vertices do not make primitives of {size}");
                Topology::regular(&self.exec, vertex_points, size as u32)?
            }
        };
        topology.validate(points).map(|()| topology)
    }

    fn batch(&mut self) -> Result<Batch> {
        let (id, len) = (self.text()?, self.elements(16, "instances")?);
        let transforms = self.words(16 * len)?.into();
        let (pose, channels) =
            (self.columns(Domain::Point, len)?, self.columns(Domain::Point, len)?);
        let shapes = pose.columns().iter().map(|column| (column.name(), column.shape()));
        let wanted = [("P", 3), ("rot", 4), ("scale", 3)];
        ensure!(
            shapes.eq(wanted.map(|(name, width)| (name, Shape::f32(width)))),
            "the pose of asset {id:?} is not P, rot and scale"
        );
        for channel in channels.columns() {
            let (name, shape) = (channel.name(), channel.shape());
            let fits = shape.ty != Type::String && (name != "color" || shape == Shape::f32(3));
            ensure!(fits, "channel {name:?} of asset {id:?} is {shape}");
        }
        let mesh = match (self.byte()?, self.meshes.get(id)) {
            (mesh::NONE, _) => None,
            (mesh::OUTPUT, Some(known)) => Some(known.clone()),
            (mesh::INLINE, _) => {
                let mesh = self.geometry()?;
                mesh.charge(&self.exec)?;
                Some(mesh)
            }
            _ => refuse!("the mesh of asset {id:?} is missing"),
        };
        Ok(Batch {
            asset_id: id.to_owned(),
            transforms,
            pose,
            channels,
            mesh,
            origin: self.origin()?,
        })
    }

    fn columns(&mut self, domain: Domain, len: usize) -> Result<Attributes> {
        let mut attributes = Attributes::new(domain, len);
        for _ in 0..self.count()? {
            let column = self.column(len)?;
            let name = column.name();
            ensure!(attributes.get(name).is_none(), "there are two {domain} attributes {name:?}");
            attributes.set(column);
        }
        Ok(attributes)
    }

    fn column(&mut self, len: usize) -> Result<Column> {
        let (name, ty) = (self.text()?, self.byte()?);
        let Some(&ty) = TYPES.get(usize::from(ty)) else { refuse!("{name:?} has no known type") };
        let (marks, defaults) = (self.marks()?, self.list(Self::word)?);
        ensure!(!defaults.is_empty(), "{name:?} has no components");
        let table = (ty == Type::String).then(|| self.table()).transpose()?;
        let planes = defaults.iter().map(|_| self.plane(ty, len)).collect::<Result<Vec<_>>>()?;
        let column = match table {
            Some(table) => Column::of_strings(name, table, planes),
            None => Column::new(name, ty, planes).with_default_words(&defaults),
        };
        column.with_marks(marks, len)
    }

    fn marks(&mut self) -> Result<Marks> {
        let bits = self.byte()?;
        ensure!(bits & !mark::ALL == 0, "{bits} is not a set of marks");
        let [is_ids, is_links, is_untyped, has_moved] =
            [mark::IDS, mark::LINKS, mark::UNTYPED, mark::MOVED].map(|mark| bits & mark != 0);
        let moves = has_moved.then(|| self.moves().map(Arc::new)).transpose()?;
        Ok(Marks { is_ids, is_links, is_untyped, moves })
    }

    fn moves(&mut self) -> Result<Moves> {
        let nodes = self.list(|reader| reader.text().map(Into::into))?;
        ensure!(!nodes.is_empty(), "normals were moved by no node");
        Ok(Moves { nodes, turn: self.numbers()? })
    }

    fn table(&mut self) -> Result<Strings> {
        let count = self.count()?;
        ensure!(count > 0, "a string table has no default");
        let mut table = Strings::new(self.text()?);
        for number in 1..count {
            let text = self.text()?;
            ensure!(table.intern(text) as usize == number, "a string table repeats an entry");
        }
        Ok(table)
    }

    fn plane(&mut self, ty: Type, len: usize) -> Result<Plane> {
        match self.byte()? {
            layout::UNIFORM => self.word().map(Plane::Uniform),
            layout::DENSE => {
                let plane = Plane::from(self.words(len)?);
                self.planes.extend((ty == Type::F32).then(|| (plane.clone(), len)));
                Ok(plane)
            }
            layout::REPEAT if ty == Type::F32 => {
                let number = self.count()?;
                match self.planes.get(number) {
                    Some((plane, words)) if *words == len => Ok(plane.clone()),
                    _ => refuse!("there is no plane {number} of {len} floats to repeat"),
                }
            }
            other => refuse!("{other} is not a layout for a plane of {ty}"),
        }
    }

    /// Every entry takes some bytes, so a false count soon runs out of them.
    pub fn list<T>(&mut self, mut entry: impl FnMut(&mut Self) -> Result<T>) -> Result<Vec<T>> {
        (0..self.count()?).map(|_| entry(self)).collect()
    }

    pub fn text(&mut self) -> Result<&'a str> {
        let len = self.count()?;
        str::from_utf8(self.take(len)?).or_else(|_| refuse!("a name or a string is not UTF-8"))
    }

    pub fn numbers<const N: usize>(&mut self) -> Result<[f64; N]> {
        let mut numbers = [0.0; N];
        for number in &mut numbers {
            *number = self.number()?;
        }
        Ok(numbers)
    }

    pub fn flag(&mut self) -> Result<bool> {
        let byte = self.byte()?;
        ensure!(byte <= 1, "{byte} is neither true nor false");
        Ok(byte == 1)
    }

    fn number(&mut self) -> Result<f64> {
        self.array().map(f64::from_le_bytes)
    }

    fn byte(&mut self) -> Result<u8> {
        self.array().map(u8::from_le_bytes)
    }

    fn word(&mut self) -> Result<u32> {
        self.array().map(u32::from_le_bytes)
    }

    fn count(&mut self) -> Result<usize> {
        Ok(u64::from_le_bytes(self.array()?).try_into().unwrap_or(usize::MAX))
    }

    /// A count of `what`, each of which has so many words among the bytes that follow.
    fn elements(&mut self, words: usize, what: &str) -> Result<usize> {
        let count = self.count()?;
        ensure!(count <= self.rest.len() / 4 / words, "there is no room for {count} {what}");
        self.exec.admit(count as f64, 4 * words, what)
    }

    fn words(&mut self, len: usize) -> Result<Buffer<u32>> {
        let bytes = self.take(len.saturating_mul(4))?;
        let mut words = self.exec.buffer::<u32>(len)?;
        bytemuck::cast_slice_mut::<_, u8>(&mut words).copy_from_slice(bytes);
        if cfg!(target_endian = "big") {
            words.iter_mut().for_each(|word| *word = word.swap_bytes());
        }
        Ok(words)
    }

    fn array<const N: usize>(&mut self) -> Result<[u8; N]> {
        let (array, rest) = self.rest.split_first_chunk().ok_or_else(past_the_end)?;
        self.rest = rest;
        Ok(*array)
    }

    fn take(&mut self, len: usize) -> Result<&'a [u8]> {
        self.rest.split_off(..len).ok_or_else(past_the_end)
    }
}

fn past_the_end() -> Fault {
    Fault::Refused("a count runs past the end".to_owned())
}
