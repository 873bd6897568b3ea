//! A suite on its way to the engine, whose start can be read while the engine is being built.

use std::sync::atomic::{AtomicBool, Ordering};

use crsr_kill::BLOCK;
use crsr_xacml::Result;
use crsr_xacml::response::Case;
use crsr_xacml::suite::{Batch, Suite};

/// The most batches that are held before the engine is ready, which bounds memory.
const MAX_READ_AHEAD: usize = 16;

type Read<'s> = Box<dyn FnOnce() -> Result<Vec<Case>> + Send + 's>;

/// The requests of a [`Suite`], in order.
pub struct Stream<'s> {
    pub(super) suite: &'s Suite,
    early: Vec<Result<Vec<Case>>>,
    rest: Box<dyn Iterator<Item = Result<Batch>> + Send + 's>,
}

impl<'s> Stream<'s> {
    /// A stream of which nothing has been read.
    pub fn new(suite: &'s Suite) -> Self {
        Self { suite, early: Vec::new(), rest: Box::new(suite.batches(BLOCK).fuse()) }
    }

    /// Does `work`, which keeps one thread busy, and reads ahead on another for as long as it takes.
    pub fn read_during<T: Send>(&mut self, work: impl FnOnce() -> T + Send) -> T {
        let is_done = AtomicBool::new(false);
        let work = || {
            let result = work();
            is_done.store(true, Ordering::Relaxed);
            result
        };
        let read = || {
            while !is_done.load(Ordering::Relaxed)
                && self.early.len() < MAX_READ_AHEAD
                && let Some(batch) = self.rest.next()
            {
                self.early.push(batch.and_then(Batch::read));
            }
        };
        rayon::join(work, read).0
    }

    pub(super) fn batches(self) -> impl Iterator<Item = Read<'s>> + Send {
        let early = self.early.into_iter().map(|cases| Box::new(move || cases) as Read<'s>);
        early.chain(self.rest.map(|batch| Box::new(move || batch?.read()) as Read<'s>))
    }
}
