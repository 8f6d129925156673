//! What a cook returned.

use std::path::PathBuf;

use pcg_bindings::{arguments, columns, report};
use pcg_engine::io::{Exporter, Format};
use pcg_engine::{AttributeType, Attributes, Component, Domain, Geometry, ItemKind, Value};
use pyo3::IntoPyObjectExt;
use pyo3::prelude::*;

use crate::errors::Result;
use crate::picture;
use crate::views::View;

#[pyclass(frozen)]
pub struct Cooked(pub pcg_engine::Cooked);

#[pymethods]
impl Cooked {
    #[staticmethod]
    fn from_bytes(py: Python, data: &[u8]) -> Result<Self> {
        Ok(Self(py.detach(|| pcg_engine::Cooked::from_bytes(data))?))
    }

    fn to_bytes(&self, py: Python) -> Vec<u8> {
        py.detach(|| self.0.to_bytes())
    }

    fn digest(&self, py: Python) -> String {
        py.detach(|| self.0.digest().to_string())
    }

    fn names(&self) -> Vec<&str> {
        self.0.outputs().map(|(name, _)| name).collect()
    }

    fn output(&self, name: &str) -> Result<Vec<Item>> {
        Ok(self.0.output(name)?.iter().cloned().map(Item).collect())
    }

    fn geometry(&self, name: &str) -> Result<Item> {
        let found = self.0.geometry(name)?;
        let mut items = self.0.output(name)?.iter();
        let item = items.find(|it| it.as_geometry().is_some_and(|it| it.ptr_eq(found)));
        Ok(Item(item.cloned().unwrap_or_else(|| found.clone().into())))
    }

    fn warnings(&self) -> String {
        report::warnings(self.0.warnings()).to_string()
    }

    fn origin(&self) -> (f64, f64, f64) {
        self.0.origin().into()
    }

    /// How many nodes were cooked, and how many were cached.
    fn nodes(&self) -> (usize, usize) {
        (self.0.nodes_cooked(), self.0.nodes_cached())
    }

    /// Returns the warnings about what the file leaves out.
    fn save(&self, py: Python, path: PathBuf, axes: Option<&str>) -> Result<String> {
        let exporter = Exporter::new().axes(axes.map_or(Ok(Default::default()), str::parse)?);
        py.detach(|| {
            exporter.save(&self.0, &path)?;
            Ok(report::warnings(&exporter.warnings(&self.0, Format::of_path(&path)?)).to_string())
        })
    }

    fn png(&self, py: Python, size: [u32; 2], angles: [f32; 3]) -> Result<Vec<u8>> {
        py.detach(|| picture::png(&self.0, size, angles))
    }
}

#[pyclass(frozen)]
pub struct Item(pub pcg_engine::Item);

impl Item {
    fn geometry(&self) -> Result<&Geometry> {
        Ok(self.0.as_geometry().ok_or_else(|| "the item is not a geometry".to_owned())?)
    }
}

#[pymethods]
impl Item {
    fn tags(&self) -> Vec<String> {
        self.0.tags().to_vec()
    }

    fn is_geometry(&self) -> bool {
        self.0.as_geometry().is_some()
    }

    fn batches(&self) -> Option<Vec<Batch>> {
        Some(self.0.as_instances()?.iter().cloned().map(Batch).collect())
    }

    fn value(&self, py: Python) -> Result<Py<PyAny>> {
        Ok(match self.0.kind() {
            ItemKind::Value(Value::Number(it)) => it.into_py_any(py)?,
            ItemKind::Value(Value::Numbers(it)) => it.into_py_any(py)?,
            ItemKind::Value(Value::Text(it)) => it.into_py_any(py)?,
            ItemKind::Value(Value::Bool(it)) => it.into_py_any(py)?,
            other => Err(format!("this package cannot give {other:?} as a value"))?,
        })
    }

    fn table(&self, domain: &str) -> Result<Table> {
        Ok(Table(Owner::Geometry(self.geometry()?.clone(), arguments::domain(domain)?)))
    }

    /// The point of each vertex, and the first vertex and the vertex count of each primitive.
    fn topology(this: &Bound<Self>) -> Result<[View; 3]> {
        let it = this.get().geometry()?;
        let all = [it.vertex_points(), it.primitive_starts(), it.primitive_counts()];
        Ok(all.map(|words| View::of(this, words, "<u4")))
    }
}

#[pyclass(frozen)]
pub struct Batch(pcg_engine::Batch);

#[pymethods]
impl Batch {
    fn asset_id(&self) -> &str {
        self.0.asset_id()
    }

    /// By instance, row and column.
    fn transforms(this: &Bound<Self>) -> View {
        let all = this.get().0.transform_arrays();
        View::of(this, all, "<f4").along(&[(all.len(), 64), (4, 4), (4, 16)])
    }

    fn channels(&self) -> Table {
        Table(Owner::Channels(self.0.clone()))
    }

    fn pose(&self) -> Table {
        Table(Owner::Pose(self.0.clone()))
    }

    fn mesh(&self) -> Option<Item> {
        self.0.mesh().map(|mesh| Item(mesh.clone().into()))
    }
}

#[pyclass(frozen)]
pub struct Table(Owner);

enum Owner {
    Geometry(Geometry, Domain),
    Channels(pcg_engine::Batch),
    Pose(pcg_engine::Batch),
}

impl Table {
    fn all(&self) -> Attributes<'_> {
        match &self.0 {
            Owner::Geometry(geometry, domain) => geometry.attributes(*domain),
            Owner::Channels(batch) => batch.channels(),
            Owner::Pose(batch) => batch.pose(),
        }
    }
}

#[pymethods]
impl Table {
    fn count(&self) -> usize {
        self.all().len()
    }

    fn names(&self) -> Vec<&str> {
        self.all().all().map(|it| it.name()).collect()
    }

    /// A view of each component. For strings those hold places in the list that comes with them.
    fn components(this: &Bound<Self>, name: &str) -> Result<(Vec<View>, Option<Vec<String>>)> {
        let attribute = this.get().all().get(name)?;
        let (len, components) = (attribute.len(), 0..attribute.tuple_size());
        let ty = match attribute.ty() {
            AttributeType::F32 => "<f4",
            AttributeType::I32 => "<i4",
            // A bool is the first byte of its word.
            AttributeType::Bool => "|b1",
            AttributeType::String => {
                let (texts, places) = columns::texts(attribute);
                let plane = |k| places.iter().copied().skip(k).step_by(components.end).collect();
                let views = components.clone().map(|k| View::owning(plane(k), "<u4")).collect();
                return Ok((views, Some(texts.into_iter().map(Into::into).collect())));
            }
            _ => "<u4",
        };
        let view = |component| match columns::words(attribute, component)? {
            Component::Slice(words) => Ok(View::of(this, words, ty)),
            Component::Uniform(word) => Ok(View::owning(vec![word], ty).along(&[(len, 0)])),
        };
        Ok((components.map(view).collect::<Result<_>>()?, None))
    }

    fn ids(&self) -> Option<View> {
        Some(View::owning(self.all().ids()?.map(u64::from).collect(), "<u8"))
    }
}
