//! What each cell of a frontier knows of its ancestors.

use super::Scope;
use crate::geometry::Plane;
use crate::{Exec, Result};

/// Planes that run beside a list of cells. Those that nothing needs stay uniform, and cost nothing.
#[derive(Clone, Debug)]
pub(super) struct Lineage {
    /// The parent's row in the trail, as an i32.
    pub parent: Plane,
    /// The point of the input that it descends from.
    pub origin: Plane,
    pub ancestors: Vec<Ancestor>,
}

/// Each cell's ancestor in one scope.
#[derive(Clone, Debug)]
pub(super) struct Ancestor {
    pub scope: Scope,
    /// 1 where there is one.
    pub exists: Plane,
    pub identity: Plane,
}

impl Ancestor {
    pub fn none(scope: Scope) -> Self {
        Self { scope, exists: Plane::Uniform(0), identity: Plane::Uniform(0) }
    }

    /// The cells themselves, which have these identities.
    pub fn own(scope: Scope, identity: Plane) -> Self {
        Self { scope, exists: Plane::Uniform(1), identity }
    }
}

impl Lineage {
    pub fn ancestor(&self, scope: Scope) -> Option<&Ancestor> {
        self.ancestors.iter().find(|ancestor| ancestor.scope == scope)
    }

    pub fn ancestor_mut(&mut self, scope: Scope) -> Option<&mut Ancestor> {
        self.ancestors.iter_mut().find(|ancestor| ancestor.scope == scope)
    }

    /// That of the listed cells.
    pub fn gather(&self, exec: &Exec, cells: &[u32]) -> Result<Self> {
        let mut gathered = self.clone();
        for plane in gathered.planes_mut() {
            *plane = plane.gather(exec, cells)?;
        }
        Ok(gathered)
    }

    /// That of each part's cells in turn, given their numbers. There must be a part.
    pub fn join(exec: &Exec, parts: &[(usize, Self)]) -> Result<Self> {
        let mut joined = parts[0].1.clone();
        let planes: Vec<Vec<&Plane>> = parts.iter().map(|part| part.1.planes().collect()).collect();
        for (place, plane) in joined.planes_mut().enumerate() {
            let runs = parts.iter().zip(&planes).map(|((len, _), planes)| (*len, planes[place]));
            *plane = Plane::join(exec, runs)?;
        }
        Ok(joined)
    }

    fn planes(&self) -> impl Iterator<Item = &Plane> {
        let ancestors = self.ancestors.iter().flat_map(|it| [&it.exists, &it.identity]);
        [&self.parent, &self.origin].into_iter().chain(ancestors)
    }

    fn planes_mut(&mut self) -> impl Iterator<Item = &mut Plane> {
        let ancestors = self.ancestors.iter_mut().flat_map(|it| [&mut it.exists, &mut it.identity]);
        [&mut self.parent, &mut self.origin].into_iter().chain(ancestors)
    }
}
