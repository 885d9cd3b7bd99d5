//! From a file's bytes to blocks of plain text, within the limits.
//!
//! A large file is never in memory as a whole, and one past a limit is refused on the way.

mod tidy;

use std::io::{self, BufRead, BufReader, Read, Take};

use encoding_rs::{Decoder, Encoding};
use flate2::bufread::MultiGzDecoder;

use super::{Problem, magic, memory};
use crate::decode::shown_encoding;
use crate::limits;

/// A block this size stays in a core's cache while it is parsed.
const BLOCK_BYTES: usize = 256 << 10;
/// More than the work on any block allocates, for each of its bytes.
const MEMORY_PER_BYTE: usize = 64;

/// Workbooks and Parquet get this far only inside gzip.
const NOT_TEXT: [(&[u8], &str); 6] = [
    (magic::ZIP, "a workbook or a zip archive inside gzip"),
    (magic::COMPOUND, "an Excel workbook inside gzip"),
    (magic::SQLITE, "a database"),
    (magic::PARQUET, "a Parquet file inside gzip"),
    (magic::PDF, "a PDF"),
    (magic::PNG, "a picture"),
];

/// Blocks of whole lines, which end in `\n`.
pub trait Blocks: Iterator<Item = Result<String, Problem>> + Send {}

impl<T: Iterator<Item = Result<String, Problem>> + Send> Blocks for T {}

enum Source<R> {
    Plain(BufReader<Take<R>>),
    Gzip(Box<MultiGzDecoder<BufReader<Take<R>>>>),
}

impl<R: Read> Source<R> {
    fn open(file: R) -> io::Result<Self> {
        // This limit is out of reach, and only counts the bytes taken.
        let mut file = BufReader::new(file.take(u64::MAX));
        if file.fill_buf()?.starts_with(magic::GZIP) {
            Ok(Self::Gzip(Box::new(MultiGzDecoder::new(file))))
        } else {
            Ok(Self::Plain(file))
        }
    }

    /// Appends up to `count` bytes, and returns how many there were.
    fn read_into(&mut self, bytes: &mut Vec<u8>, count: usize) -> io::Result<usize> {
        match self {
            Self::Plain(file) => file.take(count as u64).read_to_end(bytes),
            Self::Gzip(gzip) => gzip.take(count as u64).read_to_end(bytes),
        }
    }

    /// The most that the bytes taken so far may unpack to.
    fn allowance(&self) -> usize {
        let Self::Gzip(gzip) = self else {
            return usize::MAX;
        };
        let packed = (u64::MAX - gzip.get_ref().get_ref().limit()) as usize;
        limits::most_unpacked(packed)
    }
}

pub struct TextBlocks<R> {
    source: Source<R>,
    block_bytes: usize,
    /// For a file that shows its encoding at the start.
    decoder: Option<Decoder>,
    line_limit: usize,
    /// Decoded, but not yet given out. It starts at the start of a line.
    pending: Vec<u8>,
    bytes_read: usize,
    bytes_given: usize,
    lines_given: usize,
    has_ended: bool,
}

impl<R: Read> TextBlocks<R> {
    pub fn open(file: R) -> Result<Self, Problem> {
        Self::with_block_bytes(file, BLOCK_BYTES)
    }

    pub fn with_block_bytes(file: R, block_bytes: usize) -> Result<Self, Problem> {
        const TELLING_BYTES: usize = 16;
        let mut source = Source::open(file)?;
        let mut start = Vec::new();
        source.read_into(&mut start, TELLING_BYTES)?;

        let mut formats = NOT_TEXT.iter();
        if let Some((_, kind)) = formats.find(|(magic, _)| start.starts_with(magic)) {
            return Err(Problem::NotText(kind));
        }
        let line_limit = match start.iter().find(|byte| byte.is_ascii_graphic()) {
            Some(b'[' | b'{') => limits::JSON_LINE,
            _ => limits::LINE,
        };
        let mut blocks = Self {
            source,
            block_bytes,
            decoder: shown_encoding(&start).map(Encoding::new_decoder),
            line_limit,
            bytes_read: start.len(),
            pending: start,
            bytes_given: 0,
            lines_given: 0,
            has_ended: false,
        };
        blocks.decode_from(0);
        Ok(blocks)
    }

    fn next_block(&mut self) -> Result<String, Problem> {
        let end = self.read_whole_lines()?;
        let rest = self.pending.split_off(end);
        let bytes = std::mem::replace(&mut self.pending, rest);

        // A JSON document may be one long line. It is not parsed as a block, but tidying copies it.
        let parsed_bytes = bytes.len().min(limits::LINE);
        memory::afford(parsed_bytes * MEMORY_PER_BYTE + bytes.len() * 3)?;
        let text = tidy::plain_text(bytes);

        self.lines_given += count_lines(&text);
        self.bytes_given += text.len();
        if self.bytes_given.max(self.bytes_read) > limits::FILE {
            return Err(Problem::TooLarge);
        }
        Ok(text)
    }

    /// Reads on to a line end or the end of the file, and returns how much of `pending` is whole.
    fn read_whole_lines(&mut self) -> Result<usize, Problem> {
        let mut searched = 0;
        loop {
            self.read_more()?;
            let fresh = &self.pending[searched..];
            let first_end = memchr::memchr2(b'\n', b'\r', fresh).unwrap_or(fresh.len());
            if searched + first_end > self.line_limit {
                return Err(Problem::LongLine {
                    line: self.lines_given + 1,
                    limit: self.line_limit,
                });
            }
            if self.has_ended {
                return Ok(self.pending.len());
            }

            // A final `\r` may be the first half of `\r\n`.
            let certain = fresh.strip_suffix(b"\r").unwrap_or(fresh);
            match memchr::memrchr2(b'\n', b'\r', certain) {
                Some(last_end) => return Ok(searched + last_end + 1),
                None => searched += certain.len(),
            }
        }
    }

    fn read_more(&mut self) -> Result<(), Problem> {
        let start = self.pending.len();
        self.pending
            .try_reserve(self.block_bytes)
            .map_err(|_| Problem::OutOfMemory)?;
        let count = self.source.read_into(&mut self.pending, self.block_bytes)?;
        self.has_ended = count < self.block_bytes;

        self.bytes_read += count;
        if self.bytes_read > self.source.allowance() {
            return Err(Problem::Expansion);
        }
        self.decode_from(start);
        Ok(())
    }

    /// Turns the end of `pending` into UTF-8.
    fn decode_from(&mut self, start: usize) {
        let Some(decoder) = &mut self.decoder else {
            return;
        };
        let encoded = self.pending.split_off(start);
        let room = decoder.max_utf8_buffer_length(encoded.len());
        let mut text = String::with_capacity(room.unwrap_or_default());
        // With that much room it takes every byte.
        let _ = decoder.decode_to_string(&encoded, &mut text, self.has_ended);
        self.pending.extend(text.as_bytes());
    }
}

impl<R: Read> Iterator for TextBlocks<R> {
    type Item = Result<String, Problem>;

    fn next(&mut self) -> Option<Self::Item> {
        if self.has_ended {
            return None;
        }
        let block = self.next_block();
        if block.is_err() {
            self.has_ended = true;
        }
        Some(block)
    }
}

pub fn count_lines(text: &str) -> usize {
    memchr::memchr_iter(b'\n', text.as_bytes()).count()
}
