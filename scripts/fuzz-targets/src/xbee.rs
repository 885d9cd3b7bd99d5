//! Serial bytes from an XBee, in both API modes.

#![no_main]

use tacit_protocol::xbee::{Deframer, Frame, Mode};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    for mode in [Mode::Plain, Mode::Escaped] {
        let mut deframer = Deframer::new();
        for &byte in bytes {
            if let Some(frame) = deframer.push(mode, byte).and_then(Frame::parse) {
                assert_survives_writing(frame);
            }
        }
    }
});

fn assert_survives_writing(frame: Frame) {
    let mut written = Vec::new();
    frame.write(Mode::Escaped, |byte| written.push(byte));
    let last_byte = written.pop().expect("a frame ends in a checksum");

    let mut deframer = Deframer::new();
    for byte in written {
        deframer.push(Mode::Escaped, byte);
    }
    let data = deframer.push(Mode::Escaped, last_byte);
    assert_eq!(data.and_then(Frame::parse), Some(frame));
}
