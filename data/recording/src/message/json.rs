//! A JSON value as flat, named cells.

use std::borrow::Cow;

use compact_str::{CompactString, ToCompactString};
use serde_json::{Map, Value};

use super::Field;
use super::loose_json::mended;
use crate::limits;
use crate::names::is_one_of;
use crate::text::shortened;
use crate::unit::is_unit;

/// Every leaf repeats its path, so long names above many leaves would take quadratic time.
const LONGEST_NAME: usize = 100;

#[derive(Debug, thiserror::Error)]
pub(crate) enum JsonError {
    #[error("{0}")]
    Broken(serde_json::Error),
    #[error("it has over {} levels", limits::NESTING)]
    TooDeep,
    #[error("it has over {} values", limits::COLUMNS)]
    TooManyValues,
}

impl From<serde_json::Error> for JsonError {
    fn from(error: serde_json::Error) -> Self {
        // The parser's own limit on depth has no category to match on.
        if error.to_string().starts_with("recursion limit") {
            Self::TooDeep
        } else {
            Self::Broken(error)
        }
    }
}

/// Whether text is meant as an object or a list of them, be it broken.
pub(crate) fn is_record(text: &str) -> bool {
    let inside = text.strip_prefix('[').map_or(text, str::trim_start);
    inside.starts_with('{') && text.contains(':')
}

/// Parses JSON, or what Python and Arduino sketches print in its place.
pub(crate) fn parse(text: &str) -> Result<Value, JsonError> {
    serde_json::from_str(text)
        .or_else(|error| serde_json::from_str(&mended(text)).map_err(|_| error.into()))
}

/// The leaves under their dotted paths. An array's items count from 1.
pub(super) fn fields(record: &Value) -> Result<Vec<Field>, JsonError> {
    let mut walk = Walk::default();
    walk.visit(record, 0)?;
    if let Some(unit) = record.as_object().and_then(stated_unit)
        && let Some(field) = walk
            .fields
            .iter_mut()
            .find(|field| is_one_of(&field.name, "value v state"))
        && field.cell.parse::<f64>().is_ok()
    {
        field.cell.extend([" ", unit]);
    }
    Ok(walk.fields)
}

/// The unit that an object gives for its value.
fn stated_unit(members: &Map<String, Value>) -> Option<&str> {
    let mut keys = ["unit", "units", "u", "unit_of_measurement"].into_iter();
    keys.find_map(|key| members.get(key)?.as_str())
        .filter(|unit| is_unit(unit))
}

/// A number as the text `21 C`, if the object around it states a unit.
fn with_unit<'a>(value: &'a Value, members: &Map<String, Value>) -> Cow<'a, Value> {
    let number = match value {
        Value::String(text) => text.parse().ok(),
        _ => value.as_number().cloned(),
    };
    match number.zip(stated_unit(members)) {
        Some((number, unit)) => Cow::Owned(format!("{number} {unit}").into()),
        None => Cow::Borrowed(value),
    }
}

#[derive(Default)]
struct Walk {
    path: CompactString,
    fields: Vec<Field>,
}

impl Walk {
    fn visit(&mut self, value: &Value, depth: usize) -> Result<(), JsonError> {
        if depth > limits::NESTING {
            return Err(JsonError::TooDeep);
        }
        match value {
            Value::Object(members) => self.visit_object(members, depth),
            Value::Array(items) => self.visit_array(items, depth),
            // MQTT loggers keep a payload as a string of JSON.
            Value::String(text) if text.starts_with('{') => match parse(text) {
                Ok(inner) => self.visit(&inner, depth + 1),
                Err(_) => self.leaf(text.as_str()),
            },
            Value::String(text) => self.leaf(text.trim()),
            Value::Null | Value::Bool(_) | Value::Number(_) => self.leaf(value.to_compact_string()),
        }
    }

    fn visit_object(
        &mut self,
        members: &Map<String, Value>,
        depth: usize,
    ) -> Result<(), JsonError> {
        // `"temp": {"value": 21, "unit": "C"}` is one reading, called `temp`.
        if depth > 0
            && let Some(value) = members.get("value")
            && members
                .keys()
                .all(|name| is_one_of(name, "value unit units"))
        {
            return self.visit(&with_unit(value, members), depth + 1);
        }
        for (name, value) in members {
            self.enter(name, value, depth)?;
        }
        Ok(())
    }

    fn visit_array(&mut self, items: &[Value], depth: usize) -> Result<(), JsonError> {
        for (position, item) in items.iter().enumerate() {
            // Items that name themselves need not keep their order from one record to the next.
            let mut name_keys = ["name", "n", "type", "sensor", "id"].into_iter();
            if let Some(name) = name_keys.find_map(|key| item.get(key)?.as_str()) {
                match item.get("value").or(item.get("v")).zip(item.as_object()) {
                    Some((value, members)) => {
                        self.enter(name, &with_unit(value, members), depth)?
                    }
                    None => self.enter(name, item, depth)?,
                }
            } else {
                self.enter(&(position + 1).to_string(), item, depth)?;
            }
        }
        Ok(())
    }

    fn enter(&mut self, name: &str, value: &Value, depth: usize) -> Result<(), JsonError> {
        let parent_length = self.path.len();
        if parent_length > 0 {
            self.path.push('.');
        }
        self.path.push_str(&shortened(name, LONGEST_NAME));
        self.visit(value, depth + 1)?;
        self.path.truncate(parent_length);
        Ok(())
    }

    fn leaf(&mut self, text: impl Into<CompactString>) -> Result<(), JsonError> {
        if self.fields.len() == limits::COLUMNS {
            return Err(JsonError::TooManyValues);
        }
        self.fields.push(Field::new(self.path.clone(), text));
        Ok(())
    }
}
