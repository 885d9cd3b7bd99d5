//! Choosing the moments to ask about.

use std::cmp::Reverse;
use std::ops::Range;

use fastrand::Rng;
use rayon::prelude::*;
use tacit_learn::Belief;
use tacit_recording::time::{DAY, HOUR, LabTime, Length};
use tacit_recording::{Origin, Recording, Timeline};

use super::Deployed;
use super::doubt::Doubt;
use crate::Options;

/// A question where the models are unsure keeps this far from any other, if the time allows.
const SPACING: Length = HOUR;

/// Some questions that are drawn together.
pub struct Round<'a> {
    pub subjects: Vec<Subject<'a>>,
    /// With all the labels so far.
    pub recording: &'a Recording,
    pub span: Range<LabTime>,
    /// The hours of the day that a person can tell of: from the first up to the second.
    pub hours: [u8; 2],
    pub options: &'a Options,
}

/// A zone that can be asked about.
pub struct Subject<'a> {
    pub deployed: &'a Deployed,
    /// What the sink believed. Time without a belief is not asked about.
    pub beliefs: Timeline<Belief>,
    /// The moments that were asked about before.
    pub asked: Vec<LabTime>,
}

/// A moment to ask about.
#[derive(Clone, Debug, PartialEq)]
pub struct Pick {
    pub zone: String,
    /// From one sample to the next.
    pub span: Range<LabTime>,
    pub believed: String,
    /// If it was drawn at random, how much time it was drawn from.
    pub stands_for: Option<Length>,
}

#[derive(Clone, Copy)]
struct Moment {
    /// A place among the subjects.
    subject: usize,
    time: LabTime,
}

impl Round<'_> {
    /// How much time there is to ask about, added over the zones.
    pub fn open_time(&self) -> Length {
        self.time_of(&self.moments())
    }

    /// Up to `count` over all zones: half at random and half where the models are unsure. They come
    /// in order of time, so that nobody can tell which is which.
    pub fn draw(&self, count: usize, random: &mut Rng) -> Vec<Pick> {
        let mut moments = self.moments();
        let mut picks = Vec::new();
        let mut taken = Vec::new();

        // The random ones come first, so that nothing about the models sways them. Each has an
        // equal part of the moments to itself.
        let parts = count.div_ceil(2).min(moments.len());
        for part in 0..parts {
            let own = &moments[part * moments.len() / parts..(part + 1) * moments.len() / parts];
            let moment = own[random.usize(..own.len())];
            picks.push(self.pick(moment, Some(self.time_of(own))));
            taken.push(moment);
        }

        for (subject, Subject { asked, .. }) in self.subjects.iter().enumerate() {
            taken.extend(asked.iter().map(|&time| Moment { subject, time }));
        }
        let crowd = count
            + taken
                .iter()
                .filter(|moment| self.span.contains(&moment.time))
                .count();
        let spacing = (self.time_of(&moments) / (2 * crowd.max(1)) as i64).min(SPACING);
        random.shuffle(&mut moments);
        self.sort_by_doubt(&mut moments);
        for moment in moments {
            let is_near = |other: &Moment| {
                other.subject == moment.subject && (other.time - moment.time).abs() <= spacing
            };
            if picks.len() < count && !taken.iter().any(is_near) {
                picks.push(self.pick(moment, None));
                taken.push(moment);
            }
        }
        picks.sort_by_key(|pick| pick.span.start);
        picks
    }

    /// Zone by zone, the samples in its hours that have a belief and that no person has told of.
    fn moments(&self) -> Vec<Moment> {
        let mut moments = Vec::new();
        for (subject, own) in self.subjects.iter().enumerate() {
            let labels = own.deployed.labels(self.recording);
            // A stand-in's labels are those of the simulated world, and spare its person no
            // question.
            let is_told = |time| {
                let origin = labels
                    .and_then(|labels| labels.at(time))
                    .map(|label| label.origin);
                matches!(origin, Some(Origin::Person | Origin::Answer)) || own.asked.contains(&time)
            };
            for &time in own.deployed.sample_times(self.recording, &self.span) {
                if self.is_in_hours(time)
                    && own.beliefs.at(time).class().is_some()
                    && !is_told(time)
                {
                    moments.push(Moment { subject, time });
                }
            }
        }
        moments
    }

    fn is_in_hours(&self, time: LabTime) -> bool {
        let hour = (time.time_of_week(&self.recording.time_zone) % DAY / HOUR) as u8;
        match self.hours {
            [first, end] if first < end => (first..end).contains(&hour),
            [first, end] => !(end..first).contains(&hour),
        }
    }

    fn time_of(&self, moments: &[Moment]) -> Length {
        let period = |moment: &Moment| self.subjects[moment.subject].deployed.period();
        moments.iter().map(period).sum()
    }

    /// The most doubtful first. Equals keep their order.
    fn sort_by_doubt(&self, moments: &mut [Moment]) {
        let doubt_of =
            |own: &Subject| Doubt::of(own.deployed, self.recording, &self.span, self.options);
        let doubts: Vec<_> = self.subjects.par_iter().map(doubt_of).collect();
        moments.sort_by_cached_key(|moment| Reverse(doubts[moment.subject].at(moment.time)));
    }

    fn pick(&self, Moment { subject, time }: Moment, stands_for: Option<Length>) -> Pick {
        let Subject {
            deployed, beliefs, ..
        } = &self.subjects[subject];
        Pick {
            zone: deployed.zone.clone(),
            span: time..time + deployed.period(),
            believed: beliefs.at(time).class().unwrap_or_default().to_owned(),
            stands_for,
        }
    }
}
