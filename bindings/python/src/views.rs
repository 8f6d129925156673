//! Memory that NumPy can look at, through its array interface.

use std::any::Any;

use pyo3::prelude::*;
use pyo3::types::{PyDict, PyTuple};

/// Read-only memory, and what keeps it alive. An array that is made of it keeps it in turn.
#[pyclass(frozen)]
pub struct View {
    _owner: Box<dyn Any + Send + Sync>,
    address: usize,
    /// As NumPy names it.
    ty: &'static str,
    /// The length of each axis, and the bytes from one step along it to the next.
    axes: Vec<(usize, usize)>,
}

impl View {
    /// `values` must lie in memory that `owner` keeps, and never changes.
    pub fn of<Owner: 'static, T>(owner: &Bound<Owner>, values: &[T], ty: &'static str) -> Self {
        Self::keeping(owner.clone().unbind(), values.as_ptr(), values.len(), ty)
    }

    pub fn owning<T: Send + Sync + 'static>(values: Vec<T>, ty: &'static str) -> Self {
        let (start, len) = (values.as_ptr(), values.len());
        Self::keeping(values, start, len, ty)
    }

    fn keeping<T>(
        owner: impl Any + Send + Sync,
        start: *const T,
        len: usize,
        ty: &'static str,
    ) -> Self {
        let (address, axes) = (start.expose_provenance(), vec![(len, size_of::<T>())]);
        Self { _owner: Box::new(owner), address, ty, axes }
    }

    /// The same memory along other axes, which must stay inside it.
    pub fn along(self, axes: &[(usize, usize)]) -> Self {
        Self { axes: axes.to_vec(), ..self }
    }
}

#[pymethods]
impl View {
    #[getter]
    fn __array_interface__<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyDict>> {
        let interface = PyDict::new(py);
        interface.set_item("version", 3)?;
        interface.set_item("typestr", self.ty)?;
        interface.set_item("data", (self.address, true))?;
        interface.set_item("shape", PyTuple::new(py, self.axes.iter().map(|it| it.0))?)?;
        interface.set_item("strides", PyTuple::new(py, self.axes.iter().map(|it| it.1))?)?;
        Ok(interface)
    }
}
