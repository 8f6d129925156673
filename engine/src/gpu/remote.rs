//! Planes that are on the device.
//!
//! Each remembers the tape that made it. So even if the device is lost, whoever holds one can still
//! read the right words: the CPU makes them again.

use std::any::Any;
use std::sync::{Arc, OnceLock};

use parking_lot::Mutex;
use pcg_kernels::geometry::{Plane, Remote};
use pcg_kernels::tape::{Bindings, Results, Tape};
use pcg_kernels::{Exec, Fault, Limits, Result};
use pcg_shaders::{Error, Gpu, Output, Resident, Stored, Traffic};

/// One run of a tape on the device.
#[derive(Debug)]
pub(super) struct Origin {
    gpu: Arc<Gpu>,
    tape: Arc<Tape>,
    len: usize,
    bindings: Bindings,
    limits: Limits,
    /// How many runs before it are kept alive through its bindings.
    pub depth: usize,
    remade: OnceLock<Results>,
}

/// A plane, or a batch's matrices, on the device and perhaps on the host too.
#[derive(Debug)]
pub(super) struct DevicePlane {
    /// It is only let go of once `host` is set.
    backing: Mutex<Option<Backing>>,
    host: OnceLock<Plane>,
}

#[derive(Clone, Debug)]
struct Backing {
    words: Resident,
    origin: Arc<Origin>,
    /// Its place among the results' planes, or `None` for the matrices.
    place: Option<usize>,
}

impl Origin {
    pub fn new(
        gpu: &Arc<Gpu>,
        exec: &Exec,
        tape: Arc<Tape>,
        len: usize,
        bindings: Bindings,
    ) -> Self {
        let inputs = bindings.planes.iter().filter_map(DevicePlane::of);
        let depths = inputs.filter_map(|input| Some(input.backing()?.origin.depth + 1));
        let (gpu, depth) = (Arc::clone(gpu), depths.max().unwrap_or(0));
        Self { gpu, tape, len, bindings, limits: exec.limits, depth, remade: OnceLock::new() }
    }

    /// What the run stored, still on the device.
    pub fn results(self, output: Output) -> Results {
        let origin = Arc::new(self);
        let remote = |words, place| {
            let backing = Mutex::new(Some(Backing { words, origin: Arc::clone(&origin), place }));
            Plane::Remote(Arc::new(DevicePlane { backing, host: OnceLock::new() }))
        };
        let planes = output.planes.into_iter().enumerate().map(|(place, stored)| match stored {
            Stored::Uniform(word) => Plane::Uniform(word),
            Stored::Dense(words) => remote(words, Some(place)),
        });
        let planes = planes.collect();
        Results { counts: output.counts, planes, transforms: remote(output.transforms, None) }
    }
}

impl Backing {
    fn remake(&self, exec: &Exec) -> Result<Plane> {
        let Origin { tape, len, bindings, limits, remade, .. } = &*self.origin;
        let results = match remade.get() {
            Some(results) => results,
            None => {
                let exec = Exec { limits: *limits, ..*exec };
                let inputs: Vec<_> = bindings.planes.iter().filter_map(DevicePlane::of).collect();
                DevicePlane::remake_all(&exec, &inputs)?;
                let disagreed = || Fault::Gpu("the CPU and the GPU disagreed".to_owned());
                let results = tape.run(&exec, *len, bindings)?.ok_or_else(disagreed)?;
                remade.get_or_init(|| results)
            }
        };
        Ok(self.place.map_or(&results.transforms, |place| &results.planes[place]).clone())
    }
}

impl DevicePlane {
    pub fn of(plane: &Plane) -> Option<&Self> {
        let Plane::Remote(remote) = plane else { return None };
        (&**remote as &dyn Any).downcast_ref()
    }

    fn backing(&self) -> Option<Backing> {
        self.backing.lock().clone()
    }

    fn unread(&self) -> Option<Backing> {
        self.backing().filter(|_| !self.is_on_host())
    }

    pub fn is_on_host(&self) -> bool {
        self.host.get().is_some()
    }

    /// Its words, if they are still on a device, and that device.
    pub fn resident(&self) -> Option<(Resident, Arc<Gpu>)> {
        self.backing().map(|Backing { words, origin, .. }| (words, Arc::clone(&origin.gpu)))
    }

    /// Frees its device memory, if it has been read back.
    pub fn release(&self) {
        if self.is_on_host() {
            let _freed = self.backing.lock().take();
        }
    }

    /// Reads planes back, on all threads.
    pub fn read_all(exec: &Exec, planes: &[&Self], traffic: &mut Traffic) -> Result<(), Error> {
        let unread: Vec<_> = planes.iter().filter_map(|&it| Some((it, it.unread()?))).collect();
        for group in unread.chunk_by(|a, b| Arc::ptr_eq(&a.1.origin.gpu, &b.1.origin.gpu)) {
            let words: Vec<_> = group.iter().map(|(_, backing)| &backing.words).collect();
            let buffers = group[0].1.origin.gpu.download(exec, &words, traffic)?;
            for ((plane, _), buffer) in group.iter().zip(buffers) {
                plane.host.get_or_init(|| buffer.into());
            }
        }
        Ok(())
    }

    /// Makes planes again on the CPU, from a device that cannot be read.
    pub fn remake_all(exec: &Exec, planes: &[&Self]) -> Result<()> {
        for plane in planes {
            if let Some(backing) = plane.unread() {
                let remade = backing.remake(exec)?;
                plane.host.get_or_init(|| remade);
            }
        }
        Ok(())
    }

    fn read_alone(&self) -> Option<Plane> {
        let (exec, backing) = (Exec::inline(), self.backing()?);
        match backing.origin.gpu.download(&exec, &[&backing.words], &mut Traffic::default()) {
            Ok(mut buffers) => buffers.pop().map(Plane::from),
            Err(_) => backing.remake(&exec).ok(),
        }
    }
}

impl Remote for DevicePlane {
    /// Jobs read their inputs back beforehand, so this mostly serves a host that asked for resident
    /// results. It uses no other thread, so those that wait for it cannot deadlock.
    fn words(&self) -> &[u32] {
        // Like any allocation of the standard library, it only fails for lack of host memory.
        let read = || self.read_alone().expect("out of memory for a result from the GPU");
        self.host.get_or_init(read).words().dense().unwrap_or_default()
    }
}
