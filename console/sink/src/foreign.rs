//! Boards without our firmware. The console runs their model, and counts what they would have sent.

use tacit_lab::{ChannelEntry, Event, NodeEntry, names};
use tacit_learn::Input;
use tacit_learn::run::{ModelRunner, Sample, Sampler};
use tacit_node::Inference;
use tacit_protocol::ProgramId;
use tacit_protocol::uplink::Centre;
use tacit_recording::time::{LabTime, Length};

use super::{Effect, LabContext, NodeContext, Program, Route, Sink};

/// A Tasmota device with every sensor has about 40.
const MAX_CHANNELS: usize = 64;

/// The console's run of a model, in the place of a device that cannot run it.
pub struct ForeignModel {
    program: ProgramId,
    sampler: Sampler,
    runner: ModelRunner,
}

impl ForeignModel {
    /// `None` for a program that gives no labels.
    fn load(program: &Program) -> Option<Self> {
        let model = &program.stored.model;
        Some(Self {
            program: program.id,
            sampler: Sampler::new(model.inputs.len(), model.period),
            runner: model.runner().ok()?,
        })
    }
}

impl Sink {
    /// Takes named values, where NaN is a sensor that failed. The address of `route` is the board's identity, and `name` is what a new one is
    /// called.
    pub fn hear_values(
        &mut self,
        context: &mut LabContext,
        route: Route,
        name: &str,
        values: &[(String, f64)],
        time: LabTime,
    ) {
        self.roll_calls.remove(&route.link);
        let known = self.by_source.get(&*route.address).copied();
        let Some(position) = known.or_else(|| {
            let entry = NodeEntry {
                name: names::tidy(name),
                source: Some(route.address.to_string()),
                ..NodeEntry::default()
            };
            let position = self.enrol(context, route.link, entry)?;
            self.by_source.insert(route.address.to_string(), position);
            Some(position)
        }) else {
            return;
        };
        self.with_node(context, position, |node| {
            node.hear_values(route, values, time)
        });
    }
}

impl NodeContext<'_> {
    fn hear_values(&mut self, route: Route, values: &[(String, f64)], time: LabTime) {
        let mut message = vec![None; self.entry.channels.len()];
        for (name, value) in values {
            let (name, channels) = (ChannelEntry::free_name(&[], name), &mut self.entry.channels);
            if let Some(position) = channels
                .iter()
                .position(|channel| names::same(&channel.name, &name))
            {
                message[position] = Some(*value);
            } else if value.is_nan() {
                // It becomes a channel with its first reading.
            } else if channels.len() < MAX_CHANNELS {
                channels.push(ChannelEntry {
                    name,
                    unit: String::new(),
                    encoding: None,
                });
                message.push(Some(*value));
                self.effects.extend([
                    Effect::NewChannels {
                        node: self.position,
                    },
                    Effect::RosterChanged,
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
            .map_or(Length::ZERO, |heard| time - heard)
            .min(self.config.heartbeat);
        self.peer.longest_silence = self.peer.longest_silence.max(silence);
        self.peer.route = Some(route);
        self.note_heard(time);
        self.peer.unlogged.0 += 1;
        self.run_model(time, &message);
        // Under a model, the traffic is what a node with our firmware would have sent.
        self.peer.traffic.streamed += u64::from(self.peer.foreign_model.is_none());
        self.peer.traffic.sampled += 1;
        let row = message.into_iter().map(|value| value.unwrap_or(f64::NAN));
        self.log_sample(time, row.collect());
    }

    /// `message` has a value for each of the device's channels that it mentions.
    fn run_model(&mut self, time: LabTime, message: &[Option<f64>]) {
        let Some(program) = self.wanted() else {
            return self.peer.note_program(ProgramId::FULL, time);
        };
        self.peer.note_program(program.id, time);
        if self.peer.foreign_model.is_none() {
            self.peer.foreign_model = ForeignModel::load(&program);
        }
        let Some(model) = &mut self.peer.foreign_model else {
            return self.believe(None, time);
        };
        let reading = |input: &Input| {
            let mut channels = self.entry.channels.iter();
            let position = channels.position(|channel| names::same(&channel.name, &input.name))?;
            message[position].map(|value| input.encoding.reading(value))
        };
        let readings: Vec<_> = program.stored.model.inputs.iter().map(reading).collect();
        for sample in model.sampler.hear(time, &readings) {
            self.step_model(&sample);
        }
    }

    /// Steps the model on held values, for the periods in which the device said nothing.
    pub(super) fn run_model_until_now(&mut self) {
        let model = self
            .peer
            .foreign_model
            .as_mut()
            .filter(|_| !self.peer.is_stale);
        let Some(model) = model else { return };
        for sample in model.sampler.pass_time(self.now.lab) {
            self.step_model(&sample);
        }
    }

    fn step_model(&mut self, sample: &Sample) {
        let Some(model) = &mut self.peer.foreign_model else {
            return;
        };
        let step = model.runner.step_sample(sample);
        let moved = (0..u16::BITS as u8).filter(|cluster| step.moved_centres >> cluster & 1 == 1);
        let centre = |cluster| Centre {
            program: model.program,
            cluster,
            readings: model.runner.inference().centre(cluster),
        };
        for centre in moved.map(centre).collect::<Vec<_>>() {
            self.hear_centre(&centre, sample.time);
        }

        let before = self.peer.last_answer.as_ref().map(|last| last.answer);
        if before != Some(step.answer) || self.peer.traffic.changes == 0 {
            self.believe_answer(step.answer, sample.time, sample.time);
            self.peer.traffic.changes += 1;
            let event = if before.is_some() {
                Event::Change
            } else {
                Event::First
            };
            self.log(event, sample.time, "in the console".to_owned());
        }
    }
}
