//! `imported.toml`: the name in the lab of each node, zone and class that a file has brought.
//!
//! `a:b` and `a*b` are both `a_b` as names. The second to come gets `a_b-2`, and this keeps it so.

use std::collections::{BTreeMap, HashSet};
use std::{fs, io};

use serde::{Deserialize, Serialize};

use crate::error::{LabError, Result};
use crate::{Lab, files, names};

pub const SPELLINGS_FILE: &str = "imported.toml";

const HEADING: &str = "# Tacit rewrites this file. It says what imported names are called here.";

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Spellings {
    pub(super) nodes: Table,
    pub(super) zones: Table,
    /// By the lab's name for the zone, in lower case.
    pub(super) classes: BTreeMap<String, Table>,
}

/// From a name as files have it, in lower case, to the lab's.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(super) struct Table(BTreeMap<String, String>);

impl Spellings {
    pub fn read(lab: &Lab) -> Result<Self> {
        let path = lab.folder.join(SPELLINGS_FILE);
        if !path.exists() {
            return Ok(Self::default());
        }
        toml::from_str(&files::read_text(&path)?).map_err(LabError::broken(&path))
    }

    pub fn write(&self, lab: &Lab) -> Result<()> {
        let path = lab.folder.join(SPELLINGS_FILE);
        if *self == Self::default() {
            return match fs::remove_file(&path) {
                Err(cause) if cause.kind() != io::ErrorKind::NotFound => Err(cause.into()),
                _ => Ok(()),
            };
        }
        let text = format!("{HEADING}\n\n{}", toml::to_string(self)?);
        files::replace_file(&path, text.as_bytes())
    }

    pub fn extend(&mut self, other: Self) {
        self.nodes.0.extend(other.nodes.0);
        self.zones.0.extend(other.zones.0);
        for (zone, classes) in other.classes {
            self.classes.entry(zone).or_default().0.extend(classes.0);
        }
    }
}

impl Table {
    /// The lab's name for each of `written`. One that is new joins its namesake among `in_lab`,
    /// unless another written name has.
    pub fn assign<'a>(
        &mut self,
        written: &[&str],
        in_lab: impl IntoIterator<Item = &'a str>,
    ) -> Vec<String> {
        let in_lab: HashSet<_> = in_lab.into_iter().map(str::to_lowercase).collect();
        let mut claimed: HashSet<_> = self.0.values().map(|name| name.to_lowercase()).collect();

        // Those that need no change choose first.
        let mut in_turn = written.to_vec();
        in_turn.sort_by_cached_key(|text| names::sanitise(text) != *text);
        for text in in_turn {
            self.0.entry(text.to_lowercase()).or_insert_with(|| {
                let name = free_name(text, &in_lab, &claimed);
                claimed.insert(name.to_lowercase());
                name
            });
        }
        let name_of = |text: &&str| self.0[&text.to_lowercase()].clone();
        written.iter().map(name_of).collect()
    }
}

/// Both sets are in lower case.
fn free_name(text: &str, in_lab: &HashSet<String>, claimed: &HashSet<String>) -> String {
    let is_claimed = |name: &str| name.is_empty() || claimed.contains(&name.to_lowercase());
    let is_in_lab = |name: &str| in_lab.contains(&name.to_lowercase());
    let name = names::unique(&names::sanitise(text), is_claimed);
    let old_name = names::unique(&names::in_format_1(text), is_claimed);
    if is_in_lab(&old_name) && !is_in_lab(&name) {
        old_name
    } else {
        name
    }
}
