//! A reading that is packed into some of a field's bits.

use compact_str::{CompactString, format_compact};
use serde::Deserialize;

use crate::message::Field;

const MOST_BITS: usize = 32;

#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Packed {
    name: String,
    #[serde(default)]
    unit: String,
    /// The field that holds it, as hexadecimal digits.
    hex: Option<String>,
    /// The same, as bytes in decimal with spaces between them.
    decimal: Option<String>,
    /// Hexadecimal digits that come just before its first bit.
    #[serde(default)]
    after: String,
    /// From and up to, with the most significant first. By default all.
    bits: Option<[usize; 2]>,
    #[serde(default)]
    low_byte_first: bool,
    #[serde(default)]
    sign: Sign,
    gain: Option<f64>,
    #[serde(default)]
    offset: f64,
    /// The bits that mean no reading.
    missing: Option<u64>,
}

#[derive(Clone, Copy, Debug, Default, Deserialize)]
#[serde(rename_all = "kebab-case")]
enum Sign {
    #[default]
    None,
    Twos,
    TopBit,
}

/// Puts the readings in the place of the fields that held them.
pub(super) fn unpack(all: &[Packed], fields: &mut Vec<Field>) {
    let unpacked = Vec::from_iter(all.iter().filter_map(|packed| packed.read(fields)));
    let is_source = |field: &Field| {
        all.iter()
            .any(|packed| packed.source() == Some(&field.name))
    };
    fields.retain(|field| !is_source(field) && unpacked.iter().all(|new| new.name != field.name));
    fields.extend(unpacked);
}

impl Packed {
    fn source(&self) -> Option<&str> {
        self.hex.as_deref().or(self.decimal.as_deref())
    }

    /// The source's cell as hexadecimal digits, in capitals.
    fn hex_digits(&self, cell: &CompactString) -> Option<CompactString> {
        if self.hex.is_some() {
            return Some(cell.to_uppercase());
        }
        let byte = |text: &str| Some(format_compact!("{:02X}", text.parse::<u8>().ok()?));
        cell.split_whitespace().map(byte).collect()
    }

    fn read(&self, fields: &[Field]) -> Option<Field> {
        let source = fields
            .iter()
            .find(|field| self.source() == Some(&field.name))?;
        let digits = self.hex_digits(&source.cell)?;
        let (_, digits) = digits.split_once(&self.after.to_uppercase())?;
        let [first, end] = self.bits.unwrap_or([0, 4 * digits.len()]);
        let count = end
            .checked_sub(first)
            .filter(|count| (1..=MOST_BITS).contains(count))?;

        let mut bits = 0;
        for position in first..end {
            let digit = char::from(*digits.as_bytes().get(position / 4)?).to_digit(16)?;
            bits = bits << 1 | u64::from(digit >> (3 - position % 4) & 1);
        }
        if self.low_byte_first {
            bits = bits.swap_bytes() >> (64 - 8 * count.div_ceil(8));
        }
        Some(Field::new(&self.name, self.cell(bits, count)))
    }

    fn cell(&self, bits: u64, count: usize) -> String {
        if self.missing == Some(bits) {
            return "nan".to_owned();
        }
        let top_bit = 1 << (count - 1);
        let whole = match self.sign {
            Sign::Twos if bits >= top_bit => bits as f64 - 2.0 * top_bit as f64,
            Sign::TopBit if bits >= top_bit => -((bits - top_bit) as f64),
            _ => bits as f64,
        };
        // A gain of 0.1 is not exact, and would leave a tail of digits.
        let value = ((whole * self.gain.unwrap_or(1.0) + self.offset) * 1e9).round() / 1e9;
        format!("{value} {}", self.unit).trim_end().to_owned()
    }
}
