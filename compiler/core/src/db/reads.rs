//! Records what a query reads while it runs. Salsa keeps such a record too, but only in memory and in
//! private, so the cache cannot use it.

use std::cell::RefCell;
use std::sync::{Arc, OnceLock};

use datac_host::fingerprint::Fingerprint;
use foldhash::HashSet;

use super::Input;

/// One thing that a query's result depends on.
pub(crate) enum Read {
    Input(Input, Fingerprint),
    /// The value of a boundary query, whatever that read to work it out.
    Boundary {
        name: &'static str,
        arguments: Vec<u8>,
        value: Fingerprint,
    },
    /// All that another query read, in order. `id` is set once the cache has the list.
    Query {
        reads: Vec<Arc<Read>>,
        id: OnceLock<Fingerprint>,
    },
}

/// A value that can be had only by recording what it depends on.
pub(crate) struct Traced<T> {
    value: T,
    depends_on: Arc<Read>,
}

#[derive(Default)]
struct Frame {
    reads: Vec<Arc<Read>>,
    seen: HashSet<*const Read>,
}

thread_local! {
    /// That of the innermost query running on this thread.
    static FRAME: RefCell<Option<Frame>> = const { RefCell::new(None) };
}

/// Puts the outer query's frame back, even after a panic.
struct Outer(Option<Frame>);

impl Drop for Outer {
    fn drop(&mut self) {
        FRAME.set(self.0.take());
    }
}

/// What `work` gives and what it reads. The running query, if any, does not come to depend on either.
pub(super) fn recording<T>(work: impl FnOnce() -> T) -> (T, Vec<Arc<Read>>) {
    let _outer = Outer(FRAME.replace(Some(Frame::default())));
    (work(), FRAME.take().unwrap_or_default().reads)
}

pub(crate) fn traced<T>(work: impl FnOnce() -> T) -> Traced<T> {
    let (value, reads) = recording(work);
    Traced::new(value, Read::Query { reads, id: OnceLock::new() })
}

impl Read {
    /// Makes the running query depend on this.
    pub(super) fn record(self: &Arc<Self>) {
        FRAME.with_borrow_mut(|frame| {
            if let Some(frame) = frame
                && frame.seen.insert(Arc::as_ptr(self))
            {
                frame.reads.push(self.clone());
            }
        });
    }
}

impl<T> Traced<T> {
    pub(crate) fn new(value: T, depends_on: Read) -> Self {
        Self { value, depends_on: Arc::new(depends_on) }
    }

    pub(crate) fn read(&self) -> &T {
        self.depends_on.record();
        &self.value
    }

    /// The value, for a caller that depends on `stand_in`, its fingerprint, instead.
    pub(crate) fn read_through(&self, stand_in: &Traced<Fingerprint>) -> &T {
        stand_in.depends_on.record();
        &self.value
    }

    pub(crate) fn map_read(self, depends_on: impl FnOnce(&T) -> Read) -> Self {
        Self { depends_on: Arc::new(depends_on(&self.value)), ..self }
    }
}

/// An equal value spares its readers from running again, whatever it was made from.
impl<T: PartialEq> PartialEq for Traced<T> {
    fn eq(&self, other: &Self) -> bool {
        self.value == other.value
    }
}
