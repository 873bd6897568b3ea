//! Summaries of measured numbers, in constant memory.

use std::sync::Arc;

use crate::value::Value;

/// The numbers that one timer or measure gave. Without any, all its figures are 0.
#[derive(Clone, Debug, Default, serde::Serialize)]
#[allow(missing_docs, reason = "the words that expressions use")]
pub struct Metric {
    pub contract: Arc<str>,
    pub name: Arc<str>,
    pub count: i64,
    pub sum: f64,
    pub min: f64,
    pub max: f64,
    pub mean: f64,
}

impl Metric {
    pub(super) fn add(&mut self, sample: f64) {
        (self.min, self.max) =
            if self.count == 0 { (sample, sample) } else { (self.min.min(sample), self.max.max(sample)) };
        self.count += 1;
        self.sum += sample;
        self.mean = self.sum / self.count as f64;
    }

    pub(super) fn value(&self) -> Value {
        let figures = [("sum", self.sum), ("min", self.min), ("max", self.max), ("mean", self.mean)];
        let figures = figures.into_iter().map(|(name, figure)| (name.into(), figure.into()));
        Value::Map(figures.chain([("count".into(), Value::Int(self.count))]).collect())
    }
}
