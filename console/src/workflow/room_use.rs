//! What happened in a lab's room, for the screen and the report alike.

use std::ops::Range;

use color_eyre::eyre::Result;
use itertools::Itertools;
use tacit_lab::{Lab, Labels, Zone};
use tacit_learn::Belief;
use tacit_recording::time::{LabTime, Length};
use tacit_recording::{LabelNumber, Mark, Timeline, class_count};
use tacit_study::room_use::{Basis, Evidence, RoomUse, Scope};

use super::beliefs;

/// What is asked for. The default is everything.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Query {
    pub basis: Basis,
    /// Empty means all.
    pub zones: Vec<String>,
    pub longest_break: Length,
    /// Only the days that lie within this of the last.
    pub latest: Option<Length>,
}

/// The room's use during the part of `wanted` that the lab has anything of. `None` if there is no
/// such time, or if no zone counts people.
pub fn run(
    lab: &Lab,
    query: &Query,
    wanted: &Range<LabTime>,
    now: LabTime,
) -> Result<Option<RoomUse>> {
    let named = query.zones.iter().map(|name| lab.config.zone(name));
    let named = named.collect::<Result<Vec<_>, _>>()?;
    let is_meant =
        |zone: &Zone| zone.counts_people() && (named.is_empty() || named.contains(&zone));

    let labels = lab.labels()?;
    let beliefs = beliefs::read(lab, wanted, now)?;
    let zones = lab.config.zones.iter().zip(beliefs.zones);
    let meant = zones.filter(|(zone, _)| is_meant(zone));
    let evidence =
        Vec::from_iter(meant.map(|(zone, beliefs)| evidence(zone, &labels, beliefs, now)));

    let Some(extent) = extent(lab, &evidence)? else {
        return Ok(None);
    };
    let time_zone = lab.config.time_zone.clone();
    let mut span = extent.start.max(wanted.start)..extent.end.min(wanted.end);
    if let Some(length) = query.latest {
        span.start = span.start.max((span.end - length).midnight(&time_zone));
    }
    if span.is_empty() || evidence.is_empty() {
        return Ok(None);
    }

    let scope = Scope {
        span,
        time_zone,
        basis: query.basis,
        longest_break: query.longest_break,
    };
    let mut room_use = RoomUse::new(scope, &evidence);
    room_use.simulated = lab.roster.nodes.iter().any(|node| node.simulated);
    let in_doubt = |zone: &&Zone| is_meant(zone) && zone.empty.is_in_doubt_among(&zone.classes);
    for zone in lab.config.zones.iter().filter(in_doubt) {
        room_use.remarks.push(format!(
            "Some time counts as unknown, since {}.",
            zone.no_empty_class()
        ));
    }
    Ok(Some(room_use))
}

fn evidence<'a>(
    zone: &'a Zone,
    labels: &Labels,
    beliefs: Timeline<Belief>,
    now: LabTime,
) -> Evidence<'a> {
    let mut labels = labels.timeline(&zone.name).clone();
    // A label that is still open says nothing of the future.
    let open_since = labels.last_change().unwrap_or(now);
    labels.paint(now.max(open_since)..LabTime::MAX, Mark::Unknown);

    let people = |label: &str| match zone.number {
        // The mean of several nodes' counts need not be whole.
        Some(_) => LabelNumber::value_of(label).map(|count| count.round() as u32),
        None => zone.count_of(label),
    };
    let is_crowd = |class: &String| class_count(class) > Some(1);
    Evidence {
        name: zone.name.clone(),
        labels,
        beliefs,
        people: Box::new(people),
        has_head_count: zone.number.is_some() || zone.classes.iter().any(is_crowd),
    }
}

/// From the first sample, label or belief to the last.
fn extent(lab: &Lab, evidence: &[Evidence]) -> Result<Option<Range<LabTime>>> {
    let mut times = Vec::new();
    if let Some(samples) = lab.sample_extent()? {
        times.extend([samples.start, samples.end]);
    }
    for zone in evidence {
        times.extend(zone.labels.changes(LabTime::ALWAYS).next());
        times.extend(zone.beliefs.changes(LabTime::ALWAYS).next());
        times.extend(zone.labels.last_change().max(zone.beliefs.last_change()));
    }
    let ends = times.into_iter().minmax().into_option();
    Ok(ends.map(|(start, end)| start..end))
}
