//! `pointList`: points that are written out in the graph.

use glam::DVec3;
use pcg_kernels::geometry::{Attributes, Column, Geometry, Plane, Shape, Type};
use pcg_kernels::hash::combine;
use pcg_kernels::paths::settle;
use pcg_kernels::{Exec, Result, choices, ensure, refuse};
use rustc_hash::FxHashSet;

use crate::nodes::{Context, Kernel, Outputs, Pin, Placing, Reach, declare, one};

const COLUMN_TYPES: [(&str, Shape); 7] = [
    ("f32", Shape::f32(1)),
    ("i32", Shape::I32),
    ("u32", Shape::U32),
    ("bool", Shape::BOOL),
    ("vec2", Shape::f32(2)),
    ("vec3", Shape::f32(3)),
    ("vec4", Shape::f32(4)),
];

declare! {
    /// Makes the points that it lists, with any attributes as columns of a table.
    struct PointList("pointList", Source, [], [Pin::OUT]) as Kernel {
        /// The x, y and z of each point in turn, as one flat list.
        positions: Vec<f64> = [];
        /// The point attributes to write. A standard one, such as `color`, must keep its type.
        column_names: Vec<String> = [];
        /// The type of each column: `f32`, `i32`, `u32`, `bool`, `vec2`, `vec3` or `vec4`. If it is
        /// empty, all are `f32`.
        column_types: Vec<String> = [];
        /// Every point's value in the first column, then every point's in the second, and so on.
        /// A `vec3` takes three numbers for each point.
        column_values: Vec<f64> = [];
    }
}

impl PointList {
    /// The name and shape of each column.
    fn columns(&self, standard: &Attributes) -> Result<Vec<(&str, Shape)>> {
        let (names, types) = (self.column_names.len(), self.column_types.len());
        ensure!(
            types == 0 || types == names,
            "\"columnTypes\" has {types} entries and \"columnNames\" has {names}; give a type for \
             each name, or none for all f32"
        );
        let (mut columns, mut seen) = (Vec::new(), FxHashSet::default());
        for (place, name) in self.column_names.iter().map(String::as_str).enumerate() {
            ensure!(!name.is_empty(), "\"columnNames\" holds an empty name");
            ensure!(name != "P", "\"columnNames\" cannot list \"P\"; use \"positions\"");
            ensure!(
                name != "seed",
                "\"columnNames\" cannot list \"seed\", which the node computes; choose another name"
            );
            ensure!(seen.insert(name), "\"columnNames\" lists {name:?} twice");
            let given = self.column_types.get(place).map_or("f32", String::as_str);
            let Some(&(_, shape)) = COLUMN_TYPES.iter().find(|(known, _)| *known == given) else {
                let known = choices(COLUMN_TYPES.map(|(known, _)| known));
                refuse!("\"columnTypes\" has {given:?} for {name:?}; the choices are: {known}");
            };
            let own = standard.get(name).map_or(shape, Column::shape);
            if let Some((wanted, _)) = COLUMN_TYPES.iter().find(|ty| ty.1 == own && own != shape) {
                refuse!(
                    "column {name:?} is {given}, but that standard attribute is {wanted}; set its \
                     entry in \"columnTypes\", or choose another name"
                );
            }
            columns.push((name, shape));
        }
        Ok(columns)
    }
}

impl Kernel for PointList {
    fn placing(&self) -> Placing<'_> {
        let places = self.positions.as_chunks().0.iter().copied().map(DVec3::from);
        let extent = places.clone().reduce(DVec3::min).zip(places.reduce(DVec3::max));
        extent.map(|(low, high)| Placing::filling(low, high)).unwrap_or_default()
    }

    fn reach(&self) -> Reach {
        Reach::OWN.seeded(true)
    }

    fn cook(&self, cx: &Context) -> Result<Outputs> {
        let (exec, coordinates) = (cx.exec, self.positions.len());
        ensure!(
            coordinates.is_multiple_of(3),
            "\"positions\" has {coordinates} numbers, but must have three for each point"
        );
        let mut points = Attributes::standard(coordinates / 3);
        let (len, columns) = (points.len(), self.columns(&points)?);
        let width: usize = columns.iter().map(|(_, shape)| shape.width).sum();
        let bytes_each = super::SOURCE_BYTES + width * size_of::<u32>();
        exec.admit(len as f64, bytes_each, "points")?;
        ensure!(
            self.column_values.len() == len * width,
            "\"columnValues\" has {} numbers, but needs {}: {width} for each of {len} points",
            self.column_values.len(),
            len * width
        );

        let seeds = exec.collect(len, |point| combine(&[cx.seed, point as u32]))?;
        points.set(Column::new("seed", Type::U32, [seeds]));
        let mut write = |param, name, shape: Shape, values| {
            let planes = planes(exec, param, name, shape, values)?;
            points.set(match points.get(name) {
                Some(standard) => standard.with_planes(planes),
                None => Column::new(name, shape.ty, planes),
            });
            exec.check()
        };
        write("positions", "P", Shape::f32(3), &self.positions[..])?;
        let mut rest = &self.column_values[..];
        for (name, shape) in columns {
            let values;
            (values, rest) = rest.split_at(len * shape.width);
            write("columnValues", name, shape, values)?;
        }
        if let Some(frame) = exec.frame {
            let offset = |point: usize, axis| frame.offset(axis, self.positions[3 * point + axis]);
            let plane = |axis| exec.collect(len, |point| offset(point, axis).to_bits()).map(settle);
            points.set(points.require("P")?.with_planes([plane(0)?, plane(1)?, plane(2)?]));
        }
        one(Geometry::cloud(points))
    }
}

/// The planes of a column whose `values` go point by point. Refuses one that its type cannot hold.
fn planes(
    exec: &Exec,
    param: &str,
    name: &str,
    Shape { ty, width }: Shape,
    values: &[f64],
) -> Result<Vec<Plane>> {
    let fits = |value: f64| match ty {
        Type::F32 => (value as f32).is_finite(),
        Type::Bool => value == 0.0 || value == 1.0,
        _ => ty.decode(ty.encode(value)) == value,
    };
    if let Some(place) = values.iter().position(|&value| !fits(value)) {
        let wanted = match ty {
            Type::F32 => "within an f32's range",
            Type::Bool => "0 or 1",
            Type::I32 => "a whole number within an i32's range",
            _ => "a whole number within a u32's range",
        };
        let (value, point) = (values[place], place / width);
        refuse!("{param:?} has {value:?} for {name:?} of point {point}, which must be {wanted}");
    }
    let plane = |component| {
        exec.collect(values.len() / width, |point| ty.encode(values[point * width + component]))
    };
    (0..width).map(|component| plane(component).map(settle)).collect()
}
