//! JSON that is made while it is written, so that a report's size does not add to a run's memory.

use std::io::{self, BufWriter, Write};

use serde::{Serialize, Serializer};

/// A JSON array of what an iterator gives.
pub(crate) struct Streamed<I>(pub I);

impl<I: Iterator<Item: Serialize> + Clone> Serialize for Streamed<I> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_seq(self.0.clone())
    }
}

/// Writes `document` as one line.
pub(crate) fn write_json(out: impl Write, document: &impl Serialize) -> io::Result<()> {
    let mut out = BufWriter::with_capacity(1 << 16, out);
    serde_json::to_writer(&mut out, document)?;
    writeln!(out).and_then(|()| out.flush())
}
