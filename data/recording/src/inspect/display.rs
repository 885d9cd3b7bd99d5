//! An inspection as text.

use std::fmt::{self, Display, Formatter};

use jiff::Timestamp;

use super::{ChannelSummary, Inspection, NodeSummary, NumberSummary, ZoneSummary};
use crate::names::{listed, shown};
use crate::time::LabTime;

impl Display for Inspection {
    fn fmt(&self, out: &mut Formatter) -> fmt::Result {
        match self.start.zip(self.end) {
            Some((start, end)) => self.write_extent(out, start, end)?,
            None if self.findings.assumed_period.is_some() => writeln!(out, "No times.")?,
            None => return writeln!(out, "There are no samples yet."),
        }

        let nodes = self.nodes.iter();
        let channels = nodes.flat_map(|node| node.channels.iter().chain(&node.link));
        let widths = channels.map(|channel| title(channel).chars().count());
        let title_width = widths.fold("channel".len(), usize::max);
        for node in &self.nodes {
            self.write_node(out, node)?;
            write_channels(out, "channel", &node.channels, title_width)?;
            if !node.link.is_empty() {
                write_channels(out, "link", &node.link, title_width)?;
            }
            write_history(out, &node.channels)?;
        }

        if self.zones.is_empty() {
            writeln!(out, "\nNo labels.")?;
        }
        write_section(out, "Labels", &self.zones)?;
        write_section(out, "Warnings", &self.warnings)?;
        write_section(out, "Understood", &self.findings.notes)?;
        write_section(out, "Skipped", &self.findings.skipped)
    }
}

impl Inspection {
    fn readable(&self, time: Timestamp) -> String {
        LabTime::from(time).readable(&self.time_zone)
    }

    fn write_extent(&self, out: &mut Formatter, start: Timestamp, end: Timestamp) -> fmt::Result {
        write!(out, "{} to {} ", self.readable(start), self.readable(end))?;
        match self.time_zone.iana_name() {
            Some(name) => write!(out, "{name}")?,
            None => write!(out, "UTC{}", self.time_zone.to_offset(start))?,
        }
        write!(out, " ({})", LabTime::from(end) - LabTime::from(start))?;
        if self.simulated {
            write!(out, ", simulated")?;
        }
        writeln!(out)
    }

    fn write_node(&self, out: &mut Formatter, node: &NodeSummary) -> fmt::Result {
        write!(
            out,
            "\n{}: {}",
            shown(&node.name),
            counted(node.rows, "row")
        )?;
        if let Some(period) = node.period {
            write!(out, ", every {period}")?;
        }
        if let Some(longest) = node.gaps.iter().max_by_key(|gap| gap.length) {
            let gaps = counted(node.gaps.len(), "gap");
            let after = self.readable(longest.after);
            write!(out, ", {gaps} (up to {}, after {after})", longest.length)?;
        }
        if let Some(zone) = &node.zone
            && self.zones.len() > 1
        {
            write!(out, ", in {}", shown(zone))?;
        }
        writeln!(out)
    }
}

impl Display for ZoneSummary {
    fn fmt(&self, out: &mut Formatter) -> fmt::Result {
        write!(out, "{}: ", shown(&self.name))?;
        if let Some(NumberSummary {
            rows,
            min,
            mean,
            max,
        }) = self.numbers
        {
            let mean = brief(Some(mean));
            write!(
                out,
                "numbers from {min} to {max}, mean {mean} ({})",
                counted(rows, "row")
            )?;
        } else if self.classes.is_empty() {
            write!(out, "none")?;
        }
        let classes = self
            .classes
            .iter()
            .map(|class| format!("{} ({})", class.name, counted(class.rows, "row")));
        write!(
            out,
            "{}; {}",
            listed(classes),
            counted(self.changes, "change")
        )
    }
}

fn write_history(out: &mut Formatter, channels: &[ChannelSummary]) -> fmt::Result {
    let described = channels.iter().filter_map(|channel| {
        let readings = counted(channel.history, "reading");
        Some(format!(
            "{} ±{} ({readings})",
            shown(&channel.name),
            channel.tolerance?
        ))
    });
    match &Vec::from_iter(described)[..] {
        [] => Ok(()),
        described => writeln!(out, "  History, and not exact: {}", listed(described)),
    }
}

fn write_channels(
    out: &mut Formatter,
    heading: &str,
    channels: &[ChannelSummary],
    width: usize,
) -> fmt::Result {
    let mut write_row = |[title, count, missing, min, mean, max]: [String; 6]| {
        writeln!(
            out,
            "  {title:width$} {count:>9} {missing:>8} {min:>10} {mean:>10} {max:>10}"
        )
    };
    write_row([heading, "readings", "missing", "min", "mean", "max"].map(String::from))?;
    for channel in channels {
        write_row([
            title(channel),
            channel.count.to_string(),
            channel.missing.to_string(),
            brief(channel.min),
            brief(channel.mean),
            brief(channel.max),
        ])?;
    }
    Ok(())
}

fn write_section(out: &mut Formatter, title: &str, lines: &[impl Display]) -> fmt::Result {
    if !lines.is_empty() {
        writeln!(out, "\n{title}")?;
    }
    for line in lines {
        writeln!(out, "  {line}")?;
    }
    Ok(())
}

fn title(channel: &ChannelSummary) -> String {
    match channel.unit.as_str() {
        "" => shown(&channel.name),
        unit => format!("{} ({})", shown(&channel.name), shown(unit)),
    }
}

/// About four significant digits.
fn brief(value: Option<f64>) -> String {
    let Some(value) = value else {
        return "-".to_owned();
    };
    if value != 0.0 && !(1e-4..1e9).contains(&value.abs()) {
        format!("{value:.3e}")
    } else if value.fract() == 0.0 {
        value.to_string()
    } else {
        let places = (3.0 - value.abs().log10().floor()).max(0.0) as usize;
        format!("{value:.places$}")
    }
}

/// Without marks between thousands, like the counts in the table of channels.
fn counted(count: usize, noun: &str) -> String {
    match count {
        1 => format!("1 {noun}"),
        _ => format!("{count} {noun}s"),
    }
}
