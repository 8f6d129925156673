//! Nodes that need more of an input than any reach gives.

use pcg_kernels::geometry::Domain;

use super::DO_UNBOUNDED;
use super::survey::Survey;
use super::trail::{Trail, is};
use crate::Category;
use crate::nodes::{Fusion, PointTopology, Reach, Sight};
use crate::plan::Task;

impl Survey<'_, '_> {
    /// Looks for what numbers elements, measures along polylines, or takes them as wholes.
    pub fn check_counts(
        &mut self,
        path: &str,
        task: &Task,
        reach: Reach,
        own: &Trail,
        consulted: Option<&Trail>,
    ) {
        let params = task.node.schemas().iter().zip(&task.node.values);
        let fields = params.filter_map(|(schema, value)| Some((schema.name(), value.field()?)));
        let counting = fields.clone().filter(|(_, field)| field.counts_elements()).map(|it| it.0);
        for param in counting.chain(reach.numbering) {
            let counted = consulted.filter(|_| reach.of_consulted.contains(&param)).unwrap_or(own);
            for look in counted.parts() {
                let cause = match (reach.parts.arcs == Some(param), look.has_moved) {
                    (true, false) => {
                        self.readings[look.input].options.keeps_arcs = true;
                        continue;
                    }
                    (true, true) => {
                        "measures along the polylines of input {}, which moved after they were cut"
                            .into()
                    }
                    (false, _) => format!(
                        "numbers the elements of input {{}} in its {param}, but has only those within the reach"
                    ),
                };
                self.warn(path, look.input, &cause, DO_UNBOUNDED);
            }
        }
        let takes_lines = match task.pointwise().map(|node| node.fusion()) {
            Some(Fusion::Filter(topology)) => topology == PointTopology::Keep,
            Some(Fusion::Map(Domain::Primitive | Domain::Vertex)) => {
                fields.clone().any(|(_, field)| field.is_seeded())
            }
            _ => is(&task.node, Category::Surface) && matches!(reach.sight, Sight::Own),
        };
        for look in own.parts().filter(|_| takes_lines || reach.parts.takes_lines) {
            let nodes = &mut self.readings[look.input].line_nodes;
            nodes.extend(nodes.iter().all(|it| **it != *path).then(|| path.into()));
        }
    }

    pub fn needs_all(&mut self, path: &str, trail: &mut Trail) {
        for look in trail.looks.extract_if(.., |look| look.is_part).collect::<Vec<_>>() {
            let cause = "depends on all of input {}, but has only what is within the reach";
            self.warn(path, look.input, cause, DO_UNBOUNDED);
        }
        trail.spend(f64::INFINITY);
    }
}
