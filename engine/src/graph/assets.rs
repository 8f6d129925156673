//! Outputs whose geometry is the mesh of an asset.

use rustc_hash::FxHashSet;

use super::{Graph, Port, Spawner};
use crate::{Error, PinKind, Result, Warning};

impl Graph {
    /// Says whether an output is the mesh of the asset whose id is its name, as `"role": "asset"`
    /// does in a file. A cook then gives that asset's batches a [`mesh`](crate::Batch::mesh).
    pub fn set_asset_output(&mut self, name: &str, is_asset: bool) -> Result<()> {
        let place = self.outputs.iter().rposition(|output| output.name == name);
        let names = self.outputs.iter().map(|output| &output.name);
        let place = place.ok_or_else(|| Error::unknown("output", name, names))?;
        let kind = self.kind_of(self.outputs[place].port);
        if is_asset && !matches!(kind, PinKind::Geometry | PinKind::Any) {
            return Err(Error::invalid(format!(
                "output {name:?} cannot be an asset: its pin gives {}, not geometry",
                kind.name()
            )));
        }
        self.outputs[place].is_asset = is_asset;
        self.edits += 1;
        Ok(())
    }

    /// The names of the outputs that are assets' meshes, in the order they were declared.
    pub fn asset_outputs(&self) -> impl Iterator<Item = &str> {
        self.outputs.iter().filter(|output| output.is_asset).map(|output| output.name.as_str())
    }

    /// A warning for each of these asset ids that no spawner can emit. There is none unless all
    /// that the graph could spawn is known without cooking.
    pub(crate) fn unused_assets<'a>(&self, ids: impl Iterator<Item = &'a str>) -> Vec<Warning> {
        let mut ids = ids.peekable();
        // Such a pin may pass on instances that were spawned elsewhere.
        let is_open = |it: &super::Output| !it.is_asset && self.kind_of(it.port) == PinKind::Any;
        if ids.peek().is_none() || self.outputs.iter().any(is_open) {
            return Vec::new();
        }
        let are_known = |all: &Vec<Spawner>| all.iter().all(|it| it.unknown_ids().is_empty());
        let Some(spawners) = self.spawners().ok().filter(are_known) else { return Vec::new() };
        let spawned: FxHashSet<_> =
            spawners.iter().flat_map(Spawner::ids).map(|(id, _)| id).collect();
        let warn = |id| {
            let message = format!("output {id:?} is an asset, but no spawner can emit that id");
            let fix = "name the output after an id that `pcg assets` lists, or remove its role";
            Warning::new("unused-asset", message, fix).about(id)
        };
        ids.filter(|id| !spawned.contains(id)).map(warn).collect()
    }

    fn kind_of(&self, output: Port) -> PinKind {
        self.nodes[output.node].outputs()[output.pin].kind
    }
}
