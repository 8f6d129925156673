//! A world's map origin, which all its levels share.

use pcg_scheduler::FloatMode;

use super::bind::Source;
use super::{Blueprint, Level, refusal};
use crate::map::Site;
use crate::{Error, Item, MapOrigin, Result};

impl Blueprint {
    /// The place on a map that is its origin, if its inputs are in map coordinates.
    pub fn map_origin(&self) -> Option<&MapOrigin> {
        self.levels().first()?.graph().map_origin()
    }

    /// The same world with this [map origin](crate::Graph::set_map_origin) in every level. A world
    /// file's `inputs` are read as it loads, so for those give the origin to the
    /// [importer](crate::io::Importer::map_origin) instead.
    pub fn with_map_origin(self, origin: MapOrigin) -> Result<Self> {
        self.rebuilt(|_, options| {
            options.graph.set_map_origin(Some(origin.clone()));
            Ok(())
        })
    }

    /// Refuses levels that differ in their origins. A fault comes with the place of its level.
    pub(super) fn check_map_origins(&self) -> Result<(), (usize, Error)> {
        let differs = |level: &&Level| level.graph().map_origin() != self.map_origin();
        let Some(level) = self.levels().iter().find(differs) else { return Ok(()) };
        let [first, own] = [self.map_origin(), level.graph().map_origin()]
            .map(|origin| origin.map_or("none".to_owned(), MapOrigin::to_string));
        let fault = format!(
            "its map origin is {own}, but that of level {:?} is {first}; give the world one \"map\" \
             for all its levels",
            self.levels()[0].name()
        );
        Err((level.index, level.blame(refusal(fault))))
    }

    /// [`Graph::check_map`](crate::Graph::check_map), for the inputs of all its levels together.
    pub fn check_map(&self) -> Result<()> {
        self.site().map(drop)
    }

    /// Where it is on Earth. It refuses inputs that do not lie on one map, and reads them to tell.
    pub(crate) fn site(&self) -> Result<Option<Site>> {
        let Some(origin) = self.map_origin() else { return Ok(None) };
        let (mut inputs, _mode) = (Vec::new(), FloatMode::standard());
        for level in self.levels() {
            inputs.extend(self.sample_graph(level).map_err(|it| level.blame(it))?.map_inputs());
            for bind in level.options.binds.values() {
                if let Source::Items(items) = &bind.0 {
                    inputs.extend(items.iter().filter_map(Item::map_input).cloned());
                }
            }
        }
        let crs = origin.shared_system(&inputs).map_err(Error::in_world)?;
        Ok(Some(origin.site(crs.as_ref())))
    }
}
