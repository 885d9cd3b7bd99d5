//! The images that `scripts/firmware avr` has built, and the public recordings.

// Each test file uses its own part of this.
#![allow(dead_code)]

use std::io::Write;
use std::path::{Path, PathBuf};

use tacit_board::Image;

/// As in `16mhz-classifiers`.
pub fn image(name: &str) -> Image {
    let path = Path::new(env!("CARGO_MANIFEST_DIR"))
        .join(format!("../../target/firmware/atmega328p-{name}.elf"));
    Image::load(&path).unwrap_or_else(|error| panic!("{error}"))
}

/// A file of the public recordings, or `None` after saying that the test is skipped.
pub fn public_data(file: &str) -> Option<PathBuf> {
    let folder = std::env::var_os("TACIT_DATA");
    if folder.is_none() {
        // Straight to the stream, which the test harness does not capture.
        let notice = format!("skipped a test on {file}: TACIT_DATA is not set\n");
        std::io::stderr().write_all(notice.as_bytes()).unwrap();
    }
    folder.map(|folder| Path::new(&folder).join(file))
}
