//! USD's text syntax: prims, arrays, numbers and strings.

use std::fmt::{self, Display, Formatter, Write as _};
use std::io::{self, BufWriter, Write};

use glam::DVec3;
use pcg_kernels::geometry::{Column, Shape, Type};

use crate::io::Axes;
use crate::io::names::{Names, identifier};

/// A file being written, and the path of the prim that is open in it.
pub(super) struct Layer<'a> {
    out: BufWriter<&'a mut dyn Write>,
    path: Vec<String>,
}

impl<'a> Layer<'a> {
    pub fn new(out: &'a mut dyn Write) -> Self {
        Self { out: BufWriter::new(out), path: Vec::new() }
    }

    /// Writes the layer's metadata after its first lines, and opens its one root prim.
    pub fn begin(&mut self, opening: &str, root: &str, axes: Axes) -> io::Result<()> {
        let (unit, up) = (axes.unit(), up_axis(axes).unwrap_or('Y'));
        writeln!(self.out, "{opening}(\n    defaultPrim = \"{root}\"")?;
        writeln!(self.out, "    metersPerUnit = {unit}\n    upAxis = \"{up}\"\n)\n")?;
        self.open("Xform", root, &mut Names::default())
    }

    pub fn end(mut self) -> io::Result<()> {
        self.close().and_then(|()| self.out.flush())
    }

    /// Opens a prim. A name that USD does not allow is changed, and kept as the display name.
    pub fn open(&mut self, schema: &str, name: &str, siblings: &mut Names) -> io::Result<()> {
        self.open_with(schema, name, siblings, "")
    }

    /// The same with metadata.
    pub fn open_with(
        &mut self,
        schema: &str,
        name: &str,
        siblings: &mut Names,
        metadata: &str,
    ) -> io::Result<()> {
        let allowed = siblings.unique(identifier(name));
        let shown = (allowed != name).then(|| format!("displayName = {}", Quoted(name)));
        let metadata = shown.as_deref().into_iter().chain([metadata]).filter(|it| !it.is_empty());
        match &*Vec::from_iter(metadata).join("; ") {
            "" => self.line(format_args!("def {schema} \"{allowed}\""))?,
            metadata => self.line(format_args!("def {schema} \"{allowed}\" ({metadata})"))?,
        }
        self.line("{")?;
        self.path.push(allowed);
        Ok(())
    }

    /// Opens a prim that may have a `material:binding`.
    pub fn open_bindable(
        &mut self,
        schema: &str,
        name: &str,
        siblings: &mut Names,
    ) -> io::Result<()> {
        let name = siblings.unique(identifier(name));
        let schemas = r#"prepend apiSchemas = ["MaterialBindingAPI"]"#;
        self.open_with(schema, &name, &mut Names::default(), schemas)
    }

    pub fn close(&mut self) -> io::Result<()> {
        self.path.pop();
        self.line("}")
    }

