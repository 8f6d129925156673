//! The geometry itself.

use std::ops::{Index, IndexMut};
use std::sync::Arc;

use super::{Attributes, Column, Derived, Domain, PRIMTYPE, Plane, Strings, Topology};

/// Four domains of attributes, indexed by [`Domain`], and a topology.
#[derive(Debug)]
pub struct Geometry {
    domains: [Attributes; 4],
    topology: Arc<Topology>,
    derived: Derived,
}

impl Geometry {
    /// Points with no topology and nothing on the other domains.
    pub fn cloud(points: Attributes) -> Self {
        let empty = Attributes::new;
        let domains = [
            points,
            empty(Domain::Vertex, 0),
            empty(Domain::Primitive, 0),
            empty(Domain::Detail, 1),
        ];
        Self { domains, topology: Arc::default(), derived: Derived::default() }
    }

    /// The point attributes.
    pub fn points(&self) -> &Attributes {
        &self[Domain::Point]
    }

    /// The point attributes, to write some.
    pub fn points_mut(&mut self) -> &mut Attributes {
        &mut self[Domain::Point]
    }

    /// The vertices and primitives.
    pub fn topology(&self) -> &Topology {
        &self.topology
    }

    /// The indices that have been built over it. A change or a copy starts with none.
    pub fn derived(&self) -> &Derived {
        &self.derived
    }

    /// Replaces the topology, and drops every vertex and primitive attribute.
    pub fn set_topology(&mut self, topology: Topology) {
        self[Domain::Vertex] = Attributes::new(Domain::Vertex, topology.vertex_points.len());
        self[Domain::Primitive] = Attributes::new(Domain::Primitive, topology.starts.len());
        self.topology = Arc::new(topology);
    }

    /// [`set_topology`](Self::set_topology), and marks every primitive as of one `kind`.
    pub fn set_primitives(&mut self, topology: Topology, kind: &str) {
        self.set_topology(topology);
        let kinds = Column::of_strings(PRIMTYPE, Strings::new(kind), [Plane::Uniform(0)]);
        self[Domain::Primitive].set(kinds);
    }

    /// Whether it is empty to a node that works on primitives, though it may have points. One that
    /// has lost all its primitives still has their kinds, which bare points never had.
    pub fn is_emptied(&self) -> bool {
        let primitives = &self[Domain::Primitive];
        primitives.is_empty() && (self.points().is_empty() || primitives.get(PRIMTYPE).is_some())
    }

    /// Tells whether a primitive is marked as of one `kind`, unless primitives have no marks at all.
    /// If the marks are not strings, none is.
    #[inline]
    pub(crate) fn kind_test<'a>(
        &'a self,
        kind: &str,
    ) -> Option<impl Fn(usize) -> bool + Copy + Sync + use<'a>> {
        let kinds = self[Domain::Primitive].get(PRIMTYPE)?;
        let (words, mark) =
            (kinds.planes()[0].words(), kinds.strings().and_then(|it| it.find(kind)));
        Some(move |primitive| Some(words.get(primitive)) == mark)
    }
}

/// The copy that a node edits. It shares every plane and the topology.
impl Clone for Geometry {
    fn clone(&self) -> Self {
        let mut domains = self.domains.clone();
        domains.iter_mut().for_each(Attributes::mark_copied);
        Self { domains, topology: Arc::clone(&self.topology), derived: Derived::default() }
    }
}

impl Index<Domain> for Geometry {
    type Output = Attributes;

    fn index(&self, domain: Domain) -> &Attributes {
        &self.domains[domain as usize]
    }
}

impl IndexMut<Domain> for Geometry {
    fn index_mut(&mut self, domain: Domain) -> &mut Attributes {
        self.derived.clear();
        &mut self.domains[domain as usize]
    }
}
