//! Running whatever is asked of the device at one time, with one run for each shader.

use std::sync::Arc;

use pcg_kernels::Exec;
use pcg_shaders::{Error, Gpu, Outcome, Shader, Task, Traffic};

pub(super) struct Order {
    pub shader: Arc<Shader>,
    pub task: Task,
}

pub(super) struct Served {
    pub outcome: Result<Outcome, Error>,
    /// Those of the whole run that it was part of.
    pub dispatches: u64,
    /// Whether it was the first task of that run.
    pub is_first: bool,
    pub uploaded: u64,
}

impl Served {
    pub fn failed(error: Error) -> Self {
        Self { outcome: Err(error), dispatches: 0, is_first: true, uploaded: 0 }
    }
}

/// What came of each order, in their order.
pub(super) fn serve(gpu: &Gpu, exec: &Exec, orders: Vec<Order>) -> Vec<Served> {
    let _span = (!orders.is_empty()).then(|| tracing::debug_span!("device").entered());
    let mut places = Vec::from_iter(0..orders.len());
    places.sort_by_key(|&place| Arc::as_ptr(&orders[place].shader));
    let mut served = Vec::with_capacity(orders.len());
    for group in places.chunk_by(|&a, &b| Arc::ptr_eq(&orders[a].shader, &orders[b].shader)) {
        let tasks = Vec::from_iter(group.iter().map(|&place| &orders[place].task));
        let mut traffic = Traffic::default();
        match gpu.run(exec, &orders[group[0]].shader, &tasks, &mut traffic) {
            Ok(outcomes) => served.extend(group.iter().zip(outcomes).map(|(&place, outcome)| {
                let (dispatches, uploaded) =
                    (traffic.dispatches, orders[place].task.bytes_to_upload());
                (
                    place,
                    Served {
                        outcome: Ok(outcome),
                        dispatches,
                        is_first: place == group[0],
                        uploaded,
                    },
                )
            })),
            Err(error) => {
                served.extend(group.iter().map(|&it| (it, Served::failed(error.clone()))))
            }
        }
    }
    served.sort_by_key(|(place, _)| *place);
    served.into_iter().map(|(_, served)| served).collect()
}
