//! The node's state machine, driven by packets and time alone.

mod bench;
mod board;
mod model;
mod parts;
mod schemes;
mod uploads;
mod week_clock;
