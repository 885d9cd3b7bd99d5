//! Telling what a sketch prints once, as it starts, from its first readings.

use std::collections::HashSet;

use super::Sample;
use crate::quantity::Quantity;
use crate::time::{LabTime, Length};

/// A slow sketch's first readings wait no longer than this.
const LONGEST_WAIT: Length = Length::seconds(5);
const MOST_WAITING: usize = 200;

/// It holds samples back until a name comes again. What came before that name's first time was a banner,
/// unless it names a quantity.
#[derive(Default)]
pub(super) struct Startup {
    /// `None` once the sketch is under way.
    waiting: Option<Vec<(LabTime, Sample)>>,
    /// The channels that the lab has, which are no banner.
    known: HashSet<String>,
}

impl Startup {
    pub fn recall(&mut self, channels: &[&str]) {
        self.known
            .extend(channels.iter().map(|&name| name.to_owned()));
    }

    pub fn begin(&mut self) {
        self.waiting = Some(Vec::new());
    }

    /// Gives the samples that may now be logged. Only what `is_printed` among text can be a banner.
    pub fn pass(&mut self, sample: Sample, is_printed: bool, now: LabTime) -> Vec<Sample> {
        let Some(waiting) = &mut self.waiting else {
            return vec![sample];
        };
        let is_of = |sample: &Sample, name: &str| sample.values.iter().any(|own| own.name == name);
        let comes_again =
            |(_, earlier): &(_, Sample)| sample.values.iter().any(|own| is_of(earlier, &own.name));
        let is_known = !is_printed
            || sample
                .values
                .iter()
                .any(|own| self.known.contains(&own.name));
        let first_reading = waiting
            .iter()
            .position(comes_again)
            .or(is_known.then_some(waiting.len()));
        waiting.push((now, sample));
        match first_reading {
            Some(position) => self.end(position, now),
            None => self.pass_time(now),
        }
    }

    pub fn pass_time(&mut self, now: LabTime) -> Vec<Sample> {
        let is_overdue = |waiting: &Vec<(LabTime, _)>| {
            waiting.len() > MOST_WAITING
                || waiting
                    .first()
                    .is_some_and(|&(first, _)| now - first > LONGEST_WAIT)
        };
        match self.waiting.as_ref().is_some_and(is_overdue) {
            true => self.end(0, now),
            false => Vec::new(),
        }
    }

    fn end(&mut self, banners: usize, now: LabTime) -> Vec<Sample> {
        let waiting = self.waiting.take().into_iter().flatten().enumerate();
        let is_reading = |(position, (_, sample)): &(usize, (_, Sample))| {
            *position >= banners
                || sample
                    .values
                    .iter()
                    .any(|own| Quantity::named(&own.name).is_some())
        };
        let readings = waiting.filter(is_reading).map(|(_, reading)| reading);
        let as_taken = |(time, mut sample): (LabTime, Sample)| {
            sample.own_time = sample.own_time.or((time != now).then_some(time));
            sample
        };
        readings.map(as_taken).collect()
    }
}
