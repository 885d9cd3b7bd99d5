//! A study's results for a spreadsheet: unrounded, and under their names in JSON.

use serde::Serialize;
use serde_json::{Value, json};

use super::grid::Grid;
use crate::{Cost, NodeResult, Score, Study};

/// Their fields become columns, as `expected_low`. A confusion matrix has no such form.
const NESTED_FIELDS: [&str; 4] = ["expected", "f1_over_starts", "off_routine", "forward_cost"];

pub(super) fn results(study: &Study) -> String {
    csv(study.results.iter().map(|result| {
        let mut fields = json!(result);
        fields["thresholds"] = result.thresholds_text().into();
        with_forward_cost(fields, &result.score, result.deciding_cost())
    }))
}

pub(super) fn nodes(study: &Study) -> String {
    let mut rows = Vec::new();
    for result in &study.results {
        for node in &result.nodes {
            let fields = json!(NodeFields {
                result: result.title(),
                node
            });
            let cost = node.deciding_cost();
            rows.push(with_forward_cost(fields, &result.score, cost));
        }
    }
    csv(rows)
}

pub(super) fn baselines(study: &Study) -> String {
    csv(study.baselines.iter().map(|baseline| json!(baseline)))
}

#[derive(Serialize)]
struct NodeFields<'a> {
    result: String,
    #[serde(flatten)]
    node: &'a NodeResult,
}

/// A sink's model costs the same in both tests. Its row says so, and leaves no gap in a plot.
fn with_forward_cost(mut fields: Value, score: &Score, cost: &Cost) -> Value {
    if score.outlook.is_some() {
        fields["forward_cost"] = json!(cost);
    }
    fields
}

pub(super) fn csv(rows: impl IntoIterator<Item = Value>) -> String {
    Grid::of_json(rows.into_iter().map(flattened)).csv()
}

fn flattened(mut row: Value) -> Value {
    let Some(fields) = row.as_object_mut() else {
        return row;
    };
    for name in NESTED_FIELDS {
        if let Some(Value::Object(nested)) = fields.shift_remove(name) {
            for (field, value) in nested {
                fields.insert(format!("{name}_{field}"), value);
            }
        }
    }
    row
}
