//! Devices without our firmware. The console runs their model, and counts what they
//! would have sent.

use tacit_lab::{ChannelEntry, Event, LetterCase};
use tacit_learn::Input;
use tacit_learn::run::Sample;
use tacit_protocol::ProgramId;
use tacit_protocol::program::ProgramKind;
use tacit_recording::NamedValue;
use tacit_recording::time::LabTime;

use super::NodeContext;
use super::health::Readings;
use super::samples::in_order;
use crate::context::Arrived;
use crate::effect::{Effect, LinkId, Refusal, Route};
use crate::foreign_model::{ForeignAnswer, ForeignModel, ForeignStep};

/// A Tasmota device with every sensor has about 40.
const MAX_CHANNELS: usize = 64;

impl NodeContext<'_> {
    pub fn hear_values(
        &mut self,
        route: Route,
        sample: &tacit_recording::Sample,
        arrived: LabTime,
    ) {
        let values = &sample.values;
        self.keep_columns(sample.columns.as_deref());
        let last_sample = self.peer.last_sample.as_ref();
        let time = in_order(arrived, last_sample.map(|last| last.time));
        let mut message = self.sort_into_channels(route.link, values);
        let raw = Vec::from_iter(message.iter().map(|value| value.unwrap_or(f64::NAN)));
        let row = self.entry.calibrated(time, &raw);
        for (mentioned, &calibrated) in message.iter_mut().zip(row.iter()) {
            *mentioned = mentioned.and(Some(calibrated));
        }
        if let Some(last_heard) = self.peer.last_heard {
            let silence = (time - last_heard).min(self.config.heartbeat);
            self.peer.longest_silence = self.peer.longest_silence.max(silence);
        }
        if self.peer.is_stale {
            // Its labels have stopped, so it may have been given a sketch that only streams.
            self.peer.own_label = None;
        }
        self.note_heard(route, time);
        self.peer.unlogged.streamed += 1;
        if self.peer.own_label.is_none() {
            self.run_model(time, &message);
        }
        // Under a model, the traffic is what a node with our firmware would have sent.
        let model = self.peer.foreign_model.as_ref();
        let is_quiet =
            model.is_some_and(ForeignModel::gives_answers) || self.runs(ProgramKind::Idle);
        self.peer.traffic.streamed += u64::from(!is_quiet);
        self.peer.traffic.sampled += 1;
        self.peer.note_readings(time, message.iter().copied());
        self.hear_signal(&row, time);
        let is_untimed = self.is_untimed;
        if !is_untimed {
            self.watch_sample(time, &row, Readings::Message(&message));
        }
        // A model knows a reading from when it came, and the log from when it was taken.
        let time = sample.own_time.unwrap_or(time);
        self.log_sample(Arrived { time, is_untimed }, raw);
    }

    fn keep_columns(&mut self, columns: Option<&[String]>) {
        if let Some(columns) = columns.filter(|&columns| columns != self.entry.columns) {
            self.entry.columns = columns.to_vec();
            self.effects.push(Effect::RosterChanged);
        }
    }

    /// Gives a value for each channel that `values` mentions. A name becomes a channel with its
    /// first reading.
    fn sort_into_channels(&mut self, link: LinkId, values: &[NamedValue]) -> Vec<Option<f64>> {
        let wanted = Vec::from_iter(
            values
                .iter()
                .map(|reading| (&*reading.name, &*reading.unit)),
        );
        let positions = ChannelEntry::find_all(&self.entry.channels, &wanted, LetterCase::Counts);

        let mut message = vec![None; self.entry.channels.len()];
        for (NamedValue { name, unit, value }, position) in values.iter().zip(positions) {
            if let Some(position) = position {
                let channel = &mut self.entry.channels[position];
                // Format 1 dropped units, and its models need their channels to go on.
                if channel.would_assume(unit) {
                    self.effects.push(Effect::AssumedUnit {
                        node: self.position,
                        channel: position,
                    });
                }
                if channel.learn_from(name, unit) {
                    self.effects.push(Effect::RosterChanged);
                }
                message[position] = Some(channel.in_own_unit(*value, unit));
            } else if !value.is_nan() {
                match self.add_channel(name, unit) {
                    Ok(()) => message.push(Some(*value)),
                    Err(why) => self.effects.push(Effect::Refused { link, why }),
                }
            }
        }
        message
    }

    fn add_channel(&mut self, name: &str, unit: &str) -> Result<(), Refusal> {
        let channel = ChannelEntry::beside(&self.entry.channels, name, unit);
        if self.entry.channels.len() >= MAX_CHANNELS {
            return Err(Refusal::TooManyChannels {
                node: self.entry.name.clone(),
                channel: channel.name,
                limit: MAX_CHANNELS,
            });
        }
        self.entry.channels.push(channel);
        self.announce_new_channels();
        Ok(())
    }

    fn run_model(&mut self, time: LabTime, message: &[Option<f64>]) {
        let Some(program) = self.wanted() else {
            return self.peer.note_program(ProgramId::FULL, time);
        };
        self.peer.note_program(program.id, time);
        let reading = |input: &Input| {
            let value = message[self.entry.channel_position(&input.name)?]?;
            Some(input.encoding.reading(value))
        };
        let readings: Vec<_> = program.model().inputs.iter().map(reading).collect();

        let loaded = self.peer.foreign_model.as_ref();
        if loaded.is_none_or(|model| model.id != program.stored.id) {
            self.peer.foreign_model = ForeignModel::load(&program, &self.config.time_zone);
        }
        let dead = self.dead_input(program.model(), &readings);
        self.recall_inputs(program.model());
        let Some(model) = &mut self.peer.foreign_model else {
            return self.believe(None, time);
        };
        if let Some(input) = dead {
            let step = model.fail(time, program.model(), input);
            return self.take_step(&step);
        }
        for step in model.hear(time, &readings) {
            self.take_step(&step);
        }
    }

    pub fn run_model_until_now(&mut self) {
        if !self.peer.is_stale
            && let Some(model) = &mut self.peer.foreign_model
        {
            for step in model.pass_time(self.now.lab) {
                self.take_step(&step);
            }
        }
    }

    fn take_step(&mut self, step: &ForeignStep) {
        match step {
            ForeignStep::Answer(answer) => self.take_answer(answer),
            ForeignStep::Sample(sample) => self.take_foreign_sample(sample),
        }
    }

    fn take_foreign_sample(&mut self, sample: &Sample) {
        let running = self.running();
        let loaded = self.peer.foreign_model.as_ref().map(|model| &model.id);
        // Its next message loads the model that it has been given since.
        let Some(program) = running.filter(|program| Some(&program.stored.id) == loaded) else {
            return;
        };
        let mut values = vec![f64::NAN; self.entry.channels.len()];
        for (input, &reading) in program.model().inputs.iter().zip(&sample.readings) {
            if let Some(position) = self.entry.channel_position(&input.name) {
                values[position] = input.encoding.value(reading);
            }
        }
        self.believe(None, sample.time);
        self.contribute_readings(sample.time, values);
    }

    fn take_answer(&mut self, step: &ForeignAnswer) {
        for centre in &step.moved_centres {
            self.hear_centre(centre, step.time);
        }
        let event = match &self.peer.last_answer {
            None => Event::First,
            Some(last) if last.answer != step.answer || step.part_moved => Event::Change,
            // The same label may mean another class under a new model.
            Some(_) if self.peer.traffic.changes == 0 => Event::Change,
            Some(_) => return,
        };
        let part = Some(&step.part).filter(|_| step.answer.failed_channel == 0);
        self.believe_answer(step.answer, part, step.time, step.time);
        self.contribute_part(step.time, part);
        self.peer.traffic.changes += 1;
        self.log(event, step.time, "in the console".to_owned());
    }
}
