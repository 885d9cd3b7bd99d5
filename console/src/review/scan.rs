//! Reading a node's log a day at a time into its [`Overview`], and keeping up as it grows.

use color_eyre::eyre::Result;
use jiff::civil::Date;
use tacit_lab::time::{ALWAYS, DAY, Millis};
use tacit_lab::{Lab, Mark, NodeEntry, Timeline, names};
use tacit_learn::NodeModel;
use tacit_node::Inference;
use tacit_protocol::MISSING;
use tacit_protocol::program::Scheme;
use tacit_recording::NodeLog;
use tacit_sink::host::{self, HostInference};

use super::{Overview, answers, longest_step};

/// The reports of all nodes share their files, so only this much of them is in memory at once.
const REPORTS_AT_ONCE: Millis = 7 * DAY;

#[derive(Default)]
pub struct Scan {
    node: NodeEntry,
    days: Vec<Date>,
    overview: Overview,
    replay: Option<Replay>,
    reported: Timeline,
    reports_until: Option<Millis>,
}

impl Scan {
    /// Reads what is new. Gives `None` if `goes_on` says to stop.
    pub fn update(
        &mut self,
        lab: &Lab,
        node: &NodeEntry,
        now: Millis,
        goes_on: impl Fn() -> bool,
    ) -> Result<Option<Overview>> {
        let days = lab.sample_days(node)?;
        if self.node != *node || !days.starts_with(&self.days) {
            *self = Self::new(lab, node)?;
        }
        // The last day that was read may have grown.
        self.days.pop();
        for &day in &days[self.days.len()..] {
            if !goes_on() {
                return Ok(None);
            }
            let samples = lab.samples_of_day(node, day)?;
            self.overview.add(&samples);
            self.replay
                .iter_mut()
                .for_each(|replay| replay.run(&samples));
            self.days.push(day);
        }
        self.read_reports(lab, now)?;

        let mut answers = self.reported.clone();
        let replayed = self
            .replay
            .iter()
            .flat_map(|replay| replay.classes.stretches(ALWAYS));
        replayed.for_each(|stretch| answers.paint(stretch.span, stretch.mark));
        Ok(Some(Overview {
            answers,
            ..self.overview.clone()
        }))
    }

    /// The model is the one that the node should run, or else the one that was trained for it.
    fn new(lab: &Lab, node: &NodeEntry) -> Result<Self> {
        let mut scan = Self {
            node: node.clone(),
            overview: Overview::new(node),
            ..Self::default()
        };
        for id in [&node.model, &node.trained].into_iter().flatten() {
            let stored = lab.model(id)?;
            if host::scheme(&stored.model) == Some(Scheme::Classifier)
                && let Some(inference) = host::load(&stored.model)?
            {
                scan.overview.model = Some(stored.title());
                scan.replay = Some(Replay {
                    model: stored.model,
                    inference,
                    last: None,
                    classes: Timeline::default(),
                });
                break;
            }
        }
        Ok(scan)
    }

    fn read_reports(&mut self, lab: &Lab, now: Millis) -> Result<()> {
        let first_sample = self.overview.span().map(|span| span.start);
        let mut start = self
            .reports_until
            .or(first_sample)
            .unwrap_or(now - REPORTS_AT_ONCE);
        while start <= now {
            let rows = lab.reports(start..start + REPORTS_AT_ONCE)?;
            let own = rows
                .iter()
                .filter(|row| row.node.is_none_or(|number| number == self.node.number));
            own.for_each(|row| answers::paint(&mut self.reported, row));
            // Rows reach the disk late, so the next reading goes on from the last that was there.
            self.reports_until = Some(rows.last().map_or(start, |row| row.heard));
            start += REPORTS_AT_ONCE;
        }
        Ok(())
    }
}

/// The node's own inference code, run over logged samples.
struct Replay {
    model: NodeModel,
    inference: Box<HostInference>,
    last: Option<Millis>,
    classes: Timeline,
}

impl Replay {
    /// Passes over the samples that it has seen.
    fn run(&mut self, samples: &NodeLog) {
        let column = |name| {
            samples
                .channels
                .iter()
                .find(|channel| names::same(&channel.name, name))
        };
        let inputs = self
            .model
            .inputs
            .iter()
            .map(|input| Some((input.encoding, column(&input.name)?)));
        let Some(inputs) = inputs.collect::<Option<Vec<_>>>() else {
            return;
        };
        let period = samples.period().unwrap_or(self.model.period_ms);
        let (mut readings, mut labels) = (Vec::new(), Vec::new());
        let unseen = samples
            .times
            .partition_point(|&time| Some(time) <= self.last);
        for (row, &time) in samples.times.iter().enumerate().skip(unseen) {
            readings.clear();
            readings.extend(
                inputs
                    .iter()
                    .map(|(encoding, channel)| encoding.reading(channel.values[row])),
            );
            if readings.contains(&MISSING) {
                continue;
            }
            let joined = self
                .last
                .replace(time)
                .filter(|last| time - last <= longest_step(period));
            match joined {
                Some(last) => self.hold(last, time, &mut labels),
                None => self.inference.restart(),
            }
            let label = self.inference.step(&readings).answer.label;
            match labels.last_mut() {
                Some((span, last)) if joined.is_some() && *last == label => {
                    span.end = time + period
                }
                _ => labels.push((time..time + period, label)),
            }
        }
        for (span, label) in labels {
            let class = self.model.classes.get(usize::from(label));
            self.classes.paint(
                span,
                class.map_or(Mark::Unknown, |class| answers::answer(class)),
            );
        }
    }

    /// The answer to the sample at `last` holds until the next, at `time`.
    fn hold(&mut self, last: Millis, time: Millis, labels: &mut [(std::ops::Range<Millis>, u8)]) {
        match labels.last_mut() {
            Some((span, _)) => span.end = time,
            None => self
                .classes
                .paint(last..time, self.classes.at(last).clone()),
        }
    }
}
