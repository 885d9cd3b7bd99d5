//! A set of thresholds as the user writes it.

use std::fmt;
use std::str::FromStr;

use itertools::Itertools;
use serde::Serialize;

/// `0.5,1,1` or `Temp=0.5,Light=10`.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(untagged)]
pub enum Thresholds {
    /// One for each channel name, or one for all.
    InOrder(Vec<f64>),
    /// A channel that is not named travels with the others, and its value causes no packet.
    Named(Vec<(String, f64)>),
}

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum ParseThresholdsError {
    #[error("\"{text}\" is not a number of zero or more; write 0.5,1 or Temp=0.5,Light=1")]
    NotANumber { text: String },
    #[error("name every threshold or none, as in Temp=0.5,Light=1")]
    PartlyNamed,
}

impl FromStr for Thresholds {
    type Err = ParseThresholdsError;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let parts = text.trim().trim_end_matches(',').split(',');
        if text.contains('=') {
            let named: Result<_, _> = parts.map(parse_named).collect();
            named.map(Self::Named)
        } else {
            let values: Result<_, _> = parts.map(parse_value).collect();
            values.map(Self::InOrder)
        }
    }
}

impl fmt::Display for Thresholds {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::InOrder(values) => values.iter().format(",").fmt(formatter),
            Self::Named(named) => {
                let pairs = named.iter().map(|(name, value)| format!("{name}={value}"));
                pairs.format(",").fmt(formatter)
            }
        }
    }
}

fn parse_named(text: &str) -> Result<(String, f64), ParseThresholdsError> {
    let (name, value) = text
        .rsplit_once('=')
        .ok_or(ParseThresholdsError::PartlyNamed)?;
    Ok((name.trim().to_owned(), parse_value(value)?))
}

fn parse_value(text: &str) -> Result<f64, ParseThresholdsError> {
    match text.trim().parse::<f64>() {
        Ok(value) if value.is_finite() && value >= 0.0 => Ok(value),
        _ => Err(ParseThresholdsError::NotANumber {
            text: text.to_owned(),
        }),
    }
}
