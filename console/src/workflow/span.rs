//! `--from` and `--to`: the stretch of time that a command looks at.

use std::ops::Range;

use color_eyre::eyre::{Result, bail, ensure};
use jiff::tz::TimeZone;
use tacit_recording::Recording;
use tacit_recording::time::LabTime;

#[derive(Clone, Debug, Default, PartialEq, clap::Args)]
pub struct SpanArgs {
    /// Use only the time from this on, as 2026-03-14 or "2026-03-14 14:30"
    #[arg(long, value_name = "TIME")]
    pub from: Option<String>,

    /// Use only the time before this
    #[arg(long, value_name = "TIME")]
    pub to: Option<String>,
}

impl SpanArgs {
    pub fn is_given(&self) -> bool {
        self.from.is_some() || self.to.is_some()
    }

    /// An end that is not given is open. A time of day alone is read from `now`.
    pub fn parse(&self, now: LabTime, zone: &TimeZone) -> Result<Range<LabTime>> {
        let (start, end) =
            tacit_lab::time::parse_span(self.from.as_deref(), self.to.as_deref(), now, zone)?;
        let span = start.unwrap_or(LabTime::MIN)..end.unwrap_or(LabTime::MAX);
        ensure!(
            !span.is_empty(),
            "the end must be later than the start. A date alone means the start of that day"
        );
        Ok(span)
    }

    /// A time of day alone is read from the end of `recording`.
    pub fn within(&self, recording: &Recording) -> Result<Range<LabTime>> {
        let whole = Extent::of(recording).ok_or(tacit_study::Error::NoSamples)?;
        self.parse(whole.last, &recording.time_zone)
    }

    /// Drops the samples outside the span, and describes what is left.
    pub fn trim(&self, recording: &mut Recording) -> Result<String> {
        let whole = Extent::of(recording).ok_or(tacit_study::Error::NoSamples)?;
        let span = self.within(recording)?;
        for node in &mut recording.nodes {
            *node = node.during(&span);
        }
        recording.nodes.retain(|node| !node.times.is_empty());

        let zone = &recording.time_zone;
        match Extent::of(recording) {
            Some(kept) => Ok(format!("only the samples from {}", kept.describe(zone))),
            None => bail!(
                "there are no samples between those times. They run from {}",
                whole.describe(zone)
            ),
        }
    }
}

/// The times of a recording's first and last samples.
pub struct Extent {
    pub first: LabTime,
    pub last: LabTime,
}

impl Extent {
    pub fn of(recording: &Recording) -> Option<Self> {
        let nodes = || recording.nodes.iter();
        Some(Self {
            first: *nodes().filter_map(|node| node.times.first()).min()?,
            last: *nodes().filter_map(|node| node.times.last()).max()?,
        })
    }

    fn describe(&self, zone: &TimeZone) -> String {
        let first = self.first.readable(zone);
        let last = self.last.readable(zone);
        format!("{first} to {last}")
    }
}
