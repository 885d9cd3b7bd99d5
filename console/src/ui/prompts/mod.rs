//! The menus, forms and requests that belong to no one screen's state. Each is made from what is
//! shared, and given as a command.

pub mod calibrations;
mod console;
pub mod labels;
pub mod links;
pub mod node_form;
pub mod nodes;
pub mod notes;
pub mod run_settings;
pub mod uploads;
pub mod zones;

pub use console::{alerts, quit, search};
