//! `--trace FILE`: the engine's spans as Chrome trace events, which Perfetto opens.
//!
//! Each span is named for the nodes that it ran, which only its `name` field holds.

use std::fmt;
use std::num::NonZeroU64;
use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};
use std::thread::{self, ThreadId};
use std::time::{Duration, Instant};

use anyhow::Result;
use indexmap::IndexMap;
use parking_lot::Mutex;
use serde_json::json;
use tracing::field::Field;
use tracing::span::{Attributes, Id, Record};
use tracing::{Event, Metadata, Subscriber};

use crate::exit::misuse;
use crate::files;

/// Later spans are counted but not kept, so that a long bake's trace stays small enough to open.
const MOST_SPANS: usize = 500_000;

static RECORDER: OnceLock<Arc<Recorder>> = OnceLock::new();

struct Recorder {
    path: Option<PathBuf>,
    began: Instant,
    timeline: Mutex<Timeline>,
}

#[derive(Default)]
struct Timeline {
    spans: Vec<Span>,
    dropped: usize,
    /// Their names, in order of first appearance.
    threads: IndexMap<ThreadId, String>,
}

struct Span {
    kind: &'static str,
    name: Option<String>,
    thread: usize,
    start: Duration,
    end: Duration,
}

/// Records from now on. Only the first call has an effect.
pub fn start(path: &Path) -> Result<()> {
    let is_document = |text: String| text.contains("\"formatVersion\"");
    if path.is_file() && files::read_text(path).is_ok_and(is_document) {
        return Err(misuse(format!("--trace would replace {}, a graph or world", path.display())));
    }
    recorder(Some(path));
    Ok(())
}

fn recorder(path: Option<&Path>) -> &'static Recorder {
    RECORDER.get_or_init(|| {
        let (path, began) = (path.map(Into::into), Instant::now());
        let recorder = Arc::new(Recorder { path, began, timeline: Mutex::default() });
        _ = tracing::subscriber::set_global_default(recorder.clone());
        recorder
    })
}

/// Does `work`, and gives each of its jobs' number of runs and total time, by name. Recording stays
/// on afterwards.
pub fn job_times<T>(work: impl FnOnce() -> T) -> (T, IndexMap<String, (usize, Duration)>) {
    let timeline = &recorder(None).timeline;
    let earlier = timeline.lock().spans.len();
    let (result, mut jobs) = (work(), IndexMap::new());
    for span in timeline.lock().spans[earlier..].iter().filter(|span| span.kind == "job") {
        let (runs, time) =
            jobs.entry(span.name.clone().unwrap_or_default()).or_insert((0, Duration::ZERO));
        *runs += 1;
        *time += span.end - span.start;
    }
    (result, jobs)
}

/// Writes what was recorded, if anything was asked for.
pub fn finish() -> Result<()> {
    let Some(recorder) = RECORDER.get() else { return Ok(()) };
    let Some(path) = &recorder.path else { return Ok(()) };
    let timeline = recorder.timeline.lock();
    let threads = timeline.threads.values().enumerate().map(|(thread, name)| {
        json!({ "name": "thread_name", "ph": "M", "pid": 1, "tid": thread + 1, "args": { "name": name } })
    });
    let microseconds = |time: Duration| time.as_nanos() as f64 / 1e3;
    let spans = timeline.spans.iter().map(|it| {
        json!({
            "name": it.name.as_deref().unwrap_or(it.kind), "cat": it.kind, "ph": "X", "pid": 1,
            "tid": it.thread + 1, "ts": microseconds(it.start), "dur": microseconds(it.end - it.start),
        })
    });
    let events =
        threads.chain(spans).map(|event| event.to_string()).collect::<Vec<_>>().join(",\n");
    let dropped = timeline.dropped;
    let text = format!(
        "{{\"traceEvents\":[\n{events}\n],\"otherData\":{{\"droppedSpans\":{dropped}}}}}\n"
    );
    files::write(path, text.as_bytes())
}

/// The engine enters a span as it makes it, so a span's id is just its place, counted from 1.
impl Subscriber for Recorder {
    fn enabled(&self, metadata: &Metadata) -> bool {
        metadata.is_span() && metadata.target().starts_with("pcg_")
    }

    fn new_span(&self, attributes: &Attributes) -> Id {
        let mut name = None;
        attributes
            .record(&mut |_: &Field, value: &dyn fmt::Debug| name = Some(format!("{value:?}")));
        let (current, mut timeline) = (thread::current(), self.timeline.lock());
        if timeline.spans.len() == MOST_SPANS {
            timeline.dropped += 1;
            return Id::from_non_zero_u64(NonZeroU64::MAX);
        }
        let entry = timeline.threads.entry(current.id());
        let (thread, start) = (entry.index(), self.began.elapsed());
        entry.or_insert_with(|| current.name().unwrap_or("unnamed").to_owned());
        let kind = attributes.metadata().name();
        timeline.spans.push(Span { kind, name, thread, start, end: start });
        Id::from_u64(timeline.spans.len() as u64)
    }

    fn exit(&self, id: &Id) {
        let end = self.began.elapsed();
        if let Some(span) = self.timeline.lock().spans.get_mut(id.into_u64() as usize - 1) {
            span.end = end;
        }
    }

    fn enter(&self, _: &Id) {}
    fn record(&self, _: &Id, _: &Record) {}
    fn record_follows_from(&self, _: &Id, _: &Id) {}
    fn event(&self, _: &Event) {}
}
