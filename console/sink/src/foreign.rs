//! Boards without our firmware. The console runs their model, and counts what they would have sent.

use tacit_lab::time::Millis;
use tacit_lab::{ChannelEntry, Event, NodeEntry, names};
use tacit_node::Inference;
use tacit_protocol::MISSING;
use tacit_protocol::program::FULL_ID;
use tacit_protocol::uplink::Centre;

use super::shadow::Shadow;
use super::{Effect, Route, Sink, Turn, World};

/// A Tasmota device with every sensor has about 40.
const MAX_CHANNELS: usize = 64;

impl Sink {
    /// Takes named values. The address of `route` is the board's identity, and `name` is what a new one is
    /// called.
    pub fn hear_values(
        &mut self,
        world: &mut World,
        route: Route,
        name: &str,
        values: &[(String, f64)],
        time: Millis,
    ) {
        self.roll_calls.remove(&route.link);
        let known = self.by_source.get(&*route.address).copied();
        let Some(position) = known.or_else(|| {
            let entry = NodeEntry {
                name: names::tidy(name),
                source: Some(route.address.to_string()),
                ..NodeEntry::default()
            };
            let position = self.enrol(world, route.link, entry)?;
            self.by_source.insert(route.address.to_string(), position);
            Some(position)
        }) else {
            return;
        };
        self.with_node(world, position, |turn| {
            turn.hear_values(route, values, time)
        });
    }
}

impl Turn<'_> {
    fn hear_values(&mut self, route: Route, values: &[(String, f64)], time: Millis) {
        let mut row = vec![f64::NAN; self.entry.channels.len()];
        for (name, value) in values {
            let (name, channels) = (ChannelEntry::free_name(&[], name), &mut self.entry.channels);
            if let Some(position) = channels
                .iter()
                .position(|channel| names::same(&channel.name, &name))
            {
                row[position] = *value;
            } else if channels.len() < MAX_CHANNELS {
                channels.push(ChannelEntry {
                    name,
                    unit: String::new(),
                    encoding: None,
                });
                row.push(*value);
                self.effects.extend([
                    Effect::NewChannels {
                        node: self.position,
                    },
                    Effect::Roster,
                ]);
            } else {
                let why = format!(
                    "`{}` has more than {MAX_CHANNELS} channels, and `{name}` is left out",
                    self.entry.name
                );
                self.effects.push(Effect::Refused {
                    link: route.link,
                    why,
                });
            }
        }
        let silence = self
            .peer
            .heard
            .map_or(0, |heard| time - heard)
            .min(self.config.heartbeat.0);
        self.peer.longest_silence = self.peer.longest_silence.max(silence);
        self.peer.route = Some(route);
        self.note_heard(time);
        self.peer.unlogged.0 += 1;
        self.run_model(time, &row);
        // Under a model, the traffic is what a node with our firmware would have sent.
        self.peer.traffic.streamed += u64::from(self.peer.shadow.is_none());
        self.peer.traffic.sampled += 1;
        self.log_sample(time, row);
    }

    fn run_model(&mut self, time: Millis, row: &[f64]) {
        let Some(program) = self.wanted() else {
            return self.peer.note_program(FULL_ID, time);
        };
        self.peer.note_program(program.id, time);
        if self.peer.shadow.is_none() {
            self.peer.shadow = Shadow::new(&program);
        }
        let Some(shadow) = &mut self.peer.shadow else {
            return self.believe(None, time);
        };
        let model = &program.stored.model;
        // Some devices publish one value at a time, so a value holds for as long as a run of samples does.
        self.peer.held_values.resize(row.len(), (0, f64::NAN));
        for (held, &value) in self
            .peer
            .held_values
            .iter_mut()
            .zip(row)
            .filter(|(_, value)| !value.is_nan())
        {
            *held = (time, value);
        }
        let oldest = time - model.period_ms * Millis::from(tacit_protocol::GAP_PERIODS);
        let readings = model.inputs.iter().map(|input| {
            let position = self
                .entry
                .channels
                .iter()
                .position(|channel| names::same(&channel.name, &input.name))?;
            let (heard, value) = self.peer.held_values[position];
            Some(input.encoding.reading(value))
                .filter(|&reading| reading != MISSING && heard >= oldest)
        });
        let Some(readings) = readings.collect::<Option<Vec<_>>>() else {
            return self.believe(None, time);
        };
        let step = shadow.step(time, model.period_ms, &readings);
        let moved = (0..u16::BITS as u8).filter(|cluster| step.moved_centres >> cluster & 1 == 1);
        let centre = |cluster| Centre {
            program: program.id,
            cluster,
            readings: shadow.inference.centre(cluster),
        };
        for centre in moved.map(centre).collect::<Vec<_>>() {
            self.hear_centre(&centre, time);
        }
        let before = self.peer.belief.as_ref().map(|belief| belief.answer);
        if before != Some(step.answer) || self.peer.traffic.changes == 0 {
            self.believe_answer(step.answer, time, time);
            self.peer.traffic.changes += 1;
            self.log(
                if before.is_some() {
                    Event::Change
                } else {
                    Event::First
                },
                time,
                "in the console".to_owned(),
            );
        }
    }
}
