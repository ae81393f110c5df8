//! Pools a table's strings in batches, on another core if there is one, while its rows are being encoded.

use std::borrow::Cow;
use std::sync::mpsc::{SyncSender, sync_channel};
use std::thread::{self, Scope, ScopedJoinHandle};

use super::pool::Pool;

const BATCH: usize = 2048;
const BATCHES_WAITING: usize = 16;

type Batch<'t> = Vec<Cow<'t, [u8]>>;

/// A guess at a table's strings. An array that outgrows it is copied, which touches twice the memory.
#[derive(Clone, Copy)]
pub(super) struct Expected {
    pub(super) strings: usize,
    pub(super) different: usize,
    pub(super) bytes: usize,
}

pub(super) struct Pooled {
    pub(super) pool: Pool,
    /// One for each string that was added, in that order.
    pub(super) offsets: Vec<u32>,
}

enum Worker<'scope, 't> {
    Here(Pooled),
    Beside(SyncSender<Batch<'t>>, ScopedJoinHandle<'scope, Pooled>),
}

pub(super) struct Strings<'scope, 't> {
    batch: Batch<'t>,
    worker: Worker<'scope, 't>,
}

impl<'scope, 't: 'scope> Strings<'scope, 't> {
    pub(super) fn new(expected: Expected, other_core: Option<&'scope Scope<'scope, '_>>) -> Self {
        let start = move || Pooled {
            pool: Pool::with_capacity(expected.different, expected.bytes),
            offsets: Vec::with_capacity(expected.strings),
        };
        let beside = other_core.and_then(|scope| {
            let (sender, batches) = sync_channel::<Batch<'t>>(BATCHES_WAITING);
            let work = move || {
                let mut pooled = start();
                batches.iter().for_each(|batch| pooled.pool.add_all(&batch, &mut pooled.offsets));
                pooled
            };
            Some(Worker::Beside(sender, thread::Builder::new().spawn_scoped(scope, work).ok()?))
        });
        Self { batch: Vec::new(), worker: beside.unwrap_or_else(|| Worker::Here(start())) }
    }

    #[inline]
    pub(super) fn add(&mut self, text: Cow<'t, [u8]>) {
        self.batch.push(text);
        if self.batch.len() == BATCH {
            self.hand_on();
        }
    }

    fn hand_on(&mut self) {
        match &mut self.worker {
            Worker::Here(pooled) => {
                pooled.pool.add_all(&self.batch, &mut pooled.offsets);
                self.batch.clear();
            }
            // If the thread has panicked, `finish` passes that on.
            Worker::Beside(sender, _) => {
                _ = sender.send(std::mem::replace(&mut self.batch, Vec::with_capacity(BATCH)))
            }
        }
    }

    pub(super) fn finish(mut self) -> Pooled {
        self.hand_on();
        match self.worker {
            Worker::Here(pooled) => pooled,
            Worker::Beside(sender, thread) => {
                drop(sender);
                thread.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))
            }
        }
    }
}
