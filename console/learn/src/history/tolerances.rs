//! What the user asks of a node's history.

use std::fmt;
use std::str::FromStr;

use itertools::Itertools;
use serde::{Deserialize, Serialize};
use tacit_recording::text::same_name;
use tacit_recording::{NodeLog, UnknownFeature, find_channels};

/// `auto`, `off` or `Light=10,Temp=0.1`.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(try_from = "String", into = "String")]
pub enum Tolerances {
    #[default]
    Auto,
    Off,
    /// These channels are read with every sample, even if the model has no use for them. The others
    /// are left to `Auto`.
    Given(Vec<(String, f64)>),
}

#[derive(Debug, PartialEq, Eq, thiserror::Error)]
#[error(
    "\"{0}\" is no tolerance. Write auto, off, or channels with numbers of zero or more, as in \
     Light=10,Temp=0.1"
)]
pub struct NotTolerances(String);

impl Tolerances {
    /// Those of each of `nodes`, under its channels' own names. A name may be typed as in
    /// `--features`.
    pub fn share_among(&self, nodes: &[NodeLog]) -> Result<Vec<Self>, UnknownFeature> {
        if self.given().is_empty() {
            return Ok(vec![self.clone(); nodes.len()]);
        }
        let mut shares = vec![Vec::new(); nodes.len()];
        for (name, tolerance) in self.given() {
            for (node, channel) in find_channels(nodes, std::slice::from_ref(name))? {
                shares[node].push((nodes[node].channels[channel].name.clone(), *tolerance));
            }
        }
        let own = |share: Vec<_>| {
            if share.is_empty() {
                Self::Auto
            } else {
                Self::Given(share)
            }
        };
        Ok(shares.into_iter().map(own).collect())
    }

    pub fn given_for(&self, channel: &str) -> Option<f64> {
        let named = self
            .given()
            .iter()
            .rfind(|(name, _)| same_name(name, channel));
        named.map(|&(_, tolerance)| tolerance)
    }

    pub fn given(&self) -> &[(String, f64)] {
        match self {
            Self::Given(given) => given,
            Self::Auto | Self::Off => &[],
        }
    }
}

impl FromStr for Tolerances {
    type Err = NotTolerances;

    fn from_str(text: &str) -> Result<Self, NotTolerances> {
        match text.trim().to_lowercase().as_str() {
            "auto" | "on" => Ok(Self::Auto),
            "off" => Ok(Self::Off),
            _ => {
                let parts = text.trim().trim_end_matches(',').split(',');
                parts.map(parse_named).try_collect().map(Self::Given)
            }
        }
    }
}

fn parse_named(text: &str) -> Result<(String, f64), NotTolerances> {
    let named = text.rsplit_once('=').and_then(|(name, value)| {
        let value: f64 = value.trim().parse().ok()?;
        (value.is_finite() && value >= 0.0).then(|| (name.trim().to_owned(), value.abs()))
    });
    named.ok_or_else(|| NotTolerances(text.trim().escape_debug().to_string()))
}

impl fmt::Display for Tolerances {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Auto => formatter.write_str("auto"),
            Self::Off => formatter.write_str("off"),
            Self::Given(given) => {
                let mut parts = given.iter().map(|(name, value)| format!("{name}={value}"));
                formatter.write_str(&parts.join(","))
            }
        }
    }
}

impl TryFrom<String> for Tolerances {
    type Error = NotTolerances;

    fn try_from(text: String) -> Result<Self, NotTolerances> {
        text.parse()
    }
}

impl From<Tolerances> for String {
    fn from(tolerances: Tolerances) -> Self {
        tolerances.to_string()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn tolerances_are_read_as_people_type_them_and_stored_in_one_way() {
        let stored = |text: &str| text.parse::<Tolerances>().map(String::from);
        assert_eq!(stored(" Auto").unwrap(), "auto");
        assert_eq!(stored("OFF").unwrap(), "off");
        assert_eq!(stored("Light = 10, a=b=1e-1,").unwrap(), "Light=10,a=b=0.1");
        for (text, culprit) in [
            ("", ""),
            ("10", "10"),
            ("T=0,1", "1"),
            ("T=-1", "T=-1"),
            ("T=inf", "T=inf"),
        ] {
            assert_eq!(stored(text), Err(NotTolerances(culprit.to_owned())));
        }
    }
}
