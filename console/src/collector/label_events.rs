//! What a person's label means: for which zones, from when to when, and in which spelling.

use color_eyre::eyre::{Result, bail, ensure};
use tacit_lab::{Action, Lab, LabelEvent, Labels, Step, Zone, names};
use tacit_recording::Mark;
use tacit_recording::time::LabTime;

use super::{Labelling, When};

/// The time at which a label is given, which limits the times that it may cover.
#[derive(Clone, Copy)]
pub struct Moment {
    pub now: LabTime,
    pub is_wall_clock: bool,
    pub is_collecting: bool,
}

impl Moment {
    /// The latest time that a label, a note or a calibration may be about. A replay has no limit,
    /// since an imported recording may reach past its time.
    pub fn latest(self) -> LabTime {
        if self.is_wall_clock {
            self.now
        } else {
            LabTime::MAX
        }
    }

    /// The start of a label, and its end if it has one.
    fn resolve(self, when: When) -> Result<(LabTime, Option<LabTime>)> {
        let latest = self.latest();
        let (start, end) = match when {
            When::Now => (self.now, None),
            When::Ago(length) => (self.now - length, None),
            When::Since(start) => (start, None),
            When::Between(start, end) => (start, Some(end.min(latest))),
        };
        ensure!(
            start <= latest,
            "that time has not come yet. Label it when it has"
        );
        ensure!(
            end.is_none_or(|end| start < end),
            "the span ends before it starts"
        );
        ensure!(
            end.is_some() || self.is_collecting,
            "nothing is collecting, so no label can start now. \
             Run `tacit run`, or label a past span with --from and --to"
        );
        Ok((start, end))
    }
}

/// An event for each zone that is meant.
pub fn events_of(
    lab: &mut Lab,
    labels: &Labels,
    labelling: &Labelling,
    moment: Moment,
) -> Result<Vec<LabelEvent>> {
    let (start, end) = moment.resolve(labelling.when)?;
    lab.add_missing_zones()?;
    let means_default_zone = labelling
        .zones
        .iter()
        .all(|zone| names::same(zone, Zone::DEFAULT_NAME));
    if lab.config.zones.is_empty() && means_default_zone {
        lab.edit_config(|config| config.add_zone_if_new(Zone::DEFAULT_NAME))?;
    }

    let mut events = Vec::new();
    for zone in zones_meant(lab, &labelling.zones)? {
        // A step that is dated back still goes from the present number.
        let stepped_from = labels
            .timeline(&zone.name)
            .at(end.map_or(moment.now, |_| start));
        let (action, class) = label_meant(zone, labelling, stepped_from)?;
        events.push(LabelEvent {
            end,
            class,
            by: labelling.by.clone(),
            ..LabelEvent::new(action, &zone.name, start)
        });
    }
    Ok(events)
}

fn zones_meant<'a>(lab: &'a Lab, names: &[String]) -> Result<Vec<&'a Zone>> {
    if names.is_empty() {
        return Ok(lab.config.zones.iter().collect());
    }
    names
        .iter()
        .map(|name| Ok(lab.config.zone(name)?))
        .collect()
}

/// The label is in the zone's own spelling, and empty for an action that gives none.
fn label_meant(zone: &Zone, labelling: &Labelling, present: &Mark) -> Result<(Action, String)> {
    let label = match (labelling.action, &labelling.class, zone.nobody()) {
        (Action::Label, Some(text), _) => spelled_or_stepped(zone, text, present)?,
        (Action::Away, _, Some(nobody)) => nobody.to_owned(),
        // With nobody there to read it, a temperature is not 0 but unknown.
        (Action::Away, ..) if !zone.counts_people() => return Ok((Action::Unwatch, String::new())),
        (Action::Away, ..) if zone.classes.is_empty() => {
            bail!("zone `{}` has no classes yet", zone.name)
        }
        (Action::Away, _, None) => return Err(zone.no_empty_class().into()),
        (Action::Unwatch | Action::Exclude, ..) => String::new(),
        _ => bail!("a label needs a class"),
    };
    Ok((labelling.action, label))
}

fn spelled_or_stepped(zone: &Zone, text: &str, present: &Mark) -> Result<String> {
    let (Some(scale), Some(step)) = (&zone.number, Step::of_sign(text)) else {
        return Ok(zone.label(text)?);
    };
    let name = &zone.name;
    let Some(Ok(from)) = present.class().map(|label| scale.number(label)) else {
        bail!("{name} has no number to step from. Type its number first")
    };
    let to = scale.stepped(from, step)?;
    ensure!(to != from, "{name} is at 0, and a count goes no lower");
    Ok(to.to_string())
}
