//! `boxContact`: which boxes of two clouds meet, and where.

use pcg_kernels::boxes::{Contact, ContactMode, Detail, PairSlots};
use pcg_kernels::geometry::{Attributes, Domain, Shape};
use pcg_kernels::{Result, ensure};

use super::params::rounded;
use crate::nodes::{Context, Kernel, Outputs, Pin, Reach, Width, declare};
use crate::param::{Vector, choice};

choice!(impl ContactMode {
    Overlap = "overlap",
    Touch = "touch",
    Contain = "contain",
    Inside = "inside",
});

const INPUTS: [Pin; 2] = [Pin::IN, Pin::geometry("targets")];
const OUTPUTS: [Pin; 2] = [Pin::OUT, Pin::geometry("pairs")];

declare! {
    /// Tests each box of `in` against the boxes of `targets`, however they are turned. `pairs` has a
    /// point for each two that meet, whose box is what they share if they have one `P`, `rot` and
    /// `scale`, or are neither turned nor scaled.
    struct BoxContact("boxContact", PointOp, INPUTS, OUTPUTS) as Kernel {
        /// When a box meets a target: it must `overlap` it, at least `touch` it, `contain` it, or be
        /// `inside` it.
        mode: ContactMode = ContactMode::Overlap;
        /// Grows each box of `in` on both sides for the test, in its own units.
        margin: Vector = [0.0; 3];
        /// Grows it further on its low sides.
        margin_min: Vector = [0.0; 3];
        /// Grows it further on its high sides.
        margin_max: Vector = [0.0; 3];
        /// An attribute of both inputs. Boxes with equal values never meet.
        exclude_attr: String = "";
        /// Keeps a box from meeting the target of its own index, for one cloud on both inputs.
        exclude_self: bool = false;
        /// The bool attribute for whether a box meets any target, or empty for none.
        hit_attr: String = "contact";
        /// The attribute for how many it meets, or empty for none.
        count_attr: String = "";
        /// The attribute for the index of the one whose middle is nearest, or empty for none. It is -1
        /// if it meets none.
        target_attr: String = "";
        /// The attribute of `pairs` for the index in `in`.
        pair_query_attr: String = "queryIndex";
        /// The attribute of `pairs` for the index in `targets`.
        pair_target_attr: String = "targetIndex";
        /// Under `touch`, the attribute of `pairs` for the direction out of the face that touches, as
        /// `shellSplit` writes it, or empty for none.
        pair_outward_attr: String = "outward";
        /// Under `touch`, the attribute of `pairs` for the box axis through that face, or empty for
        /// none. It is -1 unless they meet in a face.
        pair_out_axis_attr: String = "outAxis";
        /// Under `touch`, the attribute of `pairs` for the box axis along that face, or empty for none.
        pair_along_axis_attr: String = "alongAxis";
        /// Under `touch`, the attribute of `pairs` for the way along that axis, or empty for none.
        pair_along_sign_attr: String = "alongSign";
    }
}

impl Kernel for BoxContact {
    fn reach(&self) -> Reach {
        // The boxes' own sizes add to the margin, and no param bounds them.
        Reach::near("targets", "margin", Width::UNKNOWN)
            .numbering("targetAttr", &self.target_attr)
            .numbering_output("pairs")
            .of_consulted(&["targetAttr"])
    }

    fn cook(&self, cx: &Context) -> Result<Outputs> {
        let (input, targets) = (cx.geometry("in")?, cx.geometry_or_empty("targets")?);
        self.check_reports(input.points())?;
        let slots = PairSlots {
            query: &self.pair_query_attr,
            target: &self.pair_target_attr,
            outward: &self.pair_outward_attr,
            out_axis: &self.pair_out_axis_attr,
            along_axis: &self.pair_along_axis_attr,
            along_sign: &self.pair_along_sign_attr,
        };
        slots.check()?;
        let margin = |param| cx.vector(&rounded(param)?, input, Domain::Point);
        let margins = [margin(&self.margin)?, margin(&self.margin_min)?, margin(&self.margin_max)?];
        let contact = Contact {
            mode: self.mode,
            margins: margins.each_ref().map(|margin| margin.vectors()),
            exclude_attr: &self.exclude_attr,
            exclude_self: self.exclude_self,
        };
        let has_pairs = cx.is_read("pairs");
        let detail = match (self.target_attr.is_empty(), self.count_attr.is_empty() && !has_pairs) {
            (false, _) => Detail::Nearest,
            (true, false) => Detail::Count,
            (true, true) => Detail::Any,
        };
        let contacts = contact.find(cx.exec, input.points(), targets.points(), detail)?;

        let mut output = input.clone();
        let names = [&*self.hit_attr, &self.count_attr, &self.target_attr];
        output.points_mut().set_all(contacts.reports(cx.exec, names)?);
        let pairs = has_pairs.then(|| contacts.pairs(cx.exec, cx.seed, slots)).transpose()?;
        Ok(vec![vec![output.into()], pairs.into_iter().map(Into::into).collect()])
    }
}

impl BoxContact {
    fn check_reports(&self, points: &Attributes) -> Result<()> {
        let reports = [
            (&self.hit_attr, Shape::BOOL),
            (&self.count_attr, Shape::I32),
            (&self.target_attr, Shape::I32),
        ];
        let params = "params \"hitAttr\", \"countAttr\" and \"targetAttr\"";
        let is_silent = reports.iter().all(|(name, _)| name.is_empty());
        ensure!(!is_silent, "{params} are all empty; name at least one");
        for (place, &(name, shape)) in reports.iter().enumerate().filter(|it| !it.1.0.is_empty()) {
            let is_repeated = reports[..place].iter().any(|(other, _)| *other == name);
            ensure!(!is_repeated, "two of {params} are {name:?}; give each its own name");
            points.check_slot(name, shape)?;
        }
        Ok(())
    }
}
