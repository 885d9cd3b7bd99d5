//! Telling what a sketch prints once, as it starts, from its first readings.

use std::collections::HashSet;

use itertools::Itertools;

use super::Sample;
use crate::quantity::Quantity;
use crate::time::{LabTime, Length};

/// A slow sketch's first readings wait no longer than this.
const LONGEST_WAIT: Length = Length::seconds(5);
const MOST_WAITING: usize = 200;

/// Holds samples back until a channel's name comes again. What came before that name's first time
/// was a banner, unless it names a quantity.
#[derive(Default)]
pub(super) struct Startup {
    /// `None` once the sketch is under way.
    waiting: Option<Vec<Waiting>>,
    /// The channels that the lab has, which are no banner.
    known: HashSet<String>,
}

struct Waiting {
    since: LabTime,
    sample: Sample,
}

impl Startup {
    pub fn recall(&mut self, channels: &[&str]) {
        self.known
            .extend(channels.iter().map(|&name| name.to_owned()));
    }

    pub fn begin(&mut self) {
        self.waiting = Some(Vec::new());
    }

    /// The samples that may now be logged. Only what `is_printed` among text can be a banner.
    pub fn add(&mut self, sample: Sample, is_printed: bool, now: LabTime) -> Vec<Sample> {
        let Some(waiting) = &mut self.waiting else {
            return vec![sample];
        };
        let comes_again =
            |earlier: &Waiting| names(&earlier.sample).any(|name| names(&sample).contains(&name));
        let is_reading = !is_printed || names(&sample).any(|name| self.known.contains(name));
        let first_reading = waiting
            .iter()
            .position(comes_again)
            .or(is_reading.then_some(waiting.len()));
        waiting.push(Waiting { since: now, sample });
        match first_reading {
            Some(position) => self.end(position, now),
            None => self.pass_time(now),
        }
    }

    pub fn pass_time(&mut self, now: LabTime) -> Vec<Sample> {
        match self.waiting.as_deref() {
            Some(all @ [first, ..])
                if all.len() > MOST_WAITING || now - first.since > LONGEST_WAIT =>
            {
                self.end(0, now)
            }
            _ => Vec::new(),
        }
    }

    /// The samples that waited, without the banners before `first_reading`.
    fn end(&mut self, first_reading: usize, now: LabTime) -> Vec<Sample> {
        let waiting = self.waiting.take().unwrap_or_default();
        let mut readings = Vec::new();
        for (position, Waiting { since, mut sample }) in waiting.into_iter().enumerate() {
            if position >= first_reading
                || names(&sample).any(|name| Quantity::named(name).is_some())
            {
                sample.own_time = sample.own_time.or((since != now).then_some(since));
                readings.push(sample);
            }
        }
        readings
    }
}

fn names(sample: &Sample) -> impl Iterator<Item = &str> {
    sample.values.iter().map(|value| value.name.as_str())
}
