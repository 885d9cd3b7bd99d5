//! `export --beliefs` and `--labels`: a row for each span of time in which nothing changed.

use std::ops::Range;

use color_eyre::eyre::{Result, ensure};
use tacit_lab::{Lab, names};
use tacit_learn::Belief;
use tacit_recording::time::LabTime;
use tacit_recording::{SpanRow, Timeline, write_spans};

use super::destination::Destination;
use crate::workflow::source::Selection;
use crate::workflow::{beliefs, report};

/// Each zone's and node's rows cover all the time since the first report.
pub fn beliefs(lab: &Lab, chosen: &Selection, destination: &Destination) -> Result<()> {
    check_names(lab, chosen)?;
    let all = beliefs::read(lab, &LabTime::ALWAYS, report::latest_time(lab)?)?;
    ensure!(
        !all.span.is_empty(),
        "the sink has believed nothing yet, since nothing was collected. \
         `tacit predict` gives a model's answers on an imported log"
    );
    let is_everything = chosen.zones.is_empty() && chosen.nodes.is_empty();
    let mut rows = Vec::new();
    for (zone, beliefs) in lab.config.zones.iter().zip(&all.zones) {
        if is_everything || is_among(&chosen.zones, &zone.name) {
            rows.extend(belief_rows("zone", &zone.name, beliefs, &all.span));
        }
    }
    for (node, beliefs) in lab.roster.nodes.iter().zip(&all.nodes) {
        if is_everything || is_among(&chosen.nodes, &node.name) {
            rows.extend(belief_rows("node", &node.name, beliefs, &all.span));
        }
    }
    write(lab, ["kind", "name", "state", "class"], &rows, destination)
}

fn belief_rows(
    kind: &str,
    name: &str,
    beliefs: &Timeline<Belief>,
    span: &Range<LabTime>,
) -> impl Iterator<Item = SpanRow<4>> {
    beliefs.pieces(span.clone()).map(move |span| {
        let (state, class) = match beliefs.at(span.start) {
            Belief::Class(class) => ("known", &**class),
            Belief::Stale => ("stale", ""),
            Belief::Unknown => ("unknown", ""),
        };
        let cells = [kind, name, state, class].map(str::to_owned);
        SpanRow { span, cells }
    })
}

/// A label that is still open ends at the present.
pub fn labels(lab: &Lab, chosen: &Selection, destination: &Destination) -> Result<()> {
    check_names(lab, chosen)?;
    ensure!(
        chosen.nodes.is_empty(),
        "labels are of zones. Choose one with --label"
    );
    let now = report::latest_time(lab)?;
    let labels = lab.labels()?;
    let mut rows = Vec::new();
    let zones = lab.config.zones.iter().map(|zone| &*zone.name);
    for zone in zones.filter(|zone| chosen.zones.is_empty() || is_among(&chosen.zones, zone)) {
        for mut stretch in labels.stretches(zone) {
            if stretch.span.end == LabTime::MAX {
                stretch.span.end = now.max(stretch.span.start);
            }
            let state = stretch.class.map_or("excluded", |_| "known");
            let origin = stretch.origin.map(names::of_variant).unwrap_or_default();
            let [class, by] = [stretch.class, stretch.by].map(Option::unwrap_or_default);
            rows.push(SpanRow {
                span: stretch.span,
                cells: [zone, state, class, &origin, by].map(str::to_owned),
            });
        }
    }
    write(
        lab,
        ["zone", "state", "class", "origin", "by"],
        &rows,
        destination,
    )
}

fn check_names(lab: &Lab, chosen: &Selection) -> Result<()> {
    for name in &chosen.zones {
        lab.config.zone(name)?;
    }
    for name in &chosen.nodes {
        lab.roster.node(name)?;
    }
    Ok(())
}

fn is_among(chosen: &[String], name: &str) -> bool {
    chosen.iter().any(|own| names::same(own, name))
}

fn write<const CELLS: usize>(
    lab: &Lab,
    headings: [&str; CELLS],
    rows: &[SpanRow<CELLS>],
    destination: &Destination,
) -> Result<()> {
    destination.write(|out| write_spans(headings, rows, &lab.config.time_zone, out))?;
    if lab.roster.nodes.iter().any(|node| node.simulated) {
        eprint_line!("The lab's data are simulated.");
    }
    if let Some(path) = &destination.path {
        print_line!(
            "Wrote {} to {}.",
            names::counted(rows.len(), "row"),
            path.display()
        );
    }
    Ok(())
}
