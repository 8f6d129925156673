//! `shellSplit`: carving each box into a floor, walls and a ceiling.

use pcg_kernels::boxes::{Face, Fit, Shell, ShellSlots};
use pcg_kernels::geometry::{Domain, Numbers};
use pcg_kernels::{Result, ensure};

use super::params::rounded;
use crate::nodes::{Context, Kernel, Outputs, Pin, Reach, declare, one};
use crate::param::{List, Scalar};

declare! {
    /// Carves each point's box into a floor, four walls, a ceiling and the space between them, none
    /// of which overlap. Each piece records which way it faces, for later nodes to work along it.
    struct ShellSplit("shellSplit", PointOp, [Pin::IN], [Pin::OUT]) as Kernel {
        /// The sides to carve, in order. `south` and `north` are low and high z, and `west` and
        /// `east` are low and high x.
        faces: Box<[String]> = &["floor", "south", "north", "west", "east", "ceiling"];
        /// A label for each of `faces`. A side with an empty one takes its room but gives no piece.
        labels: Box<[String]> = &["floor", "wall", "wall", "wall", "wall", "ceiling"];
        /// One thickness for all the sides, or one for each of `faces`.
        thickness: List = &[1.0];
        /// The label of the space inside. If it is empty, that gives no piece.
        interior_label: String = "";
        /// What happens when opposite sides overlap: `clip` gives the low one its way, and `scale`
        /// thins both alike.
        fit: Fit = Fit::Error;
        /// Where this is 0, a point comes out as it is.
        r#where: Scalar = 1.0;
        /// The string attribute for a piece's label, or empty for none.
        label_attr: String = "piece";
        /// The attribute for its face's code, or empty for none: 0 to 6 for floor, south, north,
        /// west, east, ceiling and interior.
        face_attr: String = "face";
        /// The attribute for the box axis that runs along the face, or empty for none.
        along_axis_attr: String = "alongAxis";
        /// The attribute for the way along that axis that is rightward seen from outside, 1 or -1,
        /// or empty for none.
        along_sign_attr: String = "alongSign";
        /// The attribute for the box axis that runs up the face, or empty for none.
        up_axis_attr: String = "upAxis";
        /// The attribute for the way along that axis that is upward, or empty for none.
        up_sign_attr: String = "upSign";
        /// The attribute for the box axis that runs through the face, or empty for none.
        out_axis_attr: String = "outAxis";
        /// The attribute for the direction out of the face, in box axes, or empty for none.
        outward_attr: String = "outward";
    }
}

impl Kernel for ShellSplit {
    fn reach(&self) -> Reach {
        Reach::OWN
    }

    fn cook(&self, cx: &Context) -> Result<Outputs> {
        let (input, faces) = (cx.geometry("in")?, Face::list(&self.faces)?);
        let count = faces.len();
        ensure!(
            self.labels.len() == count,
            "param \"labels\" has {} entries, but there are {count} faces; give one for each",
            self.labels.len()
        );
        let given = cx.list(&rounded(&self.thickness)?, input, Domain::Point)?;
        let width = given.width();
        ensure!(
            width == 1 || width == count,
            "param \"thickness\" has {width} numbers, but there are {count} faces; give one for \
             each, or one for all"
        );
        let mut thickness = [Numbers::Constant(0.0); 6];
        for (place, &face) in faces.iter().enumerate() {
            thickness[face as usize] = given.component(place % width);
        }
        let sides = faces.into_iter().zip(&self.labels);
        let pieces = sides.chain([(Face::Interior, &self.interior_label)]);
        let pieces = pieces.map(|(face, label)| (face, label.as_str()));
        let pieces: Vec<_> = pieces.filter(|(_, label)| !label.is_empty()).collect();
        let picked = cx.scalar(&self.r#where, input, Domain::Point)?;
        let slots = ShellSlots {
            label: &self.label_attr,
            face: &self.face_attr,
            along_axis: &self.along_axis_attr,
            along_sign: &self.along_sign_attr,
            up_axis: &self.up_axis_attr,
            up_sign: &self.up_sign_attr,
            out_axis: &self.out_axis_attr,
            outward: &self.outward_attr,
        };
        let (fit, picked) = (self.fit, picked.numbers());
        one(Shell { pieces: &pieces, thickness, fit, picked, slots }.cut(cx.exec, input)?)
    }
}