    /// Moves the open prim, unless the offset is zero.
    pub fn translate(&mut self, offset: DVec3) -> io::Result<()> {
        if offset == DVec3::ZERO {
            return Ok(());
        }
        let [x, y, z] = offset.to_array();
        self.line(format_args!("double3 xformOp:translate = ({x:?}, {y:?}, {z:?})"))?;
        self.line(r#"uniform token[] xformOpOrder = ["xformOp:translate"]"#)
    }

    /// The path of the open prim.
    pub fn path(&self) -> String {
        format!("/{}", self.path.join("/"))
    }

    pub fn line(&mut self, text: impl Display) -> io::Result<()> {
        writeln!(self.out, "{:1$}{text}", "", 4 * self.path.len())
    }

    /// `declaration = [values]`.
    pub fn array(
        &mut self,
        declaration: &str,
        values: impl IntoIterator<Item: Display>,
    ) -> io::Result<()> {
        self.array_with(declaration, values, "")
    }

    /// An array with a value for each element of the kind that `interpolation` names.
    pub fn interpolated(
        &mut self,
        declaration: &str,
        interpolation: &str,
        values: impl IntoIterator<Item: Display>,
    ) -> io::Result<()> {
        self.array_with(declaration, values, &format!(" (interpolation = \"{interpolation}\")"))
    }

    /// An attribute as a primvar. Each element names its column, which must have this shape.
    pub fn primvar<'c>(
        &mut self,
        name: &str,
        shape: Shape,
        interpolation: &str,
        elements: impl Iterator<Item = (&'c Column, usize)>,
    ) -> io::Result<()> {
        let scalar = match shape.ty {
            Type::F32 => "float",
            Type::I32 => "int",
            Type::U32 => "uint",
            Type::Bool => "bool",
            _ => "string",
        };
        let width = shape.width;
        let components = |(column, element)| (0..width).map(move |it| Scalar(column, element, it));
        if matches!((shape.ty, width), (Type::F32 | Type::I32, 2..=4)) {
            let tuples = elements.map(|element| Tuple(components(element)));
            let declaration = format!("{scalar}{width}[] primvars:{name}");
            return self.interpolated(&declaration, interpolation, tuples);
        }
        let size = if width > 1 { format!("; elementSize = {width}") } else { String::new() };
        let metadata = format!(" (interpolation = \"{interpolation}\"{size})");
        self.array_with(
            &format!("{scalar}[] primvars:{name}"),
            elements.flat_map(components),
            &metadata,
        )
    }

    fn array_with(
        &mut self,
        declaration: &str,
        values: impl IntoIterator<Item: Display>,
        metadata: &str,
    ) -> io::Result<()> {
        write!(self.out, "{:1$}{declaration} = [", "", 4 * self.path.len())?;
        for (place, value) in values.into_iter().enumerate() {
            if place > 0 {
                self.out.write_all(b", ")?;
            }
            write!(self.out, "{value}")?;
        }
        writeln!(self.out, "]{metadata}")
    }
}

/// The axis that points up, if USD allows it to.
pub(in crate::io) fn up_axis(axes: Axes) -> Option<char> {
    let up = axes.direction(DVec3::Y);
    [(DVec3::Y, 'Y'), (DVec3::Z, 'Z')].into_iter().find(|it| it.0 == up).map(|it| it.1)
}

#[derive(Clone, Copy)]
pub(super) struct Float(pub f32);

impl Display for Float {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        match self.0 {
            // These two fill much of a file, and finding the shortest digits is slow.
            zero if zero.to_bits() == 0 => f.write_str("0.0"),
            1.0 => f.write_str("1.0"),
            nan if nan.is_nan() => f.write_str("nan"),
            float => fmt::Debug::fmt(&float, f),
        }
    }
}

/// `(x, y, z)`.
pub(super) fn floats<const N: usize>(tuple: impl Into<[f32; N]>) -> impl Display {
    Tuple(tuple.into().map(Float))
}

struct Tuple<I>(I);

impl<I: IntoIterator<Item: Display> + Clone> Display for Tuple<I> {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        for (place, component) in self.0.clone().into_iter().enumerate() {
            f.write_str(if place > 0 { ", " } else { "(" })?;
            component.fmt(f)?;
        }
        f.write_char(')')
    }
}

/// One component of one element.
struct Scalar<'a>(&'a Column, usize, usize);

impl Display for Scalar<'_> {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        let Self(column, element, component) = *self;
        let word = column.planes()[component].words().get(element);
        match column.ty() {
            Type::F32 => Float(f32::from_bits(word)).fmt(f),
            Type::I32 => word.cast_signed().fmt(f),
            Type::U32 => word.fmt(f),
            Type::Bool => word.min(1).fmt(f),
            _ => Quoted(column.text(element, component)).fmt(f),
        }
    }
}

pub(super) struct Quoted<'a>(pub &'a str);

impl Display for Quoted<'_> {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        f.write_char('"')?;
        for letter in self.0.chars() {
            match letter {
                '"' | '\\' => write!(f, "\\{letter}")?,
                _ if letter.is_ascii_control() => write!(f, "\\{:03o}", letter as u8)?,
                _ => f.write_char(letter)?,
            }
        }
        f.write_char('"')
    }
}
