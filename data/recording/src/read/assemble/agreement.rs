//! Whether the labels of several nodes tell one story, and so describe one zone.

use std::ops::Range;
use std::sync::Arc;

use crate::time::LabTime;
use crate::{Origin, Span};

/// One node's labels.
pub struct Account<'a> {
    /// Of its rows.
    pub times: &'a [LabTime],
    pub spans: Vec<Span>,
}

#[derive(Clone, Copy)]
struct Change<'a> {
    time: LabTime,
    class: &'a Arc<str>,
}

/// The spans of all accounts as one, in which the latest row of any node gives the label.
///
/// They agree if no two differ at one time, and together they change hardly more than each alone.
pub fn agreed_spans(accounts: &[Account]) -> Option<Vec<Span>> {
    let changes = joint_changes(accounts)?;
    let mut spans = Vec::new();
    for labelled in labelled_time(accounts) {
        let begun = changes.partition_point(|change| change.time <= labelled.start);
        let mut changes = changes[begun.saturating_sub(1)..].iter().peekable();
        while let Some(change) = changes.next_if(|change| change.time < labelled.end) {
            let next_change = changes.peek().map_or(LabTime::MAX, |next| next.time);
            spans.push(Span {
                start: change.time.max(labelled.start),
                end: next_change.min(labelled.end),
                class: change.class.clone(),
                origin: Origin::Recording,
            });
        }
    }
    Some(spans)
}

/// `None` if the accounts disagree.
fn joint_changes<'a>(accounts: &'a [Account]) -> Option<Vec<Change<'a>>> {
    let most_alone = accounts.iter().map(Account::change_count).max()?;
    let change_after = |last: Option<Change>| {
        let candidates = accounts
            .iter()
            .filter_map(|account| account.first_row_unlike(last));
        candidates.min_by_key(|change| change.time)
    };

    let mut changes: Vec<Change> = Vec::new();
    while let Some(change) = change_after(changes.last().copied()) {
        let is_contradiction = changes.last().is_some_and(|last| last.time == change.time);
        changes.push(change);
        if is_contradiction || changes.len() * 2 > most_alone * 3 {
            return None;
        }
    }
    Some(changes)
}

impl Account<'_> {
    fn change_count(&self) -> usize {
        self.spans
            .chunk_by(|span, next| span.class == next.class)
            .count()
    }

    /// Its first row with another class than `last`, at that time or later.
    fn first_row_unlike(&self, last: Option<Change>) -> Option<Change<'_>> {
        let from = last.map_or(LabTime::MIN, |last| last.time);
        let ended = self.spans.partition_point(|span| span.end <= from);
        self.spans[ended..]
            .iter()
            .filter(|span| last.is_none_or(|last| span.class != *last.class))
            .find_map(|span| {
                let time = if span.start >= from {
                    span.start
                } else {
                    *self
                        .times
                        .get(self.times.partition_point(|&time| time < from))?
                };
                let class = &span.class;
                (time < span.end).then_some(Change { time, class })
            })
    }
}

/// The stretches in which any account has a label.
fn labelled_time(accounts: &[Account]) -> Vec<Range<LabTime>> {
    let mut spans: Vec<_> = accounts.iter().flat_map(|account| &account.spans).collect();
    spans.sort_unstable_by_key(|span| span.start);

    let mut stretches: Vec<Range<LabTime>> = Vec::new();
    for span in spans {
        match stretches.last_mut() {
            Some(last) if span.start <= last.end => last.end = last.end.max(span.end),
            _ => stretches.push(span.start..span.end),
        }
    }
    stretches
}
