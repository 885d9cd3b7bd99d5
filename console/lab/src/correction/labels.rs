//! What a correction of the clock does to each label.

use tacit_recording::Origin;
use tacit_recording::time::{HOUR, LabTime, Length};

use super::{Correction, Rewrite};
use crate::Lab;
use crate::error::Result;
use crate::labels::{Action, HEADER, LabelEvent, STEM};
use crate::log::{self, UNTIMED_FOLDER};

/// A label that reaches further back than this, before the wrong clock began, was typed as a date.
const LONGEST_BACKDATING: Length = HOUR;

/// Gives how many labels became untimed.
pub fn correct(lab: &Lab, correction: &Correction, rewrite: &mut Rewrite) -> Result<usize> {
    let paths = log::paths_of(&lab.folder, STEM)?;
    let events = log::parse_files(&paths, LabelEvent::parse)?;
    let is_right = |event: &LabelEvent| corrected(event, correction).as_ref() == Some(event);
    if events.iter().all(is_right) {
        return Ok(0);
    }

    rewrite.replace(&paths);
    let untimed_folder = lab.folder.join(UNTIMED_FOLDER);
    let mut set_aside = 0;
    for event in events {
        let (folder, event) = match corrected(&event, correction) {
            Some(event) => (&lab.folder, event),
            None => {
                set_aside += 1;
                (&untimed_folder, event)
            }
        };
        let line = event.line(&lab.config.time_zone);
        rewrite.push_row(folder, STEM.to_owned(), HEADER, &line);
    }
    rewrite.write_rows()?;
    Ok(set_aside)
}

/// `None` if the time that it is about cannot be known.
fn corrected(event: &LabelEvent, correction: &Correction) -> Option<LabelEvent> {
    let recorded = correction.nearest_time(event.recorded);
    let is_imported = event.origin == Origin::Recording && event.end.is_some();
    if is_imported || recorded == event.recorded {
        return Some(LabelEvent {
            recorded,
            ..event.clone()
        });
    }

    let earliest_shown = correction.first_shown - LONGEST_BACKDATING;
    // Then it is about rows that were there before, such as imported ones.
    let had_ended = event.end.is_some_and(|end| end <= correction.first_shown);
    let correct = |time: LabTime| {
        let was_typed = correction.stamped.contains(&time) && (had_ended || time < earliest_shown);
        if was_typed {
            time
        } else {
            correction.nearest_time(time)
        }
    };
    // These two end other labels, which may be good.
    let has_own_span = !matches!(event.action, Action::Stop | Action::Undo);
    if has_own_span && correction.overrun().contains(&event.start) {
        return None;
    }
    let start = correct(event.start);
    Some(LabelEvent {
        recorded,
        start,
        end: event.end.map(|end| correct(end).max(start)),
        ..event.clone()
    })
}
