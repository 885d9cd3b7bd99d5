//! The arguments that several commands share. Each group turns into what a library takes.

pub mod broker;
mod choice;
pub mod experiment;
pub mod files;
pub mod links;
pub mod source;
pub mod values;
