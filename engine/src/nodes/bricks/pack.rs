//! `packBricks`: fills boxes with bricks from a catalogue.

use glam::DVec3;
use pcg_kernels::bricks::{Catalogue, CornerColumns, Lattice, Packing, StudMode};
use pcg_kernels::geometry::{Attributes, Column, Domain, Geometry};
use pcg_kernels::{Result, ensure};
use rustc_hash::FxHashSet;

use super::{OUTPUTS, counts};
use crate::nodes::{Context, Kernel, Outputs, Pin, Reach, declare};
use crate::param::choice;

choice!(impl StudMode { Exposed = "exposed", All = "all" });

/// Bricks three sites high, and then plates.
#[rustfmt::skip]
pub(super) const CATALOGUE: [[f64; 3]; 27] = [
    [2., 8., 3.], [2., 6., 3.], [2., 4., 3.], [2., 3., 3.], [2., 2., 3.],
    [1., 8., 3.], [1., 6., 3.], [1., 4., 3.], [1., 3., 3.], [1., 2., 3.], [1., 1., 3.],
    [2., 16., 1.], [2., 12., 1.], [2., 10., 1.], [2., 8., 1.], [2., 6., 1.], [2., 4., 1.], [2., 3., 1.], [2., 2., 1.],
    [1., 12., 1.], [1., 10., 1.], [1., 8., 1.], [1., 6., 1.], [1., 4., 1.], [1., 3., 1.], [1., 2., 1.], [1., 1., 1.],
];

declare! {
    /// Fills the points' boxes exactly with bricks, staggered and bonded so that as few as possible
    /// are left in the air. `out` has a point for each brick, scaled to its size, and `studs` one for
    /// each stud. Both carry the attributes of the brick's box, and name its entry in `brick` and
    /// `brickIndex`.
    struct PackBricks("packBricks", PointOp, [Pin::IN], OUTPUTS) as Kernel {
        /// The point attribute that gives each box's low corner, from its `P`. The point may not be
        /// turned or scaled.
        min_attr: String = "boundsMin";
        /// The point attribute that gives its high corner.
        max_attr: String = "boundsMax";
        /// The size of one site of the lattice, which must be the same in x and z. Every face of every
        /// box must lie on the lattice.
        pitch: DVec3 = [1.0, 0.4, 1.0];
        /// Where one corner of a site lies in the world.
        origin: DVec3 = [0.0; 3];
        /// The catalogue: the width, depth and height of each entry in turn, in sites. Each is also
        /// tried turned, and the tallest that fits is laid.
        bricks: Box<[f64]> = CATALOGUE.as_flattened();
        /// More entries, which are numbered after those.
        extra_bricks: Vec<f64> = [];
        /// Point attributes, such as `color`, in which two boxes must agree for one brick to lie in both.
        group_by: Vec<String> = [];
        /// How much of its area a brick gives up to avoid one site of seam over a seam.
        stagger: f64 = 3.0, at_least(0);
        /// How much of its area a brick gives up to join two pieces below it.
        bond: f64 = 16.0, at_least(0);
        /// `exposed` leaves out the studs that have a brick on them. Each stud numbers its own brick in
        /// `brickId`, and the one on it in `brickAbove`.
        stud_mode: StudMode = StudMode::Exposed;
        /// Names a u32 detail attribute of `out` for the number of separate pieces.
        islands_attr: String = "";
    }
}

impl PackBricks {
    fn material<'a>(&self, points: &'a Attributes) -> Result<Vec<&'a Column>> {
        let mut seen = FxHashSet::default();
        let columns = self.group_by.iter().map(|name| {
            ensure!(!name.is_empty(), "\"groupBy\" holds an empty name; remove it");
            ensure!(seen.insert(name), "\"groupBy\" lists {name:?} twice; remove one");
            points.require(name)
        });
        columns.collect()
    }
}

impl Kernel for PackBricks {
    fn reach(&self) -> Reach {
        Reach::WHOLE
    }

    fn cook(&self, cx: &Context) -> Result<Outputs> {
        let points = cx.geometry("in")?.points();
        let packing = Packing {
            lattice: Lattice::new(self.pitch, self.origin)?.seen_from(cx.exec.origin()),
            catalogue: &Catalogue::new(&self.bricks, &self.extra_bricks)?,
            material: &self.material(points)?,
            stagger: self.stagger,
            bond: self.bond,
            studs: cx.is_read("studs").then_some(self.stud_mode),
            counts_pieces: !self.islands_attr.is_empty(),
        };
        let corners = CornerColumns::new(points, &self.min_attr, &self.max_attr)?;
        let packed = packing.pack(cx.exec, points, corners)?;

        let mut bricks = Geometry::cloud(packed.bricks);
        let [solved, impossible, open] = packed.verdicts;
        let decided = solved + impossible + open;
        let reports = [
            packed.pieces.map(|pieces| counts(&self.islands_attr, [pieces])),
            (decided > 0).then(|| counts("holdSearch", [decided, solved, impossible, open])),
            packed.repair.map(|repair| counts("groundRepair", repair)),
        ];
        reports.into_iter().flatten().for_each(|report| bricks[Domain::Detail].set(report));
        let studs = packed.studs.map(|studs| Geometry::cloud(studs).into());
        Ok(vec![vec![bricks.into()], studs.into_iter().collect()])
    }
}
