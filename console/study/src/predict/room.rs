//! What the sink makes of the nodes' answers.

use tacit_learn::Belief;
use tacit_learn::fusion::class_label;
use tacit_protocol::Label;
use tacit_recording::time::LabTime;
use tacit_recording::{Mark, Timeline};

use super::node::NodeRun;
use super::zone::ZoneRun;
use crate::model_file::{Decision, NodeModel, SavedZone};
use crate::vote::{Zone, room_class};

/// `None` if the source has none of its nodes.
pub(super) fn zone_answers(
    zone: &SavedZone,
    node_runs: &[NodeRun],
    zone_runs: &[ZoneRun],
) -> Option<Timeline<Mark>> {
    let rule = match &zone.decision {
        Decision::Vote { rule, .. } => *rule,
        Decision::Model(_) => {
            let run = zone_runs.iter().find(|run| run.name == zone.name)?;
            return Some(run.answers.clone());
        }
        Decision::Constant { class } => {
            let mut constant = Timeline::default();
            constant.paint(LabTime::ALWAYS, Mark::answer(class));
            return Some(constant);
        }
    };
    let nodes = Vec::from_iter(node_runs.iter().map(|run| run.saved));
    let answers = Vec::from_iter(node_runs.iter().map(|run| &run.answers));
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

pub(super) fn room_answers(zones: &[&Timeline<Mark>]) -> Timeline<Mark> {
    let summed_from = (zones.len() > 1).then_some(0);
    Timeline::merge(LabTime::ALWAYS, zones, |marks| {
        let classes = marks.iter().map(|mark| mark.class().map(|class| &**class));
        Mark::answer(&room_class(classes, summed_from).unwrap_or_default())
    })
}
