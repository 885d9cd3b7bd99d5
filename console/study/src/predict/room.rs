//! What the sink makes of the nodes' answers.

use std::collections::BTreeMap;

use tacit_learn::Belief;
use tacit_learn::fusion::class_label;
use tacit_protocol::Label;
use tacit_recording::time::LabTime;
use tacit_recording::{Mark, Timeline, ZoneLog};

use super::Runs;
use super::node::as_column;
use super::result::LABEL;
use crate::model_file::{Decision, ModelFile, NodeModel, SavedZone};
use crate::text;
use crate::vote::{Zone, room_class};

/// `None` if the source has none of its nodes.
fn zone_answers(zone: &SavedZone, runs: &Runs) -> Option<Timeline<Mark>> {
    let rule = match &zone.decision {
        Decision::Vote { rule, .. } => *rule,
        Decision::Model(_) => {
            let run = runs.zones.iter().find(|run| run.name == zone.name)?;
            return Some(run.answers.clone());
        }
        Decision::Constant { class } => {
            let mut constant = Timeline::default();
            constant.paint(LabTime::ALWAYS, Mark::answer(class));
            return Some(constant);
        }
    };
    let nodes = Vec::from_iter(runs.nodes.iter().map(|run| run.saved));
    let answers = Vec::from_iter(runs.nodes.iter().map(|run| &run.answers));
    let members = nodes
        .iter()
        .enumerate()
        .filter(|(_, node)| node.zone == zone.name);
    let vote = Zone::new(
        rule,
        members.map(|(index, node)| (index, &node.model.classes[..])),
    );
    if vote.members.is_empty() {
        return None;
    }
    let gives_numbers = |node: &&NodeModel| node.zone == zone.name && node.model.number.is_some();
    let holds_numbers = nodes.iter().any(gives_numbers);
    Some(Timeline::merge(LabTime::ALWAYS, &answers, |marks| {
        if holds_numbers {
            let own = nodes
                .iter()
                .zip(marks)
                .filter(|(node, _)| gives_numbers(node));
            let beliefs = own.filter_map(|(_, mark)| mark.class().cloned().map(Belief::Class));
            let beliefs: Vec<_> = beliefs.collect();
            let belief = rule.zone_belief(&[], &Vec::from_iter(&beliefs));
            return Mark::answer(belief.class().unwrap_or_default());
        }
        let label =
            |(node, mark): (&&NodeModel, &&Mark)| class_label(&node.model.classes, mark.class()?);
        let labels = nodes.iter().zip(marks).map(label);
        let labels: Vec<_> = labels.map(|label| label.unwrap_or(Label::NONE)).collect();
        Mark::answer(vote.class(&labels).unwrap_or_default())
    }))
}

fn room_answers(zones: &[&Timeline<Mark>]) -> Timeline<Mark> {
    let summed_from = (zones.len() > 1).then_some(0);
    Timeline::merge(LabTime::ALWAYS, zones, |marks| {
        let classes = marks.iter().map(|mark| mark.class().map(|class| &**class));
        Mark::answer(&room_class(classes, summed_from).unwrap_or_default())
    })
}

/// The room's labels, and then each zone's if there are several.
pub(super) fn columns(file: &ModelFile, runs: &Runs, notes: &mut Vec<String>) -> Vec<ZoneLog> {
    let zones = file.zones.iter();
    let zones =
        Vec::from_iter(zones.filter_map(|zone| Some((&zone.name, zone_answers(zone, runs)?))));

    let room = room_answers(&Vec::from_iter(zones.iter().map(|(_, answers)| answers)));
    let mut columns = vec![as_column(LABEL, &room)];
    if zones.len() > 1 {
        let names: Vec<_> = zones.iter().map(|(name, _)| name).collect();
        notes.push(format!(
            "The room's label is the head count of {}. It is empty while a zone's class is unknown or is no count.",
            text::list(&names)
        ));
        for (name, answers) in &zones {
            let name = name.strip_suffix("_label").unwrap_or(name);
            columns.push(as_column(&format!("{name}_{LABEL}"), answers));
        }
    }
    columns
}

/// Lets a script compare a column with the one that was learned. A sum is no class, and stays.
pub(super) fn respell(columns: &mut [ZoneLog], spellings: &BTreeMap<String, String>) {
    let sums = usize::from(columns.len() > 1);
    for span in columns[sums..]
        .iter_mut()
        .flat_map(|column| &mut column.spans)
    {
        if let Some(written) = spellings.get(&*span.class) {
            span.class = written.as_str().into();
        }
    }
}
