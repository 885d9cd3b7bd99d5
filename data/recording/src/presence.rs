//! Which class means that nobody is there, and how many people the others mean.

use itertools::Itertools;

use crate::Recording;
use crate::names::{is_one_of, listed, shown, words};
use crate::text::same_name;

// In English, German, Dutch, French, Spanish, Portuguese, Italian, the Nordic languages, Polish,
// Czech, Turkish, Russian, Chinese, Japanese and Korean.
const NOBODY: &str = "empty vacant unoccupied absent absence away free nobody noone none clear \
    unused available off no false \
    frei leer unbelegt unbesetzt abwesend niemand keiner nein aus \
    vrij leeg onbezet afwezig nee \
    libre vide inoccupé inoccupée inoccupe absente non \
    vacío vacio vacía vacia desocupado desocupada ausente nadie \
    livre vazio vazia ninguém não libero libera vuoto vuota assente nessuno \
    ledig ledigt tomt ingen nej nei vapaa tyhjä \
    wolny wolne pusty puste pusto volno prázdno boş \
    пусто свободно нет 无人 無人 空闲 空 空室 不在 없음";
const SOMEBODY: &str = "occupied present presence home busy somebody someone anyone person \
    occupancy detected inuse used taken on yes true \
    belegt besetzt anwesend jemand ja \
    bezet aanwezig iemand \
    occupé occupée occupe présent présente oui \
    ocupado ocupada presente alguien sí alguém sim occupato occupata \
    upptagen upptaget optaget opptatt varattu \
    zajęty zajęte obsazeno dolu \
    занято да 有人 占用 在室 使用中 있음";
const NEGATIONS: &str = "not no non nicht kein keine niet pas não ikke inte не";
/// They add nothing to the word beside them, as in `room empty` and `nobody home`.
const FILLERS: &str = "room desk seat zone is here there raum";

/// What a class adds to the room's count: its own number, 0 for `empty` and 1 for `occupied`.
/// `None` unless its words leave no doubt.
pub fn class_count(class: &str) -> Option<u32> {
    // Most calls end here, and some are made for every row.
    match class {
        "empty" => return Some(0),
        "occupied" => return Some(1),
        _ if class.contains(|letter: char| letter.is_ascii_digit()) => return class.parse().ok(),
        _ => {}
    }
    let mut words = words(class);
    words.retain(|word| !is_one_of(word, FILLERS));
    let is_somebody = |words: &[String]| match words.concat() {
        word if is_one_of(&word, NOBODY) => Some(false),
        word => is_one_of(&word, SOMEBODY).then_some(true),
    };
    let (first, rest) = words.split_first()?;
    let is_somebody = match is_somebody(&words) {
        Some(answer) => answer,
        None if is_one_of(first, NEGATIONS) && rest == ["people"] => false,
        None if is_one_of(first, NEGATIONS) || first == "nobody" => !is_somebody(rest)?,
        None => return None,
    };
    Some(is_somebody.into())
}

/// The same where the `empty` class is known, which outranks any word. Every other means somebody.
pub fn count_given_empty(class: &str, empty: Option<&str>) -> Option<u32> {
    match empty {
        Some(empty) if same_name(class, empty) => Some(0),
        Some(_) => Some(class_count(class).unwrap_or(1).max(1)),
        None => class_count(class),
    }
}

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("--empty names \"{}\", which is no label here. Choose from: {}", shown(.class), listed(.classes))]
pub struct UnknownEmptyClass {
    pub class: String,
    pub classes: Vec<String>,
}

impl Recording {
    /// Says that `class` means nobody, in each zone that has it.
    pub fn set_empty_class(&mut self, class: &str) -> Result<(), UnknownEmptyClass> {
        let mut is_known = false;
        for zone in &mut self.zones {
            if zone.spans.iter().any(|span| same_name(&span.class, class)) {
                zone.empty = Some(class.to_owned());
                is_known = true;
            }
        }
        if is_known {
            return Ok(());
        }
        let spans = self.zones.iter().flat_map(|zone| &zone.spans);
        Err(UnknownEmptyClass {
            class: class.to_owned(),
            classes: spans.map(|span| span.class.to_string()).unique().collect(),
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn words_of_several_languages_and_their_negations_are_counts() {
        let nobody = "frei,Nobody,no one,not_home,nicht belegt,NotOccupied,room empty,vacío,无人,\
                      no_people,nobody home,not in use,0";
        let somebody = "belegt,Occupé,in use,not empty,ocupada,有人,1";
        let unknown = "meeting,cleaning,not cleaning,closed,personne,room,-1,1.5,";
        for (classes, count) in [(nobody, Some(0)), (somebody, Some(1)), (unknown, None)] {
            for class in classes.split(',') {
                assert_eq!(class_count(class), count, "{class}");
            }
        }
    }

    #[test]
    fn a_class_that_is_known_to_be_empty_outranks_the_words() {
        let counts =
            ["on", "off", "meeting", "3"].map(|class| count_given_empty(class, Some("on")));
        assert_eq!(counts, [0, 1, 1, 3].map(Some));
    }
}
