//! `brickConnectivity`: the pieces of a build, and an order to build it in.

use glam::DVec3;
use pcg_kernels::bricks::{BRICK_ABOVE, BRICK_ID, Connectivity, CornerColumns, Lattice};
use pcg_kernels::geometry::{Column, Geometry, Shape, Type};
use pcg_kernels::memory::Buffer;
use pcg_kernels::{Exec, Result, ensure};

use super::OUTPUTS;
use crate::nodes::topology::report_count;
use crate::nodes::{Context, Kernel, Outputs, Pin, Reach, declare};

const INPUTS: [Pin; 2] = [Pin::IN, Pin::optional("studs")];

declare! {
    /// Takes each point's box as a brick, numbers the pieces that the bricks form, and gives each
    /// brick the step in which it can be added, from the ground up. The `studs` of `packBricks` get the
    /// steps of their bricks.
    struct BrickConnectivity("brickConnectivity", Attribute, INPUTS, OUTPUTS) as Kernel {
        /// The point attribute that gives each brick's low corner, in the point's frame. The point may
        /// be scaled, and turned by quarter turns about y.
        min_attr: String = "boundsMin";
        /// The point attribute that gives its high corner.
        max_attr: String = "boundsMax";
        /// The size of one site of the lattice, which must be the same in x and z. Every face of every
        /// brick must lie on the lattice.
        pitch: DVec3 = [1.0, 0.4, 1.0];
        /// Where one corner of a site lies in the world.
        origin: DVec3 = [0.0; 3];
        /// Names an i32 point attribute for the brick's piece. Bricks hold together where one lies on
        /// another.
        island_attr: String = "island";
        /// Names an i32 point attribute for the brick's step, which is -1 if its piece does not reach
        /// the ground.
        step_attr: String = "step";
        /// Names an i32 attribute of each stud for the step of the brick on it, or -1.
        step_above_attr: String = "stepAbove";
        /// Names a u32 detail attribute for the number of steps. Empty writes none.
        step_count_attr: String = "stepCount";
        /// Names a u32 detail attribute of `out` for the number of pieces.
        islands_attr: String = "";
    }
}

impl BrickConnectivity {
    fn check_names(&self, has_studs: bool) -> Result<()> {
        let (island, step) = (("islandAttr", &self.island_attr), ("stepAttr", &self.step_attr));
        let above = ("stepAboveAttr", &self.step_above_attr);
        for (param, name) in [island, step].into_iter().chain(has_studs.then_some(above)) {
            ensure!(!name.is_empty(), "{param:?} is empty; name an attribute to write");
        }
        let counts =
            [("stepCountAttr", &self.step_count_attr), ("islandsAttr", &self.islands_attr)];
        let pairs = [[island, step], counts].into_iter().chain(has_studs.then_some([step, above]));
        for [(one, name), (other, other_name)] in pairs {
            ensure!(
                name.is_empty() || name != other_name,
                "{one:?} and {other:?} are both {name:?}; give each its own name"
            );
        }
        for (param, name) in [step, above].into_iter().filter(|_| has_studs) {
            ensure!(
                name != BRICK_ID && name != BRICK_ABOVE,
                "{param:?} is {name:?}, which the studs need for their bricks; choose another name"
            );
        }
        Ok(())
    }

    fn studs(
        &self,
        exec: &Exec,
        input: &Geometry,
        steps: &[i32],
        step_count: usize,
    ) -> Result<Geometry> {
        let (mut studs, len) = (input.clone(), input.points().len());
        let columns =
            [(BRICK_ID, 0, &self.step_attr), (BRICK_ABOVE, i32::MIN, &self.step_above_attr)];
        for (source, least, name) in columns {
            let words = input.points().require_shaped(source, Shape::I32)?.planes()[0].words();
            let brick = |stud: usize| words.get(stud).cast_signed();
            for stud in 0..len {
                ensure!(
                    brick(stud) >= least && i64::from(brick(stud)) < steps.len() as i64,
                    "stud {stud} has a {source:?} of {}, but \"in\" has {} bricks; filter or reorder \
                     the bricks only after this node",
                    brick(stud),
                    steps.len()
                );
            }
            let step = |stud| usize::try_from(brick(stud)).map_or(-1, |brick| steps[brick]);
            studs.points_mut().set_slot(numbers(name, exec.collect(len, step)?))?;
        }
        report_count(&mut studs, &self.step_count_attr, step_count)?;
        Ok(studs)
    }
}

impl Kernel for BrickConnectivity {
    fn reach(&self) -> Reach {
        Reach::WHOLE
    }

    fn cook(&self, cx: &Context) -> Result<Outputs> {
        let (input, studs) = (cx.geometry("in")?, cx.optional_geometry("studs")?);
        self.check_names(studs.is_some())?;
        let lattice = Lattice::new(self.pitch, self.origin)?.seen_from(cx.exec.origin());
        let corners = CornerColumns::new(input.points(), &self.min_attr, &self.max_attr)?;
        let Connectivity { pieces, piece_count, steps, step_count } =
            Connectivity::of(cx.exec, lattice, input.points(), corners)?;

        let studs = studs.map(|studs| self.studs(cx.exec, studs, &steps, step_count));
        let studs = studs.transpose().map_err(|fault| fault.on_input("studs"))?;
        let mut bricks = input.clone();
        bricks.points_mut().set_slot(numbers(&self.island_attr, pieces))?;
        bricks.points_mut().set_slot(numbers(&self.step_attr, steps))?;
        report_count(&mut bricks, &self.islands_attr, piece_count)?;
        report_count(&mut bricks, &self.step_count_attr, step_count)?;
        Ok(vec![vec![bricks.into()], studs.into_iter().map(Into::into).collect()])
    }
}

/// A column in which −1 stands for none.
fn numbers(name: &str, values: Buffer<i32>) -> Column {
    Column::new(name, Type::I32, [values]).with_default(&[-1.0])
}
