//! The names of what a program logs under tags, as in `I (2300) climate: temp=21`.

use std::collections::{HashMap, HashSet};

use compact_str::{CompactString, format_compact};

use super::Message;
use crate::limits;

/// The first tag to print a name keeps that name. Under any other tag it becomes `tag.name`.
#[derive(Default)]
pub(crate) struct ShortNames {
    owners: HashMap<CompactString, CompactString>,
    /// The names that an earlier run gave with their tags.
    long_names: HashSet<CompactString>,
}

impl ShortNames {
    pub fn recall(&mut self, channel: &str) {
        self.long_names.insert(channel.into());
    }

    pub fn apply(&mut self, message: &mut Message) {
        let Some(tag) = &message.log_tag else {
            return;
        };
        for field in message.fields.iter_mut().filter(|field| !field.is_time()) {
            let long_name = format_compact!("{tag}.{}", field.name);
            let is_long = self.long_names.contains(&long_name);
            if !is_long && self.owners.len() < limits::COLUMNS {
                self.owners
                    .entry(field.name.clone())
                    .or_insert_with(|| tag.clone());
            }
            if is_long || self.owners.get(&field.name) != Some(tag) {
                field.name = long_name;
            }
        }
    }
}
