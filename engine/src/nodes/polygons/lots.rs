//! `splitLots`: blocks divided into lots that face their streets.

use pcg_kernels::Result;
use pcg_kernels::geometry::Domain;
use pcg_kernels::polygons::Lots;

use super::{outlines, per_primitive};
use crate::Warning;
use crate::nodes::{Context, Kernel, Outputs, Pin, Reach, Width, declare};
use crate::param::{Scalar, Seed};

declare! {
    /// Divides each block in XZ into `lots` along its streets, with `facing`, `frontage` and
    /// `area`, and leaves the `rest`. `sites` has a point at the middle of each lot's frontage,
    /// whose +Z is to the street, with the `depth` of the room behind it.
    struct SplitLots(
        "splitLots",
        Surface,
        [Pin::IN, Pin::optional("streets")],
        [Pin::geometry("lots"), Pin::geometry("sites"), Pin::geometry("rest")]
    ) as Kernel {
        /// The frontage to aim for. A field gives one for each block.
        width: Scalar = 20.0, at_least(0);
        /// How far lots go back, unless they meet others first. At 0 it is to the middle of the block.
        depth: f64 = 0.0, at_least(0);
        /// The random spread of widths. At 1 they run from about half of `width` to one and a half.
        variation: f64 = 0.0, at_least(0), at_most(1);
        /// A smaller lot, like a sliver, joins its neighbour or goes to `rest`.
        min_area: f64 = 0.0, at_least(0);
        /// Only what runs along a line of `streets`, and is this near it, is frontage. Without
        /// that input, all of every outline is.
        street_distance: f64 = 10.0, at_least(0);
        /// Gives other widths.
        seed: Seed = 0;
    }
}

impl Kernel for SplitLots {
    fn reach(&self) -> Reach {
        Reach::near("streets", "streetDistance", Width::UNKNOWN).seeded(true)
    }

    fn cook(&self, cx: &Context) -> Result<Outputs> {
        let (blocks, streets) = (outlines(cx)?, cx.optional_geometry("streets")?);
        if streets.is_some_and(|it| !it.is_emptied() && it[Domain::Primitive].is_empty()) {
            let cause = r#"input "streets" has points, but no lines"#;
            cx.warn(
                Warning::new("no-outlines", cause, "join them with pointsToPath").about("streets"),
            );
        }
        let width = per_primitive(cx, &self.width, &blocks)?;
        let lots = Lots {
            width: width.numbers(),
            depth: self.depth,
            variation: self.variation,
            min_area: self.min_area,
            street_distance: self.street_distance,
            seed: self.seed.always(cx.seed),
        };
        let (parts, gap) = lots.split(cx.exec, &blocks, streets)?;
        if let Some(gap) = gap {
            let cause = format!(
                "no edge of a block runs along a street within {}, so there are no lots; the \
                 nearest is {gap:.2} away",
                self.street_distance
            );
            // With a little to spare, as a cut's edges are not all equally near its street.
            let fix = format!("raise \"streetDistance\" to {}", (10.5 * gap).ceil() / 10.0);
            cx.warn(Warning::new("no-frontage", cause, fix).about("streetDistance"));
        }
        Ok(parts.map(|it| vec![it.into()]).into())
    }
}
