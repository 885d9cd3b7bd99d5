//! A program for a node, with all that the console must know to use it. A lab stores these.

use serde::{Deserialize, Serialize};
use tacit_node::shewhart;
use tacit_protocol::{Label, ProgramId, program};
use tacit_recording::text::same_name;
use tacit_recording::time::Length;
use tacit_recording::{Column, Encoding, LabelNumber};

use crate::{NumberScale, Scheme};

/// ```
/// use tacit_learn::{Kind, Recipe, Scheme, train};
/// use tacit_recording::{Dataset, ReadOptions, read_bytes};
///
/// let log = "time,light,state\n\
///            2026-03-14 09:00,10,empty\n\
///            2026-03-14 09:01,12,empty\n\
///            2026-03-14 09:02,400,occupied\n\
///            2026-03-14 09:03,410,occupied\n";
/// let options = ReadOptions { labels: vec!["state".into()], ..ReadOptions::default() };
/// let (recording, _) = read_bytes(log.as_bytes(), &options)?;
/// let node = &recording.nodes[0];
/// let (dataset, _) = Dataset::of_node(&recording, node)?;
/// let model = train(&dataset, &Recipe::new(Kind::Lda, Scheme::OnChange))?;
///
/// let answers = model.run(node, &recording.time_zone)?;
/// let class_at = |row: usize| answers.at(node.times[row]).class().map(|class| class.to_string());
/// assert_eq!(class_at(1).as_deref(), Some("empty"));
/// assert_eq!(class_at(2).as_deref(), Some("occupied"));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct SavedModel {
    pub scheme: Scheme,
    /// The name of a [`Kind`](crate::Kind) or of a clustering method. Empty without a model.
    pub model: String,
    /// What each label means.
    pub classes: Vec<String>,
    /// Under `dead-band`, what the one score of its part means. It then has no classes.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub number: Option<NumberScale>,
    /// The sampling period that it was made for.
    #[serde(rename = "period_ms")]
    pub period: Length,
    /// The bytes that the node gets, header included.
    #[serde(with = "hex")]
    pub program: Vec<u8>,
    /// The sensors that it reads, in its own order. The clock is not among them.
    pub inputs: Vec<Input>,
    /// Real readings of every class, which a node must score exactly as the console does. Each
    /// ends in the clock's reading, if the model reads that.
    pub probes: Vec<Vec<i16>>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Input {
    pub name: String,
    pub unit: String,
    pub encoding: Encoding,
    /// For how long a reading held in training, if that is longer than a gap, as a door's does.
    #[serde(default, rename = "holds_ms", skip_serializing_if = "Option::is_none")]
    pub holds: Option<Length>,
}

impl From<&Column> for Input {
    fn from(column: &Column) -> Self {
        Self {
            name: column.name.clone(),
            unit: column.unit.clone(),
            encoding: column.encoding,
            holds: column.holds,
        }
    }
}

impl SavedModel {
    /// The program that streams every sample.
    pub fn full() -> Self {
        Self {
            scheme: Scheme::Full,
            model: String::new(),
            classes: Vec::new(),
            number: None,
            period: Length::ZERO,
            program: program::FULL.to_vec(),
            inputs: Vec::new(),
            probes: Vec::new(),
        }
    }

    /// The program that powers no sensor.
    pub fn idle() -> Self {
        Self {
            scheme: Scheme::Idle,
            program: program::IDLE.to_vec(),
            ..Self::full()
        }
    }

    pub fn id(&self) -> ProgramId {
        ProgramId::of(&self.program)
    }

    /// Whether this channel is one of its inputs.
    pub fn reads(&self, channel: &str) -> bool {
        self.inputs
            .iter()
            .any(|input| same_name(&input.name, channel))
    }

    /// Whether it takes the minute of the week after its [`inputs`](Self::inputs).
    pub fn reads_clock(&self) -> bool {
        crate::quantise::reads_clock(&self.program)
    }

    /// Under Shewhart, by how many steps `input` must move to be sent.
    pub fn threshold(&self, input: &Input) -> Option<u16> {
        let (_, body) =
            program::split(&self.program).filter(|_| self.scheme == Scheme::Shewhart)?;
        let watched = shewhart::entries(body).find(|&(id, _)| id == input.encoding.id);
        watched.map(|(_, threshold)| threshold)
    }

    pub fn class(&self, label: Label) -> Option<&str> {
        self.classes.get(label.index()).map(String::as_str)
    }

    /// What a node that runs it means by this `part`. `None` unless it estimates a number.
    pub fn number_in(&self, part: &[i16]) -> Option<LabelNumber> {
        match *part {
            [score] => Some(self.number?.number(score.into())),
            _ => None,
        }
    }
}
