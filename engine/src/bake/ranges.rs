//! The range that all of a bake's 16-bit tiles of one raster share.

use std::path::Path;
use std::sync::Arc;

use parking_lot::Mutex;

use super::earlier::Earlier;
use super::encoder::CellEncoder;
use super::header::Header;
use super::layout::Layout;
use super::review::Standing;
use super::walk::{Visit, Walk};
use super::{Bake, stages};
use crate::io::range_around;
use crate::{Engine, Result};

impl Bake<'_> {
    /// The same layout and header, with a range for every raster that needs one.
    ///
    /// A range that was not given is measured over all the cells. Those that are up to date have
    /// their values in their records, and the others are cooked for it.
    pub(super) fn settle(
        &self,
        engine: &Engine,
        walk: &Walk,
        (mut layout, mut header): (Layout, Header),
        (earlier, root): (&Earlier, &Path),
    ) -> Result<(Layout, Header)> {
        let open = Vec::from_iter(
            (0..layout.rasters.len()).filter(|&it| layout.rasters[it].lacks_range()),
        );
        let before = earlier.whole().map_or(&[][..], |header| &header.options.rasters);
        for &place in &open {
            let raster = &mut header.options.rasters[place];
            raster.range =
                before.get(place).filter(|it| it.name == raster.name).and_then(|it| it.range);
        }
        // An update of a part keeps the range of the rest.
        let is_due =
            |&place: &usize| self.only.is_none() || header.options.rasters[place].range.is_none();
        if open.iter().any(is_due) {
            let values = self.survey(engine, walk, (&layout, &header), (earlier, root))?;
            for &place in &open {
                header.options.rasters[place].range =
                    Some(range_around(values[place].unwrap_or_default()));
            }
        }
        open.into_iter().for_each(|it| layout.rasters[it].range = header.options.rasters[it].range);
        Ok((layout, header))
    }

    /// The least and the greatest value of each raster.
    fn survey(
        &self,
        engine: &Engine,
        walk: &Walk,
        (layout, header): (&Layout, &Header),
        (earlier, root): (&Earlier, &Path),
    ) -> Result<Vec<Option<[f64; 2]>>> {
        let encoder = CellEncoder::new(engine, self.blueprint, walk, &self.cancel, false, layout);
        let reviewer = self.reviewer(&encoder, header, earlier, root);
        let (all, count_cell) = (Mutex::new(vec![None; layout.rasters.len()]), self.counter(walk));
        let note = |raster: usize, [min, max]: [f64; 2]| {
            if let Some(known) = all.lock().get_mut(raster) {
                let [least, greatest] = known.unwrap_or([min, max]);
                *known = Some([min.min(least), max.max(greatest)]);
            }
        };
        let measure = |visit: Arc<Visit>| {
            let mut outputs = self.blueprint.levels()[visit.level].baked_outputs();
            if outputs.any(|output| layout.rasters.iter().any(|raster| raster.admits(output))) {
                match reviewer.review_if(true, &visit)? {
                    Standing::Current(record) | Standing::Untraced(record) => {
                        let measures = record.files.iter().filter_map(|file| file.raster.as_ref());
                        measures.for_each(|measure| note(measure.index, measure.values));
                    }
                    Standing::Due(_) => {
                        let (pixels, _) = layout.pixels(&encoder.baked(&visit)?)?;
                        pixels.iter().for_each(|(raster, pixels)| note(*raster, pixels.values));
                    }
                }
            }
            count_cell();
            Ok(None)
        };
        stages::run(engine, &self.cancel, self.cells(walk), measure, Ok)?;
        Ok(all.into_inner())
    }
}
