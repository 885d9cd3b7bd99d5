//! What a zone's models answer along a recording.

use std::ops::Range;
use std::sync::Arc;

use tacit_learn::fusion::ZoneReplay;
use tacit_learn::run::{Pacing, Replay};
use tacit_learn::{Belief, SavedModel};
use tacit_recording::text::same_name;
use tacit_recording::time::{LabTime, Length};
use tacit_recording::{Channel, Mark, NodeLog, Recording, Timeline};

use super::{Deployed, Models, OwnModel};
use crate::{Options, vote};

/// The samples that a model is given before it is judged. Its slowest average remembers two days.
pub const WARM_UP: Length = Length::days(4);

impl Deployed {
    /// The times in `span` at which the node that has most of them took a sample.
    pub(super) fn sample_times<'a>(
        &self,
        recording: &'a Recording,
        span: &Range<LabTime>,
    ) -> &'a [LabTime] {
        let programs = self.programs();
        let logs = programs.iter().filter_map(|(node, _)| recording.node(node));
        let times = logs.map(|log| {
            let row = |time| log.times.partition_point(|&own| own < time);
            &log.times[row(span.start)..row(span.end.max(span.start))]
        });
        times.max_by_key(|times| times.len()).unwrap_or_default()
    }

    /// One log for each of [`programs`](Self::programs), with its inputs during `span` and for
    /// [`WARM_UP`] before. That is counted in samples, since averages last through gaps.
    pub(super) fn inputs(&self, recording: &Recording, span: &Range<LabTime>) -> Vec<NodeLog> {
        let warm_up_rows = (WARM_UP / self.period().max(Length::MILLISECOND)) as usize;
        let of_node = |(node, program): (&str, &SavedModel)| {
            let Some(log) = recording.node(node) else {
                return NodeLog::default();
            };
            let first = log.times.partition_point(|&time| time < span.start);
            let start = log.times.get(first.saturating_sub(warm_up_rows));
            let mut log = log.during(&(start.copied().unwrap_or(span.start)..span.end));
            let all = std::mem::take(&mut log.channels);
            for input in &program.inputs {
                let channel = all.iter().find(|own| same_name(&own.name, &input.name));
                log.channels.extend(channel.map(|channel| Channel {
                    encoding: Some(input.encoding),
                    ..channel.clone()
                }));
            }
            log
        };
        self.programs().into_iter().map(of_node).collect()
    }

    /// What a sink that lost no packet would have believed during `span`.
    pub fn beliefs(
        &self,
        recording: &Recording,
        span: &Range<LabTime>,
        options: &Options,
    ) -> Timeline<Belief> {
        self.beliefs_on(&self.inputs(recording, span), recording, span, options)
    }

    /// Like [`beliefs`](Self::beliefs), on these [`inputs`](Self::inputs). A model that cannot be
    /// loaded gives no answers.
    pub(super) fn beliefs_on(
        &self,
        inputs: &[NodeLog],
        recording: &Recording,
        span: &Range<LabTime>,
        options: &Options,
    ) -> Timeline<Belief> {
        let time_zone = &recording.time_zone;
        let pacing = |log: &NodeLog| {
            let keeps_period = log
                .period()
                .is_none_or(|own| self.period().is_period_like(own));
            if keeps_period && !options.always_streaming.contains(&log.name) {
                Pacing::EverySample
            } else {
                Pacing::Messages
            }
        };
        let as_beliefs = |answers: &Timeline<Mark>| {
            answers.map(span.clone(), |mark| {
                mark.class().cloned().map(Belief::Class).unwrap_or_default()
            })
        };
        match &self.models {
            Models::Spanning(model, _) => {
                let pacing = Vec::from_iter(inputs.iter().map(pacing));
                let heartbeat = options.heartbeat();
                let replay = ZoneReplay::new(Arc::clone(model), &pacing, heartbeat, time_zone);
                let beliefs = replay.map(|mut replay| {
                    replay.extend(inputs);
                    as_beliefs(&replay.answers())
                });
                beliefs.unwrap_or_default()
            }
            Models::Own(nodes, rule) => {
                let of_node = |(own, log): (&OwnModel, &NodeLog)| {
                    let mut replay = Replay::new(own.model.clone(), pacing(log), time_zone).ok()?;
                    replay.extend(log);
                    Some(as_beliefs(replay.answers()))
                };
                let votes = Vec::from_iter(nodes.iter().zip(inputs).filter_map(of_node));
                let classes = nodes.iter().map(|own| &own.model.classes[..]);
                let classes = vote::Zone::new(*rule, classes.enumerate()).classes;
                Timeline::merge(span.clone(), &Vec::from_iter(&votes), |beliefs| {
                    rule.zone_belief(&classes, beliefs)
                })
            }
        }
    }
}

/// Wherever `later` has a belief.
pub(super) fn paint_over(beliefs: &mut Timeline<Belief>, later: &Timeline<Belief>) {
    for (stretch, belief) in later.stretches(LabTime::ALWAYS) {
        beliefs.paint(stretch, belief.clone());
    }
}
