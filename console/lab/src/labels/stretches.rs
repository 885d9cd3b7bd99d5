//! The labels as they stand, each with who gave it.

use std::ops::Range;

use tacit_recording::time::LabTime;
use tacit_recording::{Mark, Origin, Timeline};

use super::{Action, Labels};
use crate::names;

/// A time in which one zone's label stays the same, and comes from one giver.
pub struct LabelStretch<'a> {
    /// It ends at [`LabTime::MAX`] while it lasts.
    pub span: Range<LabTime>,
    /// Excluded time has neither a class nor an origin.
    pub class: Option<&'a str>,
    pub origin: Option<Origin>,
    pub by: Option<&'a str>,
}

impl Labels {
    /// The stretches of `zone`, in order of time.
    pub fn stretches(&self, zone: &str) -> Vec<LabelStretch<'_>> {
        let givers = self.givers(zone);
        let mut stretches = Vec::new();
        for (span, mark) in self.timeline(zone).stretches(LabTime::ALWAYS) {
            let (class, origin) = match mark {
                Mark::Class(class, origin) => (Some(&**class), Some(*origin)),
                Mark::Unknown | Mark::Excluded => (None, None),
            };
            stretches.extend(givers.pieces(span).map(|span| LabelStretch {
                by: Some(*givers.at(span.start)).filter(|by| !by.is_empty()),
                span,
                class,
                origin,
            }));
        }
        stretches
    }

    /// Who last said anything of each time.
    fn givers(&self, zone: &str) -> Timeline<&str> {
        let mut givers = Timeline::default();
        for event in &self.events {
            if event.action != Action::Skip && names::same(&event.zone, zone) {
                givers.paint(event.start..event.end.unwrap_or(LabTime::MAX), &*event.by);
            }
        }
        givers
    }
}
