//! `boxesToMesh`: each box as triangles.

use pcg_kernels::Result;
use pcg_kernels::boxes::{BoxMesh, Face};
use pcg_kernels::geometry::Domain;

use crate::nodes::{Context, Kernel, Outputs, Pin, Reach, declare, one};
use crate::param::Vector;

declare! {
    /// Builds each point's box as triangles, where its `P`, `rot` and `scale` put it. The mesh's
    /// points carry the other attributes of their box, and a `uv` across each face.
    struct BoxesToMesh("boxesToMesh", Surface, [Pin::IN], [Pin::OUT]) as Kernel {
        /// The sides to build, in order. `south` and `north` are low and high z, and `west` and
        /// `east` are low and high x.
        faces: Box<[String]> = &["east", "west", "ceiling", "floor", "north", "south"];
        /// How many quads lie along each box axis, in whole numbers.
        subdivisions: Vector = [1.0; 3], at_least(1);
        /// Turns every triangle to face inward.
        flip: bool = false;
        /// Whether to write `normal`.
        normals: bool = false;
        /// The attribute for a face's code, as `shellSplit` numbers them, or empty for none.
        face_attr: String = "boxSide";
        /// The attribute for the index of the point that the box came from, or empty for none.
        cell_attr: String = "";
    }
}

impl Kernel for BoxesToMesh {
    fn reach(&self) -> Reach {
        Reach::OWN.moving(Reach::ANYWHERE).numbering("cellAttr", &self.cell_attr)
    }

    fn cook(&self, cx: &Context) -> Result<Outputs> {
        let (input, faces) = (cx.geometry("in")?, Face::list(&self.faces)?);
        let subdivisions = cx.vector(&self.subdivisions.rounded(), input, Domain::Point)?;
        let mesh = BoxMesh {
            faces: &faces,
            subdivisions: subdivisions.vectors(),
            flip: self.flip,
            normals: self.normals,
            face_attr: &self.face_attr,
            cell_attr: &self.cell_attr,
        };
        one(mesh.build(cx.exec, input)?)
    }
}
