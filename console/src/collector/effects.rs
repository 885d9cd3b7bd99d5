//! Running the sink, and carrying out what it asks for.

use tacit_lab::ChannelEntry;
use tacit_sink::{Effect, LabContext, Sink};

use super::Collector;

impl Collector {
    /// Runs `act` on the sink at the present time, and carries out what it asks for.
    pub(super) fn with_sink(&mut self, act: impl FnOnce(&mut Sink, &mut LabContext)) {
        let mut context = LabContext {
            config: &self.lab.config,
            roster: &mut self.lab.roster,
            now: self.clock.now(),
            is_clock_trusted: self.clock.is_trusted(),
        };
        act(&mut self.sink, &mut context);
        for effect in self.sink.take_effects() {
            self.carry_out(effect);
        }
    }

    fn carry_out(&mut self, effect: Effect) {
        let nodes = &self.lab.roster.nodes;
        let writer = &mut self.journal.writer;
        match effect {
            Effect::Acknowledge(route, ack) if self.clock.is_wall() => {
                self.unsent_acks.push((route, ack))
            }
            // A replay's clock does not wait for the disk, and a replay can be run again.
            Effect::Acknowledge(route, packet) | Effect::Send(route, packet) => {
                self.links.send(&route, &packet)
            }
            Effect::Sample { node, time, values } => {
                writer.push_sample(&self.lab, &nodes[node], time, &values)
            }
            Effect::UntimedSample { node, time, values } => {
                writer.push_untimed_sample(&self.lab, &nodes[node], time, &values)
            }
            Effect::History {
                node,
                block,
                rows,
                is_untimed,
            } => writer.push_history(&self.lab, &nodes[node], &block, &rows, is_untimed),
            // With no collection under way, a row would read as a collector that was killed.
            Effect::Report(_) if self.started.is_none() => {}
            Effect::Report(row) => self.journal.log(&self.lab, row),
            Effect::RosterChanged => self.is_roster_unsaved = true,
            Effect::NewChannels { node } => writer.note_new_channels(&nodes[node]),
            Effect::NewName { node } => writer.note_new_name(&self.lab, &nodes[node]),
            Effect::AssumedUnit { node, channel } => {
                let node = &nodes[node];
                let ChannelEntry { name, unit, .. } = &node.channels[channel];
                self.warnings.add(format!(
                    "`{name}` of {} is in {unit}. Its earlier rows were logged without their \
                     unit, so check that they are too",
                    node.name
                ));
            }
            Effect::Truth { node, class } => self.take_stand_in_truth(node, class),
            Effect::Refused { link, why } => self.links.count_refusal(link, &why.to_string()),
        }
    }
}
