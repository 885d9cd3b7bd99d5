//! Whole lines from anywhere in a file.

use std::fs::File;
use std::io::{self, BufRead, BufReader, Read, Seek, SeekFrom};
use std::path::Path;

use crate::limits;

/// The lines that start within `length` bytes from `start`, each with its line end.
pub(super) struct Lines {
    bytes: Vec<u8>,
    first: usize,
}

impl Lines {
    pub fn read(path: &Path, start: usize, length: usize) -> io::Result<Self> {
        const OVERHANG: usize = 1024;
        // The byte before shows whether a line starts at `start`.
        let (mut file, before) = (File::open(path)?, start.min(1));
        file.seek(SeekFrom::Start((start - before) as u64))?;
        let mut bytes = Vec::with_capacity(length + OVERHANG);
        (&mut file)
            .take((before + length) as u64)
            .read_to_end(&mut bytes)?;
        let mut rest =
            BufReader::with_capacity(OVERHANG, file.take((limits::LINE - length) as u64));
        if bytes.last() != Some(&b'\n') {
            rest.read_until(b'\n', &mut bytes)?;
        }
        if rest.get_ref().limit() == 0 {
            return Err(io::ErrorKind::InvalidData.into());
        } else if bytes.last() != Some(&b'\n') {
            bytes.push(b'\n');
        }
        let first = memchr::memchr(b'\n', &bytes).map_or(0, |end| before * (end + 1));
        Ok(Self { bytes, first })
    }

    pub fn bytes(&self) -> &[u8] {
        &self.bytes[self.first..]
    }
}

/// The top of a file, and then single lines from all along it.
pub(super) fn sample(path: &Path, head: &[u8], length: usize) -> io::Result<Vec<u8>> {
    // Too many would hide that nodes take turns.
    let spots = (memchr::memchr_iter(b'\n', head).count() / 8).clamp(8, 64);
    let (mut sample, stride) = (head.to_vec(), length.saturating_sub(head.len()) / spots);
    for spot in 1..=spots {
        const WINDOW: usize = 1024;
        let lines = Lines::read(
            path,
            (head.len() + spot * stride).saturating_sub(WINDOW),
            WINDOW,
        )?;
        sample.extend(
            lines
                .bytes()
                .split_inclusive(|&byte| byte == b'\n')
                .next()
                .unwrap_or_default(),
        );
    }
    Ok(sample)
}
