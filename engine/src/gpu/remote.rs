//! Planes that are on the device.
//!
//! Each remembers the work that made it. So even if the device is lost, whoever holds one can still
//! read the right words: the CPU makes them again.

use std::any::Any;
use std::sync::{Arc, OnceLock};

use parking_lot::Mutex;
use pcg_kernels::geometry::{Plane, Remote};
use pcg_kernels::tape::Results;
use pcg_kernels::{Exec, Fault, Limits, Result};
use pcg_shaders::{Error, Gpu, Output, Resident, Stored, Traffic};

use super::Work;

/// One run on the device.
#[derive(Debug)]
pub(super) struct Origin {
    gpu: Arc<Gpu>,
    /// Those of its inputs that were on the device hold none of that memory.
    work: Work,
    limits: Limits,
    /// How many runs before it are remembered through its inputs.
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
    /// The input of an [`Origin`] has none.
    words: Option<Resident>,
    origin: Arc<Origin>,
    /// Its place among the results' planes, or `None` for the matrices.
    place: Option<usize>,
}

impl Origin {
    pub fn new(gpu: &Arc<Gpu>, exec: &Exec, mut work: Work) -> Self {
        let mut depth = 0;
        for plane in &mut work.bindings.planes {
            if let Some(backing) = DevicePlane::of(plane).and_then(DevicePlane::backing) {
                depth = depth.max(backing.origin.depth + 1);
                *plane = Backing { words: None, ..backing }.into();
            }
        }
        Self { gpu: Arc::clone(gpu), work, limits: exec.limits, depth, remade: OnceLock::new() }
    }

    /// What the run stored, still on the device.
    pub fn results(self, Output { counts, planes, transforms, tallies }: Output) -> Results {
        let origin = Arc::new(self);
        let remote = |words, place| {
            Backing { words: Some(words), origin: Arc::clone(&origin), place }.into()
        };
        let planes = planes.into_iter().enumerate().map(|(place, stored)| match stored {
            Stored::Uniform(word) => Plane::Uniform(word),
            Stored::Dense(words) => remote(words, Some(place)),
        });
        let transforms = transforms.map(|words| remote(words, None));
        Results { counts, planes: planes.collect(), transforms, tallies }
    }
}

impl From<Backing> for Plane {
    fn from(backing: Backing) -> Self {
        Self::Remote(Arc::new(DevicePlane {
            backing: Mutex::new(Some(backing)),
            host: OnceLock::new(),
        }))
    }
}

impl Backing {
    fn remake(&self, exec: &Exec) -> Result<Plane> {
        let Origin { work, limits, remade, .. } = &*self.origin;
        let disagreed = || Fault::Gpu("the CPU and the GPU disagreed".to_owned());
        let results = match remade.get() {
            Some(results) => results,
            None => {
                let exec = Exec { limits: *limits, ..*exec };
                DevicePlane::remake_all(&exec, &work.bindings.planes)?;
                let results = work.run(&exec)?.ok_or_else(disagreed)?;
                remade.get_or_init(|| results)
            }
        };
        let plane = self.place.map_or(results.transforms.as_ref(), |it| results.planes.get(it));
        plane.cloned().ok_or_else(disagreed)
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

    pub fn is_on_host(&self) -> bool {
        self.host.get().is_some()
    }

    /// Its words, if they are still on a device, and that device.
    pub fn resident(&self) -> Option<(Resident, Arc<Gpu>)> {
        let backing = self.backing.lock();
        backing.as_ref().and_then(|it| Some((it.words.clone()?, Arc::clone(&it.origin.gpu))))
    }

    /// How much of a device's memory it is.
    pub fn bytes(&self) -> u64 {
        let words =
            self.backing.lock().as_ref().and_then(|it| it.words.as_ref().map(Resident::words));
        (words.unwrap_or(0) * size_of::<u32>()) as u64
    }

    /// Frees its device memory, if it has been read back.
    pub fn release(&self) {
        if self.is_on_host() {
            let _freed = self.backing.lock().take();
        }
    }

    /// Reads planes back, on all threads.
    pub fn read_all(exec: &Exec, planes: &[Plane]) -> Result<(), Error> {
        let unread = planes.iter().filter_map(Self::of).filter(|it| !it.is_on_host());
        let unread = Vec::from_iter(unread.filter_map(|it| Some((it, it.resident()?))));
        for group in unread.chunk_by(|a, b| Arc::ptr_eq(&a.1.1, &b.1.1)) {
            let _span = tracing::debug_span!("reading back").entered();
            let words = Vec::from_iter(group.iter().map(|(_, (words, _))| words));
            let buffers = group[0].1.1.download(exec, &words, &mut Traffic::default())?;
            for ((plane, _), buffer) in group.iter().zip(buffers) {
                plane.host.get_or_init(|| buffer.into());
            }
        }
        Ok(())
    }

    /// Makes planes again on the CPU, from a device that cannot be read.
    pub fn remake_all(exec: &Exec, planes: &[Plane]) -> Result<()> {
        for plane in planes.iter().filter_map(Self::of) {
            if let Some(backing) = plane.backing().filter(|_| !plane.is_on_host()) {
                let remade = backing.remake(exec)?;
                plane.host.get_or_init(|| remade);
            }
        }
        Ok(())
    }

    fn read_alone(&self) -> Option<Plane> {
        let (exec, backing) = (Exec::inline(), self.backing()?);
        let read =
            |words| backing.origin.gpu.download(&exec, &[words], &mut Traffic::default()).ok();
        match backing.words.as_ref().and_then(read) {
            Some(mut buffers) => buffers.pop().map(Plane::from),
            None => backing.remake(&exec).ok(),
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
