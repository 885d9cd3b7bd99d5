//! A moment, and the time between two. Keeping them apart lets the compiler check the arithmetic.

mod lab_time;
mod length;

pub use lab_time::LabTime;
pub use length::{DAY, HOUR, Length, LengthError, MINUTE, SECOND, WEEK};
