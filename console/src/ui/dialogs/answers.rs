//! Reading what was entered in a form.

use std::fmt::Display;
use std::str::FromStr;

use color_eyre::eyre::{Result, eyre};

use super::field::{Field, ON};

/// The values of a form's fields, by their names.
#[derive(Clone, Copy)]
pub struct Answers<'a>(pub(super) &'a [Field]);

impl<'a> Answers<'a> {
    /// Empty for a field that the form does not have.
    pub fn text(self, name: &str) -> &'a str {
        let field = self.0.iter().find(|field| field.name == name);
        field.map_or("", Field::value)
    }

    pub fn is_on(self, name: &str) -> bool {
        self.text(name) == ON
    }

    pub fn parse<T: FromStr<Err: Display>>(self, name: &str) -> Result<T> {
        let parsed = self.text(name).parse();
        parsed.map_err(|error| eyre!("{name}: {error}"))
    }

    /// The parts between commas.
    pub fn list(self, name: &str) -> Vec<String> {
        self.text(name)
            .split(',')
            .map(str::trim)
            .filter(|part| !part.is_empty())
            .map(str::to_owned)
            .collect()
    }

    /// Fails for one that `T` cannot hold.
    pub fn whole_number<T: FromStr>(self, name: &str) -> Result<T> {
        parse_whole_number(name, self.text(name))
    }

    /// The numbers between commas or spaces.
    pub fn whole_numbers<T: FromStr>(self, name: &str) -> Result<Vec<T>> {
        self.text(name)
            .replace(',', " ")
            .split_whitespace()
            .map(|text| parse_whole_number(name, text))
            .collect()
    }
}

fn parse_whole_number<T: FromStr>(name: &str, text: &str) -> Result<T> {
    text.parse()
        .map_err(|_| eyre!("{name}: `{text}` is not a whole number, or is too large"))
}
