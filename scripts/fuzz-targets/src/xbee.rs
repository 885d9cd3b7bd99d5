//! Serial bytes from an XBee, in both API modes.

#![no_main]

use tacit_protocol::xbee::{Deframer, Frame, Mode};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    for mode in [Mode::Plain, Mode::Escaped] {
        let mut deframer = Deframer::new();
        for &byte in bytes {
            let Some(frame) = deframer.push(mode, byte).and_then(Frame::parse) else {
                continue;
            };
            let (mut fresh, mut is_found_again) = (Deframer::new(), false);
            frame.write(Mode::Escaped, |byte| {
                is_found_again =
                    fresh.push(Mode::Escaped, byte).and_then(Frame::parse) == Some(frame)
            });
            assert!(is_found_again);
        }
    }
});
