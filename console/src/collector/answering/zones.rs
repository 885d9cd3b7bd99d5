//! Putting nodes in zones, and adding and removing zones.

use color_eyre::eyre::{Result, bail, ensure};
use tacit_lab::{NodeEntry, Roster, Zone, names};
use tacit_learn::{SavedModel, Scheme};
use tacit_recording::Timeline;
use tacit_recording::time::LabTime;
use tacit_sink::Sink;

use crate::collector::{Collector, Done, Move, Since};

impl Collector {
    /// Puts `node` in `zone`. An empty name is no zone. A zone that the lab has keeps its own
    /// spelling.
    pub(super) fn place(
        &self,
        node: &mut NodeEntry,
        zone: &str,
        since: Option<Since>,
        now: LabTime,
    ) -> Result<Move> {
        let zone = (!zone.is_empty()).then(|| self.lab.config.zone_spelling(zone));
        if let Some(zone) = zone {
            names::check("zone", zone)?;
        }
        // In a replay, the last sample is of this very time, and was still taken in the old zone.
        let now = now.just_after();
        let labels = self.labeller.labels();
        let start = match since {
            Some(Since::Always) => LabTime::MIN,
            Some(Since::Time(time)) => time,
            None if self.lab.awaits_first_placement(node, labels)? => LabTime::MIN,
            None => now,
        };
        // An imported recording may reach past the time of a replay.
        ensure!(
            start <= now || !self.clock.is_wall(),
            "that time has not come yet. Move the node when it has"
        );

        let zone_before = node.zone.clone();
        node.place(zone, start);
        let has_left = node.zone != zone_before;
        // It would hold back the upload of the zone's next model, or put the node to sleep again.
        if has_left && self.shared_model(node.trained.as_deref()).is_some() {
            node.trained = None;
        }
        let running = self.shared_model(node.model.as_deref());
        let came = node.last_move();
        Ok(Move {
            node: node.name.clone(),
            since: came,
            is_from_now: came == Some(now),
            is_silent: has_left && running.is_some_and(|model| model.scheme != Scheme::Full),
        })
    }

    /// The stored model `id`, if it only makes sense beside the other nodes of a zone.
    fn shared_model(&self, id: Option<&str>) -> Option<SavedModel> {
        let stored = self.lab.model(id?).ok()?;
        (stored.zone.is_some() || stored.model.scheme == Scheme::Idle).then_some(stored.model)
    }

    /// What was believed of a zone does not hold for a time in which it had other nodes.
    pub(super) fn forget_beliefs_from(&mut self, before: &Roster) {
        let pairs = before.nodes.iter().zip(&self.lab.roster.nodes);
        for (before, after) in pairs.filter(|(before, after)| before.number == after.number) {
            let placements = [&before.placement(), &after.placement()];
            let differs =
                Timeline::merge(LabTime::ALWAYS, &placements, |zones| zones[0] != zones[1]);
            let Some(since) = differs.changes(LabTime::ALWAYS).next() else {
                continue;
            };
            for (stay, zone) in placements.iter().flat_map(|placement| placement.stays()) {
                if stay.end > since {
                    self.sink.forget_zone_belief(zone, since);
                }
            }
        }
    }

    pub(super) fn set_zone(&mut self, zone: Zone, now: LabTime) -> Result<Done> {
        zone.check()?;
        ensure!(
            zone.number.is_some() || zone.classes.len() >= 2,
            "a zone needs at least two classes, as in empty,occupied"
        );
        let labels = self.labeller.labels().timeline(&zone.name);
        for span in labels.spans(LabTime::ALWAYS) {
            check_label_keeps_meaning(&zone, &span.class)?;
        }
        self.lab
            .edit_config(|config| config.set_zone(zone.clone()))?;
        if zone.name != Zone::DEFAULT_NAME {
            self.drop_unused_default_zone(now)?;
        }
        self.with_sink(Sink::roster_changed);
        Ok(Done::SetZone(zone))
    }

    /// The zone's labels stay in the log. They return with a zone of that name, and then belong to
    /// the same samples again.
    pub(super) fn remove_zone(&mut self, zone: &str, now: LabTime) -> Result<Done> {
        let name = self.lab.config.zone(zone)?.name.clone();
        let since = if self.labeller.labels().was_labelled(&name) {
            now.just_after()
        } else {
            LabTime::MIN
        };
        let mut roster = self.lab.roster.clone();
        for node in &mut roster.nodes {
            node.leave(&name, since);
        }
        self.adopt_roster(roster)?;
        self.lab
            .edit_config(|config| config.zones.retain(|zone| zone.name != name))?;
        Ok(Done::RemovedZone(name))
    }

    /// The zone that a new lab starts with would otherwise stay as an empty part of the room's sum.
    pub(super) fn drop_unused_default_zone(&mut self, now: LabTime) -> Result<()> {
        let name = Zone::DEFAULT_NAME;
        let zones = &self.lab.config.zones;
        let mut nodes = self.lab.roster.nodes.iter();
        let had_node = nodes.any(|node| !node.retired && node.was_ever_in(name));
        let is_untouched = zones.contains(&Zone::new(name));
        if zones.len() > 1
            && is_untouched
            && !had_node
            && !self.labeller.labels().was_labelled(name)
        {
            self.remove_zone(name, now)?;
        }
        Ok(())
    }
}

fn check_label_keeps_meaning(zone: &Zone, label: &str) -> Result<()> {
    if zone.label(label).is_ok_and(|own| names::same(&own, label)) {
        return Ok(());
    }
    let name = &zone.name;
    match &zone.number {
        Some(scale) => bail!(
            "zone `{name}` has the label `{label}`, which is not {}. \
             Relabel or exclude that time first, or add a zone of another name",
            if scale.count { "a count" } else { "a number" }
        ),
        None => bail!(
            "zone `{name}` has labels of the class `{label}`. \
             Keep that class, or relabel them first"
        ),
    }
}
