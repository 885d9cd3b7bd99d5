//! Times as people type them, lengths as a lab's settings hold them, and the collector's own clock.

#[cfg(test)]
mod tests;
mod typed;

use std::ops::{Add, Sub};

use tacit_recording::time::Length;
pub use typed::{TimeError, parse, parse_span};

/// Milliseconds since the collector started. Replies are awaited in real time, even in a replay.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct RealTime(pub i64);

impl Add<Length> for RealTime {
    type Output = Self;

    fn add(self, length: Length) -> Self {
        Self(self.0 + length.0)
    }
}

impl Sub for RealTime {
    type Output = Length;

    fn sub(self, earlier: Self) -> Length {
        Length(self.0 - earlier.0)
    }
}

/// For `#[serde(with)]`: a [`Length`] as `"30s"`, in files that people edit.
pub(crate) mod in_words {
    use serde::{Deserialize, Deserializer, Serializer, de};
    use tacit_recording::time::Length;

    pub fn serialize<S: Serializer>(length: &Length, output: S) -> Result<S::Ok, S::Error> {
        output.collect_str(length)
    }

    pub fn deserialize<'de, D: Deserializer<'de>>(input: D) -> Result<Length, D::Error> {
        String::deserialize(input)?
            .parse()
            .map_err(de::Error::custom)
    }

    /// The same for a field that may be absent.
    pub mod optional {
        use serde::{Deserializer, Serialize, Serializer};
        use tacit_recording::time::Length;

        pub fn serialize<S: Serializer>(
            length: &Option<Length>,
            output: S,
        ) -> Result<S::Ok, S::Error> {
            length.map(|length| length.to_string()).serialize(output)
        }

        pub fn deserialize<'de, D: Deserializer<'de>>(
            input: D,
        ) -> Result<Option<Length>, D::Error> {
            super::deserialize(input).map(Some)
        }
    }
}
