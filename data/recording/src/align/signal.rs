//! One channel as the value that it has at each moment.

use std::iter;
use std::ops::Range;

use super::Moment;
use super::pace::Pace;
use crate::time::Length;
use crate::{Channel, NodeLog};

pub(crate) struct Signal<'a> {
    pub node: &'a NodeLog,
    /// Among the node's channels.
    pub position: usize,
    pub pace: Pace,
}

/// A reading, and the moments at which it is the channel's value.
pub(crate) struct Held {
    pub during: Range<Moment>,
    pub value: f64,
}

/// One channel on common rows.
pub(crate) struct Aligned {
    /// NaN where no reading holds.
    pub values: Vec<f64>,
    /// The greatest age that a reading has on a row.
    pub oldest: Length,
}

impl<'a> Signal<'a> {
    /// Every channel of `nodes`, in order.
    pub fn all(nodes: &[&'a NodeLog]) -> Vec<Self> {
        let mut signals = Vec::new();
        for &node in nodes {
            let node_period = node.period().unwrap_or_default();
            let mut pace_of_whole = None;
            for (position, channel) in node.channels.iter().enumerate() {
                let own_pace = || Pace::of(channel, node, node_period);
                // Most channels are read on every row, and need not each be judged.
                let pace = if channel.is_whole() && !super::is_switch(channel) {
                    *pace_of_whole.get_or_insert_with(own_pace)
                } else {
                    own_pace()
                };
                signals.push(Self {
                    node,
                    position,
                    pace,
                });
            }
        }
        signals
    }

    pub fn channel(&self) -> &'a Channel {
        &self.node.channels[self.position]
    }

    /// Each reading, in order.
    pub fn held(&self) -> impl Iterator<Item = Held> {
        // A sensor that reports on events is often silent, so only an empty row says it failed.
        let is_failure = |row: usize| {
            let mut channels = self.node.channels.iter();
            matches!(self.pace, Pace::OnEvents { .. })
                && self.channel().values[row].is_nan()
                && channels.all(|channel| channel.values[row].is_nan())
        };
        let mut reports = Moment::of_rows(self.node)
            .zip(&self.channel().values)
            .enumerate()
            .filter(move |&(row, (_, value))| !value.is_nan() || is_failure(row))
            .map(|(_, report)| report)
            .peekable();

        let all = iter::from_fn(move || {
            let (start, &value) = reports.next()?;
            let next = reports.peek().map(|&(next, _)| next);
            let lifetime = self.pace.lifetime(next.map(|next| next.time - start.time));
            let expiry = Moment::first_at((start.time + lifetime).just_after());
            let during = start..next.map_or(expiry, |next| next.min(expiry));
            Some(Held { during, value })
        });
        all.filter(|held| !held.value.is_nan())
    }

    /// A function that gives the reading which holds at a moment. The moments must rise.
    pub fn follow(&self) -> impl FnMut(Moment) -> Option<(Moment, f64)> {
        let mut later = self.held();
        let mut present = later.next();
        move |row| {
            while present.as_ref()?.during.end <= row {
                present = later.next();
            }
            let Held { during, value } = present.as_ref()?;
            (during.start <= row).then_some((during.start, *value))
        }
    }

    /// Whether it has a reading of its own on each of `rows`, and no other.
    pub(super) fn is_on(&self, rows: &[Moment]) -> bool {
        self.node.times.len() == rows.len()
            && self.channel().is_whole()
            && self.node.times.iter().eq(rows.iter().map(|row| &row.time))
    }

    /// Like [`Self::on`], but where the sensor rests, its last reading holds until the next is due.
    /// A model could otherwise learn nothing from those rows.
    pub fn on_through_rests(&self, rows: &[Moment]) -> Aligned {
        let mut aligned = self.on(rows);
        if self.channel().history.is_empty() {
            return aligned;
        }
        let mut readings = self.held().peekable();
        let mut last = None;
        for (row, value) in rows.iter().zip(&mut aligned.values) {
            while let Some(reading) = readings.next_if(|reading| reading.during.start <= *row) {
                last = Some(reading);
            }
            let rest = self
                .channel()
                .history_at(row.time)
                .and_then(|stretch| stretch.rest);
            if let Some((last, rest)) = last.as_ref().zip(rest)
                && let age = row.time - last.during.start.time
                && age <= rest * 3 / 2
            {
                *value = last.value;
                aligned.oldest = aligned.oldest.max(age);
            }
        }
        aligned
    }

    pub fn on(&self, rows: &[Moment]) -> Aligned {
        let mut oldest = Length::ZERO;
        if self.is_on(rows) {
            let values = self.channel().values.clone();
            return Aligned { values, oldest };
        }
        let mut reading_at = self.follow();
        let values = rows.iter().map(|&row| {
            let Some((read, value)) = reading_at(row) else {
                return f64::NAN;
            };
            oldest = oldest.max(row.time - read.time);
            value
        });
        let values = values.collect();
        Aligned { values, oldest }
    }
}
