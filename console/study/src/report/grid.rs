//! A table of text, for a terminal, a page or a spreadsheet.

use std::borrow::Cow;
use std::fmt;

use serde_json::Value;
use unicode_width::UnicodeWidthStr;

use super::page::escaped;

#[derive(Clone, Debug, Default)]
pub struct Grid {
    pub header: Vec<String>,
    pub rows: Vec<Vec<String>>,
    /// So many columns hold names. The others hold figures, and are set to the right.
    pub names: usize,
    /// Cells, by row and column, that a page sets in bold.
    pub strong: Vec<(usize, usize)>,
}

/// A spreadsheet takes text behind an apostrophe as text, and would run it otherwise.
pub(super) fn inert(text: &str) -> Cow<'_, str> {
    let is_formula =
        text.trim_start().starts_with(['=', '+', '-', '@']) && text.parse::<f64>().is_err();
    if is_formula {
        format!("'{text}").into()
    } else {
        text.into()
    }
}

impl Grid {
    pub(super) fn new(
        names: usize,
        header: &[&str],
        rows: impl IntoIterator<Item = Vec<String>>,
    ) -> Self {
        let header = header.iter().map(|&name| name.to_owned()).collect();
        Self {
            header,
            rows: rows.into_iter().collect(),
            names,
            strong: Vec::new(),
        }
    }

    /// The plain fields and lists of `objects`, unrounded and under the names that they have in JSON.
    pub(super) fn of_fields(objects: &[Value]) -> Self {
        fn cell(value: &Value) -> Option<String> {
            match value {
                Value::Null => Some(String::new()),
                Value::String(text) => Some(text.clone()),
                Value::Array(items) => Some(
                    items
                        .iter()
                        .map(cell)
                        .collect::<Option<Vec<_>>>()?
                        .join("; "),
                ),
                Value::Object(_) => None,
                plain => Some(plain.to_string()),
            }
        }
        let mut header = Vec::new();
        for (name, value) in objects.iter().filter_map(Value::as_object).flatten() {
            if cell(value).is_some() && !header.contains(&name.as_str()) {
                header.push(name);
            }
        }
        let row = |object: &Value| {
            header
                .iter()
                .map(|name| cell(&object[name]).unwrap_or_default())
                .collect()
        };
        Self::new(0, &header, objects.iter().map(row))
    }

    fn lines(&self) -> impl Iterator<Item = &Vec<String>> {
        [&self.header].into_iter().chain(&self.rows)
    }

    pub(super) fn csv(&self) -> String {
        let mut writer = csv::Writer::from_writer(Vec::new());
        for line in self.lines() {
            writer
                .write_record(line.iter().map(|cell| inert(cell).into_owned()))
                .expect("lines are equally long");
        }
        String::from_utf8_lossy(&writer.into_inner().expect("memory takes any write")).into_owned()
    }

    pub(super) fn html(&self) -> String {
        let line = |tag: &str, row: Option<usize>, cells: &[String]| {
            let cell = |(column, text): (usize, &String)| {
                let is_strong = row.is_some_and(|row| self.strong.contains(&(row, column)));
                let class = if column < self.names {
                    "name"
                } else if is_strong {
                    "best"
                } else {
                    "figure"
                };
                format!("<{tag} class=\"{class}\">{}</{tag}>", escaped(text))
            };
            format!(
                "<tr>{}</tr>\n",
                cells.iter().enumerate().map(cell).collect::<String>()
            )
        };
        let body: String = self
            .rows
            .iter()
            .enumerate()
            .map(|(row, cells)| line("td", Some(row), cells))
            .collect();
        format!(
            "<div class=\"wide\"><table>\n{}{body}</table></div>\n",
            line("th", None, &self.header)
        )
    }
}

/// In columns. A heading's words go on two lines where it has a line break.
impl fmt::Display for Grid {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        let (upper, lower): (Vec<_>, Vec<_>) = self
            .header
            .iter()
            .map(|name| name.split_once('\n').unwrap_or(("", name)))
            .unzip();
        let rows = self
            .rows
            .iter()
            .map(|row| row.iter().map(String::as_str).collect());
        let printable = |line: Vec<&str>| {
            line.iter()
                .map(|cell| cell.replace(char::is_control, "\u{fffd}"))
                .collect()
        };
        let lines: Vec<Vec<String>> = [upper, lower]
            .into_iter()
            .chain(rows)
            .map(printable)
            .collect();
        let widths: Vec<_> = (0..self.header.len())
            .map(|column| {
                lines
                    .iter()
                    .map(|line| line[column].width())
                    .max()
                    .unwrap_or(0)
            })
            .collect();
        for line in lines
            .iter()
            .filter(|line| line.iter().any(|cell| !cell.is_empty()))
        {
            let padded = line
                .iter()
                .zip(&widths)
                .enumerate()
                .map(|(column, (cell, width))| {
                    let padding = " ".repeat(width - cell.width());
                    if column < self.names {
                        format!("{cell}{padding}")
                    } else {
                        format!("{padding}{cell}")
                    }
                });
            writeln!(
                formatter,
                "{}",
                padded.collect::<Vec<_>>().join("  ").trim_end()
            )?;
        }
        Ok(())
    }
}
