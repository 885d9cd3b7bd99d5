//! Lines that say whose the readings below them are, or when those were taken.

use super::{Field, Form, Message, RECEIVED};

/// The fields of the latest such lines.
#[derive(Default)]
pub(crate) struct Headings(Vec<Field>);

impl Headings {
    /// Whether it was one.
    pub fn note(&mut self, message: &Message) -> bool {
        let is_heading = message.form == Form::Heading;
        let fields = message.fields.iter();
        for field in fields.filter(|field| is_heading && field.name != RECEIVED) {
            self.0.retain(|earlier| earlier.name != field.name);
            self.0.push(field.clone());
        }
        is_heading
    }

    /// Gives a line what it does not say itself.
    pub fn complete(&self, message: &mut Message) {
        if message.device.is_none() && !message.fields.is_empty() {
            for field in &self.0 {
                if message.cell(&field.name).is_none() {
                    message.fields.push(field.clone());
                }
            }
        }
    }
}
