//! The `attributes` and `prefix` of a sampler.

use pcg_kernels::attributes::overlay;
use pcg_kernels::geometry::{Attributes, Column, Domain, Geometry};
use pcg_kernels::tape::{Mask, U32};
use pcg_kernels::{Exec, Result, choices, ensure, refuse};
use rustc_hash::FxHashSet;

use crate::lower::Cloud;
use crate::nodes::Reach;

pub(super) struct Copies<'a> {
    pub attributes: &'a [String],
    pub prefix: &'a str,
}

impl Copies<'_> {
    fn names(&self) -> impl Iterator<Item = (&str, String)> {
        self.attributes.iter().map(|name| (name.as_str(), format!("{}{name}", self.prefix)))
    }

    /// Whether a copy of `P` goes to another attribute.
    pub fn stores_place(&self) -> bool {
        !self.prefix.is_empty() && self.attributes.iter().any(|name| name == "P")
    }

    /// How far the copies can move a point.
    pub fn moves(&self) -> [f64; 3] {
        if self.names().any(|(_, copy)| copy == "P") { Reach::ANYWHERE } else { [0.0; 3] }
    }

    /// Refuses to write nothing, or a name twice. `reports` are the node's other params that name one.
    pub fn check(&self, reports: &[(&str, &str)]) -> Result<()> {
        ensure!(
            !self.attributes.is_empty() || reports.iter().any(|(_, name)| !name.is_empty()),
            "nothing to write; set \"distanceAttr\" or \"attributes\""
        );
        let mut listed = FxHashSet::default();
        for (name, copy) in self.names() {
            ensure!(!name.is_empty(), "\"attributes\" holds an empty name");
            ensure!(listed.insert(name), "\"attributes\" lists {name:?} twice");
            if let Some((param, _)) = reports.iter().find(|(_, report)| *report == copy) {
                refuse!("the copy of {name:?} would overwrite {param:?}; set \"prefix\"");
            }
        }
        Ok(())
    }

    /// Whether [`lower`](Self::lower) gives what [`write`](Self::write) does.
    pub fn may_lower(&self, cloud: &Cloud, source: &Geometry, domains: &[Domain]) -> bool {
        self.names().all(|(name, copy)| match find(source, domains, name) {
            Some((column, _)) => cloud.may_copy(column, &copy),
            None => source.topology().counts.is_empty(),
        })
    }

    /// The same on the tape. `read` gives the words of a column where there is a hit.
    pub fn lower<'t>(
        &self,
        cloud: &mut Cloud<'t>,
        (source, domains): (&Geometry, &[Domain]),
        is_hit: Mask<'t>,
        read: impl Fn(&Column, Domain) -> Result<Vec<U32<'t>>>,
    ) -> Result<()> {
        for (name, copy) in self.names() {
            match find(source, domains, name) {
                Some((column, domain)) => {
                    cloud.overlay(&copy, column, is_hit, read(column, domain)?)?
                }
                None => cloud.set_missed(&copy, name, None),
            }
        }
        Ok(())
    }

    /// Copies each attribute from the first of the `domains` that has it. `read` gives the column
    /// that `picks` are of. A point that misses keeps what it had, or gets the default.
    pub fn write(
        &self,
        exec: &Exec,
        points: &mut Attributes,
        (source, domains): (&Geometry, &[Domain]),
        picks: Option<&[u32]>,
        read: impl Fn(&Column, Domain) -> Result<Column>,
    ) -> Result<()> {
        for (name, copy) in self.names() {
            match (find(source, domains, name), picks) {
                (Some((column, domain)), Some(picks)) => {
                    let column = column.to_copy_as(exec, &copy, source[domain].len())?;
                    points.set(overlay(exec, points, &copy, &read(&column, domain)?, picks)?);
                }
                (found, None) if found.is_some() || source.topology().counts.is_empty() => {
                    points.set_missed(&copy, name, found.map(|(column, _)| column));
                }
                _ => {
                    let columns = domains.iter().flat_map(|&it| source[it].columns());
                    let names = choices(columns.map(Column::name));
                    let domains =
                        Vec::from_iter(domains.iter().map(Domain::to_string)).join(" or ");
                    refuse!(
                        "input \"source\": no {domains} attribute {name:?}; there are: {names}"
                    );
                }
            }
        }
        Ok(())
    }
}

fn find<'a>(source: &'a Geometry, domains: &[Domain], name: &str) -> Option<(&'a Column, Domain)> {
    domains.iter().find_map(|&domain| Some((source[domain].get(name)?, domain)))
}
