//! How processes share a lab: one holds its lock, and the others send that one requests.

mod client;
mod launch;
mod lock;
pub mod server;
mod whereabouts;

pub use client::{Client, Session, open_up_to_date};
pub use launch::launch;
pub use lock::{LabLock, LockError};
