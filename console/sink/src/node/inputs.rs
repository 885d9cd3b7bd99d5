//! What the console's run of a device's model takes from the device's past.

use tacit_learn::{Input, SavedModel};
use tacit_protocol::MISSING;

use super::NodeContext;

impl NodeContext<'_> {
    /// An input whose sensor is dead, and has not come back with these `readings`.
    pub(super) fn dead_input<'m>(
        &self,
        model: &'m SavedModel,
        readings: &[Option<i16>],
    ) -> Option<&'m Input> {
        let is_dead = |input: &Input| {
            let position = self.entry.channel_position(&input.name);
            position.is_some_and(|position| self.is_dead(position))
        };
        let mut inputs = model.inputs.iter().zip(readings);
        let found =
            inputs.find(|(input, reading)| reading.unwrap_or(MISSING) == MISSING && is_dead(input));
        found.map(|(input, _)| input)
    }

    /// Gives the loaded model the last reading of each input that reports only on change, such as a
    /// door's. That reading may be from before the model was loaded.
    pub(super) fn recall_inputs(&mut self, model: &SavedModel) {
        let Some(loaded) = &mut self.peer.foreign_model else {
            return;
        };
        for (place, input) in model.inputs.iter().enumerate() {
            if input.holds.is_some()
                && let Some(position) = self.entry.channel_position(&input.name)
                && let Some(Some(last)) = self.peer.last_readings.get(position)
            {
                let reading = input.encoding.reading(last.value);
                loaded.sampler.recall(place, last.heard, reading);
            }
        }
    }
}
