//! All that differs between chips. Each has one file, with the same names in it.

#[cfg(feature = "esp32")]
mod esp32;
#[cfg(feature = "esp32c3")]
mod esp32c3;

#[cfg(feature = "esp32")]
pub use esp32::*;
#[cfg(feature = "esp32c3")]
pub use esp32c3::*;
