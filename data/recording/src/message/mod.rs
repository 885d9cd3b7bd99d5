//! The one decoder of what other people's devices say, in a file, on a serial port or on a broker.
//!
//! 1. `envelope` takes a logger's clock and a topic off a line.
//! 2. A rule of a `family` of devices may say which node it is from, and where its readings are.
//! 3. `json`, `senml` or `sketch` cuts the rest into named fields.
//!
//! That gives a [`Message`], whatever came before it. A file's messages become the rows of a sheet.
//! Live ones go to the [`Listener`], which knows the same names for senders and times.

mod batches;
mod decoder;
pub(crate) mod envelope;
mod family;
mod gateways;
pub(crate) mod headings;
mod inner_devices;
pub(crate) mod json;
pub(crate) mod line_time;
mod live;
mod loose_json;
mod senml;
pub(crate) mod short_names;
pub(crate) mod sketch;
mod topic;
mod values;

use compact_str::CompactString;
pub use decoder::Decoder;
pub use family::{BUILT_IN_FAMILIES, FamilyError};
pub(crate) use gateways::is_list_of_gateways;
pub use live::{Heard, Listener, Sample};
pub use values::{NamedValue, OwnLabel, payload_values};

use crate::time_name::TimeName;

/// The field that holds the time at which a logger got the message.
pub(crate) const RECEIVED: &str = "received";

/// What one device said at one time.
#[derive(Clone, Debug, Default)]
pub(crate) struct Message {
    /// `None` for a line that does not say.
    pub device: Option<Device>,
    pub fields: Vec<Field>,
    pub form: Form,
    /// The part of a program that printed it.
    pub log_tag: Option<CompactString>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Device {
    /// What tells it from all others on its link.
    pub address: CompactString,
    /// What to call it.
    pub name: CompactString,
    /// The message is known to be of this one device. Otherwise the address is a topic or a port,
    /// which senders may share.
    pub(crate) is_certain: bool,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Field {
    pub name: CompactString,
    /// As it was written, with its unit.
    pub cell: CompactString,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum Form {
    #[default]
    Record,
    /// Names and values among text, which may be chatter.
    Printed,
    /// Numbers with no names.
    Bare,
    /// One value, which its topic or a rule has named.
    Single,
    /// The sender or the time of the lines below it.
    Heading,
}

impl Message {
    fn record(fields: impl IntoIterator<Item = Field>) -> Self {
        Self {
            fields: Vec::from_iter(fields),
            ..Self::default()
        }
    }

    fn heading(fields: impl IntoIterator<Item = Field>) -> Self {
        Self {
            form: Form::Heading,
            ..Self::record(fields)
        }
    }

    fn cell(&self, name: &str) -> Option<&str> {
        let field = self.fields.iter().find(|field| field.name == name)?;
        Some(&field.cell)
    }
}

impl Device {
    /// A topic or a port, which several senders may turn out to share.
    pub fn new(address: &str, name: &str) -> Self {
        Self {
            address: address.into(),
            name: name.into(),
            is_certain: false,
        }
    }
}

impl Field {
    pub fn new(name: impl Into<CompactString>, cell: impl Into<CompactString>) -> Self {
        Self {
            name: name.into(),
            cell: cell.into(),
        }
    }

    pub fn is_time(&self) -> bool {
        TimeName::of(&self.name).is_some()
    }
}
