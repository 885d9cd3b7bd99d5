//! From the user's thresholds, or from the data's own spread, to a threshold for each column.

use itertools::Itertools;
use tacit_recording::{Column, Dataset};

use super::columns::ColumnThresholds;
use super::given::Thresholds;
use crate::Error;

/// The derived sets, in standard deviations of each channel.
const DERIVED_DEVIATIONS: [f64; 4] = [0.1, 0.25, 0.5, 1.0];

/// The `given` sets, or derived ones if there are none. `features` are the names that the user
/// chose the dataset's columns by.
pub(crate) fn threshold_sets(
    dataset: &Dataset,
    given: &[Thresholds],
    features: &[String],
) -> Result<Vec<ColumnThresholds>, Error> {
    if given.is_empty() {
        return Ok(derived_sets(dataset));
    }
    given
        .iter()
        .map(|set| match set {
            Thresholds::Named(named) => by_name(dataset, named),
            Thresholds::InOrder(values) => by_order(dataset, values, features),
        })
        .collect()
}

impl Thresholds {
    /// Without the names that only the `others` have, since each zone has its own sensors.
    pub(crate) fn for_zone<'a>(
        &self,
        zone: &Dataset,
        others: impl Iterator<Item = &'a Dataset> + Clone,
    ) -> Self {
        let Self::Named(named) = self else {
            return self.clone();
        };
        let is_foreign = |name: &str| {
            columns_named(zone, name).is_err()
                && others
                    .clone()
                    .any(|other| columns_named(other, name).is_ok())
        };
        let own = named.iter().filter(|(name, _)| !is_foreign(name));
        Self::Named(own.cloned().collect())
    }
}

fn by_name(dataset: &Dataset, named: &[(String, f64)]) -> Result<ColumnThresholds, Error> {
    let mut thresholds = vec![None; dataset.columns.len()];
    for (name, value) in named {
        for column in columns_named(dataset, name)? {
            thresholds[column] = Some(*value);
        }
    }
    Ok(ColumnThresholds::new(thresholds))
}

/// One value for all, one for each channel name, or one for each of `features`.
fn by_order(
    dataset: &Dataset,
    values: &[f64],
    features: &[String],
) -> Result<ColumnThresholds, Error> {
    if let [value] = *values {
        return Ok(ColumnThresholds::new(vec![
            Some(value);
            dataset.columns.len()
        ]));
    }

    let names = dataset.columns.iter().map(|column| &column.name);
    let channels = names.unique().cloned().collect_vec();
    if values.len() == channels.len() {
        let value_of = |column: &Column| {
            let position = channels.iter().position(|name| *name == column.name)?;
            Some(values[position])
        };
        return Ok(ColumnThresholds::new(
            dataset.columns.iter().map(value_of).collect(),
        ));
    }

    if values.len() == features.len() {
        let named: Vec<_> = features.iter().cloned().zip(values.to_vec()).collect();
        return by_name(dataset, &named);
    }

    Err(Error::ThresholdCount {
        given: values.len(),
        channels,
    })
}

/// The positions of the columns that `name` chooses, as it would in `--features`.
fn columns_named(dataset: &Dataset, name: &str) -> Result<Vec<usize>, Error> {
    // Selecting drops columns, so it works on a copy, which needs no values.
    let mut selected = dataset.with_columns(&[]);
    selected.columns = dataset.columns.iter().map(without_values).collect();
    selected.select(&[name.to_owned()])?;

    let is_selected = |&position: &usize| {
        let column = &dataset.columns[position];
        let is_same = |other: &Column| other.node == column.node && other.name == column.name;
        selected.columns.iter().any(is_same)
    };
    Ok((0..dataset.columns.len()).filter(is_selected).collect())
}

fn without_values(column: &Column) -> Column {
    Column {
        holds: column.holds,
        node: column.node.clone(),
        name: column.name.clone(),
        unit: column.unit.clone(),
        encoding: column.encoding,
        simulated: column.simulated,
        values: Vec::new(),
    }
}

/// Channels of one name share a threshold, as the paper's do. No label has a say.
fn derived_sets(dataset: &Dataset) -> Vec<ColumnThresholds> {
    let variances: Vec<_> = dataset.columns.iter().map(variance).collect();
    let shared_deviation = |column: &Column| {
        let namesakes: Vec<f64> = (0..variances.len())
            .filter(|&other| dataset.columns[other].name == column.name)
            .map(|other| variances[other])
            .collect();
        let mean_variance = namesakes.iter().sum::<f64>() / namesakes.len() as f64;
        Some(mean_variance.sqrt())
    };
    let deviations = ColumnThresholds::new(dataset.columns.iter().map(shared_deviation).collect());

    let mut sets = DERIVED_DEVIATIONS
        .map(|factor| deviations.scaled(factor))
        .to_vec();
    sets.dedup();
    sets
}

/// Of the readings that were not missed.
fn variance(column: &Column) -> f64 {
    let readings = || column.values.iter().filter(|value| !value.is_nan());
    let count = readings().count() as f64;
    let mean = readings().sum::<f64>() / count;
    readings().map(|value| (value - mean).powi(2)).sum::<f64>() / count
}
