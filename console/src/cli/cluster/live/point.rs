//! Reading a broker's message as a point.

use tacit_lab::names;
use tacit_recording::{NamedValue, is_link_detail, payload_values};

/// What the reader calls the first of a message's numbers, if they have no names.
const FIRST_UNNAMED: &str = "value1";

/// What up to three such numbers are called here.
const AXES: [&str; 3] = ["x", "y", "z"];

/// How many of a message's characters a complaint repeats.
const EXCERPT_LENGTH: usize = 40;

pub struct Point {
    pub channels: Vec<String>,
    pub values: Vec<f64>,
}

#[derive(Debug, thiserror::Error)]
pub enum NotAPoint {
    #[error("`{excerpt}` holds no numbers")]
    NoNumbers { excerpt: String },
    #[error("`{excerpt}` is not one number each for {}", channels.join(", "))]
    OtherChannels {
        excerpt: String,
        channels: Vec<String>,
    },
}

impl Point {
    /// A value for each of the `wanted` channels, or if there are none, the message's readings.
    pub fn parse(payload: &[u8], wanted: &[String]) -> Result<Self, NotAPoint> {
        let text = String::from_utf8_lossy(payload);
        let excerpt = || text.chars().take(EXCERPT_LENGTH).collect();

        let mut found = payload_values(&text);
        let is_unnamed = found
            .first()
            .is_some_and(|first| first.name == FIRST_UNNAMED);
        if is_unnamed && found.len() <= AXES.len() {
            for (number, axis) in found.iter_mut().zip(AXES) {
                number.name = axis.to_owned();
            }
        }

        let channels = if wanted.is_empty() {
            let names = found.iter().map(|number| number.name.clone());
            let (link, readings): (Vec<_>, Vec<_>) = names.partition(|name| is_link_detail(name));
            if readings.is_empty() { link } else { readings }
        } else {
            wanted.to_vec()
        };
        if channels.is_empty() {
            return Err(NotAPoint::NoNumbers { excerpt: excerpt() });
        }

        // Named numbers may be passed over. Among unnamed ones, who knows which is the extra one?
        let is_ambiguous = is_unnamed && found.len() != channels.len();
        let values = channels.iter().map(|name| finite_value(&found, name));
        match values.collect() {
            Some(values) if !is_ambiguous => Ok(Self { channels, values }),
            _ => Err(NotAPoint::OtherChannels {
                excerpt: excerpt(),
                channels,
            }),
        }
    }

    pub fn is_all_zeros(&self) -> bool {
        self.values.iter().all(|&value| value == 0.0)
    }
}

fn finite_value(numbers: &[NamedValue], name: &str) -> Option<f64> {
    let mut numbers = numbers.iter();
    let value = numbers
        .find(|number| names::same(&number.name, name))?
        .value;
    value.is_finite().then_some(value)
}
