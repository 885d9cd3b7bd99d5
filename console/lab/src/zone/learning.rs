//! How a zone grows to take the labels of a recording.

use tacit_protocol::MAX_CLASSES;
use tacit_recording::{LabelNumber, class_count};

use super::{EmptyClass, Zone, ZoneError};
use crate::scale::Scale;

impl Zone {
    /// Makes room for a recording's labels. Its classes give way to numbers if the labels
    /// `are_numbers` or are too many, as long as every class is one.
    pub fn learn_labels(&mut self, labels: &[&str], are_numbers: bool) -> Result<(), ZoneError> {
        if self.number.is_some() {
            return labels
                .iter()
                .try_for_each(|text| self.label(text).map(drop));
        }
        let mut classes = self.classes.clone();
        if are_numbers {
            classes.extend(labels.iter().map(|&label| label.to_owned()));
        } else {
            labels.iter().for_each(|class| self.learn_class(class));
            if self.classes.len() <= MAX_CLASSES {
                return Ok(());
            }
            classes.clone_from(&self.classes);
        }

        let zone = self.name.clone();
        let numbers = classes
            .iter()
            .map(|class| class.parse().map_err(|_| class.clone()));
        match numbers.collect::<Result<Vec<LabelNumber>, _>>() {
            Ok(numbers) => self.set_scale(Scale::fitting(&numbers)),
            Err(class) if are_numbers => return Err(ZoneError::NamesAndNumbers { zone, class }),
            Err(word) => {
                return Err(ZoneError::TooManyToLearn {
                    zone,
                    classes,
                    word,
                });
            }
        }
        Ok(())
    }

    /// Counts stay in order, and "nobody" stays first.
    fn learn_class(&mut self, class: &str) {
        if self.position(class).is_some() {
            return;
        }
        if self.nobody().is_none() && class_count(class).is_none() {
            self.empty = EmptyClass::Unknown;
        }
        let settled = usize::from(self.empty == EmptyClass::Stated).min(self.classes.len());
        let mut others = self.classes[settled..].iter();
        let next = others.position(|known| comes_before(class, known));
        let position = next.map_or(self.classes.len(), |next| settled + next);
        self.classes.insert(position, class.to_owned());
        self.follow_words();
    }
}

fn comes_before(class: &str, other: &str) -> bool {
    match (class_count(class), class_count(other)) {
        (Some(people), Some(other_people)) => people < other_people,
        (Some(0), None) => true,
        _ => false,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn learned(arrivals: &[&str]) -> Vec<String> {
        let mut zone = Zone::new("hall");
        zone.classes.clear();
        for class in arrivals {
            zone.learn_class(class);
        }
        zone.classes
    }

    #[test]
    fn the_class_for_nobody_comes_first_whatever_the_order_of_arrival() {
        assert_eq!(
            learned(&["cleaning", "empty", "busy"]),
            ["empty", "cleaning", "busy"]
        );
        assert_eq!(learned(&["occupied", "vacant"]), ["vacant", "occupied"]);
        assert_eq!(learned(&["7", "1", "3"]), ["1", "3", "7"]);
        assert_eq!(learned(&["still", "moving"]), ["still", "moving"]);
    }
}
