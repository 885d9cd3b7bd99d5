//! A recording may have other words than its zone for the same classes, such as `1` for `occupied`.

use std::collections::BTreeSet;
use std::sync::Arc;

use tacit_recording::{ZoneLog, class_count, count_given_empty};

use super::Zone;

impl Zone {
    /// The log with the zone's own class wherever the two mean the same.
    pub fn in_own_words(&self, log: &ZoneLog) -> ZoneLog {
        let mut reworded = log.clone();
        if self.number.is_some() || log.holds_numbers {
            return reworded;
        }
        let count_of = |class: &str| count_given_empty(class, log.empty.as_deref());
        let classes = BTreeSet::from_iter(log.spans.iter().map(|span| &*span.class));
        let (nobody, others): (Vec<_>, Vec<_>) = classes
            .into_iter()
            .partition(|class| count_of(class) == Some(0));

        if let ([written], Some(own)) = (&nobody[..], self.nobody())
            && self.position(written).is_none()
        {
            rename(&mut reworded, written, own);
        }
        // Among several counts, `1` does not mean `occupied`.
        if let ([written], Some(own)) = (&others[..], self.somebody())
            && self.position(written).is_none()
            && class_count(written).is_some()
            && count_of(written) == self.count_of(own)
        {
            rename(&mut reworded, written, own);
        }
        reworded
    }

    /// The other class of a zone that only tells whether anybody is there.
    fn somebody(&self) -> Option<&str> {
        match &self.classes[..] {
            [_, other] if self.nobody().is_some() && class_count(other).is_some() => Some(other),
            _ => None,
        }
    }
}

fn rename(log: &mut ZoneLog, written: &str, own: &str) {
    let class: Arc<str> = own.into();
    for span in log.spans.iter_mut().filter(|span| *span.class == *written) {
        span.class = Arc::clone(&class);
    }
    if log.empty.as_deref() == Some(written) {
        log.empty = Some(own.to_owned());
    }
}
