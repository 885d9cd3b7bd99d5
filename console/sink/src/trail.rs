//! What a node or a zone was believed to say, over the recent past.

use std::borrow::Cow;
use std::collections::HashMap;
use std::ops::Range;

use tacit_learn::score::NumberScore;
use tacit_learn::{Belief, score};
use tacit_protocol::Label;
use tacit_recording::time::{LabTime, Length};
use tacit_recording::{Mark, Timeline};

use crate::view::Score;

/// Running scores reach back over this many changes, so that memory stays flat.
const KEPT_CHANGES: usize = 1_000;

#[derive(Clone, Default)]
pub struct Trail(pub Timeline<Belief>);

impl Trail {
    pub fn latest(&self) -> &Belief {
        self.0.last()
    }

    pub fn last_change(&self) -> Option<LabTime> {
        self.0.last_change()
    }

    /// Believes `belief` from `time` on, but neither before the last change nor after `now`. Gives
    /// the time that was used.
    pub fn extend(&mut self, belief: Belief, time: LabTime, now: LabTime) -> LabTime {
        let time = time.max(self.last_change().unwrap_or(time)).min(now);
        self.0.paint(time..LabTime::MAX, belief);
        self.0.keep_last(KEPT_CHANGES);
        time
    }

    /// With no belief in these `spans`, so that they are not scored.
    pub fn without(&self, spans: impl IntoIterator<Item = Range<LabTime>>) -> Cow<'_, Self> {
        let mut trail = Cow::Borrowed(self);
        for span in spans {
            trail.to_mut().0.paint(span, Belief::Unknown);
        }
        trail
    }

    /// `None` if truth and belief were never both known in `span`.
    pub fn score(
        &self,
        truth: &Timeline<Mark>,
        span: Range<LabTime>,
        label_of: impl Fn(&str) -> Option<Label>,
    ) -> Option<Score> {
        let score = score::Score::by_time(self.remembered(span)?, truth, &self.0, label_of);
        let confusion = &score.confusion;
        let constant = confusion.if_always(confusion.commonest_class()?);
        (score.judged() > Length::ZERO).then(|| Score {
            accuracy: confusion.accuracy(),
            macro_f1: confusion.reported_f1(),
            constant_accuracy: constant.accuracy(),
            constant_f1: constant.reported_f1(),
            judged: score.judged(),
        })
    }

    pub fn number_score(
        &self,
        truth: &Timeline<Mark>,
        span: Range<LabTime>,
    ) -> Option<NumberScore> {
        NumberScore::by_time(self.remembered(span)?, truth, &self.0)
    }

    fn remembered(&self, span: Range<LabTime>) -> Option<Range<LabTime>> {
        let first_change = self.0.changes(LabTime::ALWAYS).next()?;
        Some(span.start.max(first_change)..span.end)
    }
}

/// Each zone's trail, by a name in any letter case.
#[derive(Default)]
pub struct ZoneTrails(HashMap<String, Trail>);

impl ZoneTrails {
    pub fn get(&self, zone: &str) -> Option<&Trail> {
        self.0.get(&zone.to_lowercase())
    }

    pub fn get_or_begin(&mut self, zone: &str) -> &mut Trail {
        self.0.entry(zone.to_lowercase()).or_default()
    }

    pub fn forget_since(&mut self, zone: &str, since: LabTime) {
        if let Some(trail) = self.0.get_mut(&zone.to_lowercase()) {
            trail.0.paint(since..LabTime::MAX, Belief::Unknown);
        }
    }
}
