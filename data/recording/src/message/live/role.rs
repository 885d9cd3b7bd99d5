//! What a field of a live message is, by its name.

use std::collections::HashMap;

use compact_str::CompactString;

use crate::field_names::{
    DOUBTFUL_NODE_IDS, MAYBE_SERIES, NODE_IDS, NODE_NAMES, SERIES, UNITS, VALUES, last_key,
    names_label,
};
use crate::message::sketch::{TAG, is_reading};
use crate::message::{Field, NamedValue};
use crate::names::{is_one_of, key, starts_with_letter};
use crate::states::is_word;
use crate::time_name::TimeName;
use crate::{is_link_detail, limits};

/// Under any other parent, an id is that of a part, as in `DS18B20.Id`.
const PARENTS_OF_IDS: &str = "device node sensor tags meta metadata header info source sender";

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Role {
    Reading,
    LinkDetail,
    Time(TimeName),
    NodeId,
    /// `id` may also number the messages.
    DoubtfulNodeId,
    /// If it is text. As a number it is a reading.
    NodeName,
    /// Its words are ground truth or units, and no states.
    Note,
}

/// The role of each name so far, since devices keep sending the same names.
#[derive(Default)]
pub(super) struct Roles(HashMap<CompactString, Role>);

impl Role {
    fn of(name: &str) -> Self {
        let own_key = last_key(name);
        let is_of_sender = name
            .rsplit_once('.')
            .is_none_or(|(parent, _)| is_one_of(&key(parent), PARENTS_OF_IDS));
        let is_one_of_ids = |list| is_of_sender && is_one_of(&own_key, list);
        if is_link_detail(name) {
            Self::LinkDetail
        } else if let Some(time) = TimeName::of(name) {
            Self::Time(time)
        } else if is_one_of_ids(DOUBTFUL_NODE_IDS) {
            Self::DoubtfulNodeId
        } else if is_one_of_ids(NODE_IDS) {
            Self::NodeId
        } else if is_one_of_ids(NODE_NAMES) || name == TAG {
            Self::NodeName
        } else if names_label(name) || is_one_of(&own_key, UNITS) {
            Self::Note
        } else {
            Self::Reading
        }
    }
}

impl Roles {
    pub fn of(&mut self, field: &Field) -> Role {
        if self.0.len() > limits::COLUMNS {
            self.0.clear();
        }
        let known = self.0.entry(field.name.clone());
        match *known.or_insert_with(|| Role::of(&field.name)) {
            Role::NodeName | Role::Note if is_reading(&field.cell) => Role::Reading,
            role => role,
        }
    }

    pub fn may_be_reading(&mut self, field: &Field) -> bool {
        matches!(self.of(field), Role::Reading | Role::LinkDetail)
            && (is_word(&field.cell) || NamedValue::of_number(field).is_some())
    }

    /// Calls the reading in `{"sensor":"light","value":310}` what the message says that it is.
    pub fn name_series(&mut self, fields: &mut Vec<Field>) {
        let is_value = |field: &Field| is_one_of(&field.name.to_lowercase(), VALUES);
        let Some(value) = fields.iter().position(is_value) else {
            return;
        };
        let mut numbers = fields
            .iter()
            .filter(|field| self.of(field) == Role::Reading && is_reading(&field.cell));
        let is_only_number = numbers.nth(1).is_none();
        let named_by = |keys: &str| {
            keys.split(' ').find_map(|wanted| {
                let is_wanted =
                    |field: &Field| key(&field.name) == wanted && starts_with_letter(&field.cell);
                fields
                    .iter()
                    .position(is_wanted)
                    .filter(|&series| series != value)
            })
        };
        let mut series = named_by(SERIES);
        if series.is_none() && is_only_number {
            series = named_by(MAYBE_SERIES);
        }
        if let Some(series) = series {
            fields[value].name = fields[series].cell.clone();
            fields.remove(series);
        }
    }
}
