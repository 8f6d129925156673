//! What a per-point node does to a whole geometry, beyond the domain that is on its tape.

use pcg_kernels::Result;
use pcg_kernels::geometry::{Attributes, Column, Domain, NORMAL};
use pcg_kernels::rotation::Quaternion;
use pcg_kernels::tape::Trace;

use super::Cloud;

impl Cloud<'_> {
    /// The names and shapes that any domain now has.
    pub fn domain(&self, domain: Domain) -> &Attributes {
        if domain == self.attributes.domain() {
            &self.attributes
        } else {
            &self.surroundings[domain]
        }
    }

    /// Edits another domain there and then, on a tape of its own.
    pub fn rewrite(
        &mut self,
        domain: Domain,
        edit: impl FnOnce(&mut Cloud) -> Result<()>,
    ) -> Result<()> {
        let trace = Trace::new();
        let mut other = Cloud::new(&trace, self.runner, &self.surroundings, domain);
        edit(&mut other)?;
        let snapshot = other.snapshot()?;
        let results = self.runner.run_unguarded(&trace, self.surroundings[domain].len())?;
        self.surroundings = snapshot.assemble(self.exec(), &results)?;
        Ok(())
    }

    fn normals(&self) -> impl Iterator<Item = &Column> {
        Domain::ALL.into_iter().filter_map(|domain| self.domain(domain).get(NORMAL))
    }

    pub fn has_normals(&self) -> bool {
        self.normals().next().is_some()
    }

    pub fn has_outdated_normals(&self) -> bool {
        self.normals().any(|column| column.moves().is_some())
    }

    /// Notes that the node has moved the points, with this `turn`, and left `normal` as it was.
    pub fn outdate_normals(&mut self, turn: Quaternion) {
        let is_mesh = !self.surroundings[Domain::Primitive].is_empty();
        self.surroundings.outdate_normals(self.node_id, turn);
        self.attributes.outdate_normals(self.node_id, turn, is_mesh);
    }
}
