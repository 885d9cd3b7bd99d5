//! From a file's bytes to plain text with `\n` line ends, within the limits.

use std::io::{BufRead, BufReader, Read};

use encoding_rs::{Encoding, UTF_16BE, UTF_16LE, WINDOWS_1252};
use flate2::bufread::MultiGzDecoder;
use unicode_normalization::UnicodeNormalization;

use super::parallel::BLOCK;
use crate::{Problem, limits};

pub(super) fn load(source: impl Read) -> Result<String, Problem> {
    // The limit on this reader is out of reach, and only counts the bytes taken.
    let mut source = BufReader::new(source.take(u64::MAX));
    let bytes = if source.fill_buf()?.starts_with(&[0x1F, 0x8B]) {
        let packed = |gzip: &MultiGzDecoder<BufReader<std::io::Take<_>>>| {
            u64::MAX - gzip.get_ref().get_ref().limit()
        };
        gather(MultiGzDecoder::new(source), |gzip| {
            (packed(gzip) as usize).saturating_mul(limits::EXPANSION)
        })
    } else {
        gather(source, |_| usize::MAX)
    };
    let text = plain(decode(bytes?)?);
    if text.trim().is_empty() {
        Err(Problem::Empty)
    } else {
        Ok(text)
    }
}

/// Reads block by block, so that a file past a limit is refused before it is all in memory.
fn gather<R: Read>(mut source: R, allowed: impl Fn(&R) -> usize) -> Result<Vec<u8>, Problem> {
    let (mut bytes, mut line_start) = (Vec::new(), 0);
    loop {
        let start = bytes.len();
        bytes
            .try_reserve(BLOCK + 32)
            .map_err(|_| Problem::OutOfMemory)?;
        if source.by_ref().take(BLOCK as u64).read_to_end(&mut bytes)? == 0 {
            return Ok(bytes);
        }
        refuse_binary(&bytes)?;
        let is_json = bytes
            .iter()
            .take(16)
            .find(|byte| byte.is_ascii_graphic())
            .is_some_and(|it| b"[{".contains(it));
        let limit = if is_json {
            limits::JSON_LINE
        } else {
            limits::LINE
        };
        let block = &bytes[start..];
        if start + memchr::memchr2(b'\n', b'\r', block).unwrap_or(block.len()) - line_start > limit
        {
            return Err(Problem::LongLine {
                line: memchr::memchr_iter(b'\n', &bytes[..line_start]).count() + 1,
                limit,
            });
        }
        line_start =
            memchr::memrchr2(b'\n', b'\r', block).map_or(line_start, |end| start + end + 1);
        if bytes.len() > allowed(&source).max(limits::FREE_EXPANSION) {
            return Err(Problem::Expansion);
        }
        if bytes.len() > limits::FILE {
            return Err(Problem::TooLarge);
        }
    }
}

fn refuse_binary(bytes: &[u8]) -> Result<(), Problem> {
    const KINDS: [(&[u8], &str); 6] = [
        (b"PK\x03\x04", "a workbook or a zip archive"),
        (b"\xD0\xCF\x11\xE0", "an Excel workbook"),
        (b"SQLite format", "a database"),
        (b"PAR1\x15", "a Parquet file"),
        (b"%PDF", "a PDF"),
        (b"\x89PNG", "a picture"),
    ];
    KINDS
        .iter()
        .find(|(magic, _)| bytes.starts_with(magic))
        .map_or(Ok(()), |(_, kind)| Err(Problem::NotText(kind)))
}

fn decode(bytes: Vec<u8>) -> Result<String, Problem> {
    let unmarked = match bytes[..] {
        [1..=255, 0, 1..=255, 0, ..] => Some(UTF_16LE),
        [0, 1..=255, 0, 1..=255, ..] => Some(UTF_16BE),
        _ => None,
    };
    // Decoding and tidying each make a copy.
    limits::afford(bytes.len() * 3)?;
    if let Some(encoding) = Encoding::for_bom(&bytes)
        .map(|(encoding, _)| encoding)
        .or(unmarked)
    {
        return Ok(encoding.decode(&bytes).0.into_owned());
    }
    Ok(String::from_utf8(bytes).unwrap_or_else(|error| mended(error.as_bytes())))
}

/// A few bytes from a file that is not UTF-16, as `load` gives them.
pub(super) fn fragment(bytes: &[u8]) -> String {
    plain(mended(bytes))
}

/// Only the stray bytes are Windows-1252, so that noise on a serial line spoils no UTF-8 around it.
fn mended(bytes: &[u8]) -> String {
    bytes.utf8_chunks().fold(String::new(), |text, chunk| {
        text + chunk.valid() + &WINDOWS_1252.decode_without_bom_handling(chunk.invalid()).0
    })
}

/// Drops what terminals, power cuts and joined files leave, and narrows full-width letters.
fn plain(mut text: String) -> String {
    if text.contains('\r') {
        text = text.replace("\r\n", "\n").replace('\r', "\n");
    }
    // macOS stores an accent apart from its letter, and those accents start with these bytes.
    if memchr::memchr2(0xCC, 0xCD, text.as_bytes()).is_some() {
        text = text.nfc().collect();
    }
    // The last is the first byte of both a byte-order mark and the full-width forms.
    if memchr::memchr3(0, 0x1B, 0xEF, text.as_bytes()).is_none() {
        return text;
    }
    let (mut letters, mut plain) = (text.chars().peekable(), String::with_capacity(text.len()));
    while let Some(letter) = letters.next() {
        match letter {
            '\0' | '\u{feff}' => {}
            '\x1b' if letters.next_if_eq(&'[').is_some() => {
                while letters
                    .next_if(|&it| it.is_ascii_digit() || it == ';')
                    .is_some()
                {}
                letters.next_if(char::is_ascii_alphabetic);
            }
            // Narrowed, these would split or quote a cell.
            '，' | '；' | '＂' | '｜' => plain.push(letter),
            '！'..='～' => plain.extend(char::from_u32(u32::from(letter) - 0xFEE0)),
            _ => plain.push(letter),
        }
    }
    plain
}
