//! The sink's models in one fold of a test.

use tacit_learn::fusion::SinkFit;
use tacit_learn::{Kind, Model};
use tacit_protocol::Label;
use tacit_recording::Dataset;

use crate::Error;

/// Every kind, trained on one fold's complete data.
pub(crate) struct SinkFold {
    fit: SinkFit,
    models: Vec<Model>,
    /// The rising rows that it is tested on.
    pub asked: Vec<usize>,
}

impl SinkFold {
    /// `after_model` is called once for each of `kinds`, and may cancel.
    pub fn train(
        fit: SinkFit,
        kinds: &[Kind],
        asked: Vec<usize>,
        after_model: impl Fn() -> Result<(), Error>,
    ) -> Result<Self, Error> {
        let mut models = Vec::new();
        for &kind in kinds {
            models.push(fit.train(kind));
            after_model()?;
        }
        Ok(Self { fit, models, asked })
    }

    /// For each model, its labels of the asked rows, from the readings that the sink `held`.
    pub fn answers(&self, held: &Dataset) -> Vec<Vec<Label>> {
        let features = self.fit.features(held, &self.asked);
        let answer = |model| SinkFit::labels(model, &features);
        self.models.iter().map(answer).collect()
    }
}
