//! Lines that say whose the readings below them are, or when those were taken.

use super::{Field, Form, Message, RECEIVED};

/// The fields of the latest such lines.
#[derive(Default)]
pub(crate) struct Headings(Vec<Field>);

impl Headings {
    /// Keeps the fields of a heading, and says whether `message` is one.
    pub fn note(&mut self, message: &Message) -> bool {
        if message.form != Form::Heading {
            return false;
        }
        for field in message.fields.iter().filter(|field| field.name != RECEIVED) {
            self.0.retain(|earlier| earlier.name != field.name);
            self.0.push(field.clone());
        }
        true
    }

    /// Gives a line what it does not say itself.
    pub fn complete(&self, message: &mut Message) {
        if message.device.is_some() || message.fields.is_empty() {
            return;
        }
        for field in &self.0 {
            if message.cell(&field.name).is_none() {
                message.fields.push(field.clone());
            }
        }
    }
}
