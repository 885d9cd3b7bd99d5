//! The node's state machine, driven by packets and time alone.

mod any_input;
mod bench;
mod board;
mod history;
mod model;
mod parts;
mod schemes;
mod uploads;
mod week_clock;
