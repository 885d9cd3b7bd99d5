//! A target that is a number.

use tacit_protocol::Label;

use super::Target;
use crate::{LabelNumber, Span};

impl Target {
    /// From the span that each row is in, if any.
    pub(super) fn of_numbers(spans: &[Option<&Span>]) -> Self {
        let number_in = |span: &Option<&Span>| LabelNumber::value_of(&(*span)?.class);
        let numbers: Vec<_> = spans.iter().map(number_in).collect();
        let mut sorted: Vec<_> = numbers.iter().flatten().copied().collect();
        sorted.sort_unstable_by(f64::total_cmp);

        let (cut, classes) = match (last_of_lower_half(&sorted), sorted.first()) {
            (Some(cut), _) => (cut, vec![format!("up to {cut}"), format!("above {cut}")]),
            (None, Some(&only)) => (only, vec![only.to_string()]),
            (None, None) => return Self::unlabelled(spans.len()),
        };
        let half_of = |number: &Option<f64>| number.map(|number| Label(u8::from(number > cut)));
        let is_proposed = |span: &Option<&Span>| span.is_some_and(|span| !span.origin.is_test());
        Self {
            classes,
            labels: numbers.iter().map(half_of).collect(),
            proposed: spans.iter().map(is_proposed).collect(),
            weights: Vec::new(),
            numbers: Vec::from_iter(numbers.iter().map(|number| number.unwrap_or(f64::NAN))),
        }
    }

    /// The classes to show to a user. A target of numbers has none.
    pub fn shown_classes(&self) -> Vec<String> {
        if self.holds_numbers() {
            Vec::new()
        } else {
            self.classes.clone()
        }
    }

    /// The label of a row as a user gave it.
    pub fn text_of(&self, row: usize) -> Option<String> {
        let label = self.labels[row]?;
        Some(match self.numbers.get(row) {
            Some(number) => number.to_string(),
            None => self.classes[label.index()].clone(),
        })
    }
}

/// The median, or the number before it if none is higher. For a room that is mostly empty that is
/// 0. `None` if all are the same.
fn last_of_lower_half(sorted: &[f64]) -> Option<f64> {
    let highest = *sorted.last()?;
    let lower_half = &sorted[..sorted.len().div_ceil(2)];
    lower_half.iter().copied().rfind(|&number| number < highest)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn neither_half_is_empty() {
        assert_eq!(last_of_lower_half(&[0.0, 0.0, 0.0, 4.0, 9.0]), Some(0.0));
        assert_eq!(last_of_lower_half(&[1.0, 2.0, 3.0, 4.0]), Some(2.0));
        assert_eq!(last_of_lower_half(&[1.0, 5.0, 5.0, 5.0, 5.0]), Some(1.0));
        assert_eq!(last_of_lower_half(&[5.0, 5.0]), None);
    }
}
