//! A JSON value as flat, named cells.

use serde_json::Value;

use crate::quantity::among;
use crate::{Problem, limits};

/// Parses JSON, and forgives what Python and Arduino sketches print: `NaN`, `nan`, and a comma too many.
pub(crate) fn parse(text: &str) -> Result<Value, Problem> {
    serde_json::from_str(text).or_else(|error| {
        let words = ["NaN", "nan", "-Infinity", "Infinity"]
            .iter()
            .flat_map(|it| [format!(":{it}"), format!(": {it}")]);
        let mended = words.fold(text.replace(",}", "}").replace(", }", "}"), |text, word| {
            text.replace(&word, ":null")
        });
        serde_json::from_str(&mended).map_err(|_| problem(&error))
    })
}

pub(crate) fn problem(error: &serde_json::Error) -> Problem {
    let cause = error.to_string();
    // The parser's own limit on depth has no category to match on.
    if cause.starts_with("recursion limit") {
        Problem::TooDeep
    } else {
        Problem::Json(cause)
    }
}

/// Calls `cell` with the dotted path and the text of each leaf. Items of an array count from 1.
pub(crate) fn flatten(value: &Value, cell: &mut impl FnMut(&str, &str)) -> Result<(), Problem> {
    Walk {
        path: String::with_capacity(64),
        number: Vec::with_capacity(32),
        leaves: 0,
        cell,
    }
    .visit(value, 0)
}

struct Walk<'a, F> {
    path: String,
    /// Room for the text of a number.
    number: Vec<u8>,
    leaves: usize,
    cell: &'a mut F,
}

impl<F: FnMut(&str, &str)> Walk<'_, F> {
    fn visit(&mut self, value: &Value, depth: usize) -> Result<(), Problem> {
        if depth > limits::NESTING {
            return Err(Problem::TooDeep);
        }
        match value {
            Value::Object(members) => match members.get("value") {
                Some(value)
                    if depth > 0 && members.keys().all(|name| among("value unit units", name)) =>
                {
                    self.visit(value, depth + 1)
                }
                _ => members
                    .iter()
                    .try_for_each(|(name, value)| self.enter(name, value, depth)),
            },
            Value::Array(items) => (1usize..).zip(items).try_for_each(|(at, item)| {
                // Items that name themselves need not keep their order from one record to the next.
                let name = ["name", "n", "type", "sensor", "id"]
                    .iter()
                    .find_map(|key| item.get(key)?.as_str());
                let value = item
                    .get("value")
                    .or(item.get("v"))
                    .filter(|_| name.is_some());
                self.enter(
                    &name.map_or_else(|| at.to_string(), str::to_owned),
                    value.unwrap_or(item),
                    depth,
                )
            }),
            // MQTT loggers keep a payload as a string of JSON.
            Value::String(text) if text.starts_with('{') => match parse(text) {
                Ok(inner) => self.visit(&inner, depth + 1),
                Err(_) => self.leaf(text),
            },
            Value::String(text) => self.leaf(text.trim()),
            other => {
                let mut text = std::mem::take(&mut self.number);
                text.clear();
                serde_json::to_writer(&mut text, other).map_err(|error| problem(&error))?;
                let visited = self.leaf(str::from_utf8(&text).unwrap_or(""));
                self.number = text;
                visited
            }
        }
    }

    fn enter(&mut self, name: &str, value: &Value, depth: usize) -> Result<(), Problem> {
        // Every leaf repeats the path, so long names above many leaves would take quadratic time.
        const LONGEST_NAME: usize = 100;
        let parent = self.path.len();
        self.path.extend([
            if parent == 0 { "" } else { "." },
            &name[..name.floor_char_boundary(LONGEST_NAME)],
        ]);
        let visited = self.visit(value, depth + 1);
        self.path.truncate(parent);
        visited
    }

    fn leaf(&mut self, text: &str) -> Result<(), Problem> {
        self.leaves += 1;
        (self.cell)(&self.path, text);
        if self.leaves > limits::COLUMNS {
            Err(Problem::TooManyColumns)
        } else {
            Ok(())
        }
    }
}
