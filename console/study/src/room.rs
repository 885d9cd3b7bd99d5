//! Distributed detection: from each node's label to its zone's, and from the zones to the room's.

use std::collections::BTreeSet;

use tacit_learn::fusion::{Rule, head_count};
use tacit_protocol::Label;
use tacit_recording::time::LabTime;
use tacit_recording::{Dataset, Recording, class_count, compare_classes};

use crate::on_node::Task;
use crate::traffic::NOTHING;
use crate::{Error, Options};

/// Turns every zone's head count into `empty` or `occupied`.
pub fn to_presence(recording: &mut Recording) -> Result<(), Error> {
    let [empty, occupied] = ["empty", "occupied"].map(std::sync::Arc::<str>::from);
    for zone in &mut recording.zones {
        for span in &mut zone.spans {
            let not_a_count = || Error::NotACount {
                zone: zone.name.clone(),
                class: span.class.to_string(),
            };
            span.class = if class_count(&span.class).ok_or_else(not_a_count)? == 0 {
                &empty
            } else {
                &occupied
            }
            .clone();
        }
    }
    Ok(())
}

struct Member {
    task: usize,
    /// For each of the room's rows, the node's latest row, or [`NOTHING`].
    rows: Vec<u32>,
    /// Where each of the node's classes stands among the zone's.
    positions: Vec<usize>,
}

struct Zone {
    rule: Rule,
    /// The emptiest first.
    classes: Vec<String>,
    members: Vec<Member>,
}

pub(crate) struct Room {
    zones: Vec<Zone>,
    /// What the zones that never change add to the count. `None` if the room is one zone, and nothing is added.
    constant: Option<u32>,
    /// The room's classes, and after them the sums that only a mistake can give.
    pub classes: Vec<String>,
    rows: usize,
}

impl Room {
    /// `constants` are the counts of the zones that were always in one class.
    pub fn new(dataset: &Dataset, tasks: &[Task], constants: &[u32], options: &Options) -> Self {
        let names: BTreeSet<_> = tasks.iter().map(|task| &task.zone).collect();
        let zone = |name: &String| {
            let tasks = || {
                tasks
                    .iter()
                    .enumerate()
                    .filter(|(_, task)| task.zone == *name)
            };
            let mut classes: Vec<_> = tasks()
                .flat_map(|(_, task)| task.dataset.target.classes.clone())
                .collect();
            classes.sort_by(|a, b| {
                class_count(a)
                    .cmp(&class_count(b))
                    .then_with(|| compare_classes(a, b))
            });
            classes.dedup();
            let position = |class: &String| classes.iter().position(|own| own == class);
            let member = |(at, task): (usize, &Task)| Member {
                task: at,
                rows: latest_rows(dataset, &task.dataset),
                positions: task
                    .dataset
                    .target
                    .classes
                    .iter()
                    .filter_map(position)
                    .collect(),
            };
            let members = tasks().map(member).collect();
            Zone {
                rule: options.rules.get(name).copied().unwrap_or_default(),
                classes,
                members,
            }
        };
        let zones: Vec<_> = names.into_iter().map(zone).collect();
        let constant = (zones.len() + constants.len() > 1)
            .then(|| constants.iter().fold(0, |a: u32, &b| a.saturating_add(b)));

        let possible: Vec<String> = match constant {
            None => zones.iter().flat_map(|zone| zone.classes.clone()).collect(),
            Some(constant) => {
                let add = |sums: BTreeSet<u32>, zone: &Zone| {
                    let counts = || zone.classes.iter().filter_map(|class| class_count(class));
                    let sums = sums.iter().take(Label::NONE.index());
                    sums.flat_map(|sum| counts().map(|count| sum.saturating_add(count)))
                        .collect()
                };
                zones
                    .iter()
                    .fold(BTreeSet::from([constant]), add)
                    .iter()
                    .map(u32::to_string)
                    .collect()
            }
        };
        let mut classes = dataset.target.classes.clone();
        classes.extend(
            possible
                .into_iter()
                .filter(|class| !dataset.target.classes.contains(class)),
        );
        classes.truncate(Label::NONE.index());
        Self {
            zones,
            constant,
            classes,
            rows: dataset.times.len(),
        }
    }

    /// The rule and the number of nodes of the first zone that has several.
    pub fn shared_zone(&self) -> Option<(Rule, usize)> {
        self.zones
            .iter()
            .find(|zone| zone.members.len() > 1)
            .map(|zone| (zone.rule, zone.members.len()))
    }

    /// The room's label on each of its rows, from each task's labels on its own.
    pub fn labels(&self, of_tasks: &[&[Label]]) -> Vec<Label> {
        let mut heard = vec![Label::NONE; of_tasks.len()];
        let mut label = Label::NONE;
        let label_at = |row: usize| {
            let mut is_new = false;
            for member in self.zones.iter().flat_map(|zone| &zone.members) {
                let latest = of_tasks[member.task]
                    .get(member.rows[row] as usize)
                    .copied()
                    .unwrap_or(Label::NONE);
                is_new |= std::mem::replace(&mut heard[member.task], latest) != latest;
            }
            if is_new {
                label = self.label(&heard).unwrap_or(Label::NONE);
            }
            label
        };
        (0..self.rows).map(label_at).collect()
    }

    fn label(&self, heard: &[Label]) -> Option<Label> {
        let mut classes = self.zones.iter().map(|zone| {
            let position =
                |member: &Member| member.positions.get(heard[member.task].index()).copied();
            let positions: Vec<_> = zone.members.iter().filter_map(position).collect();
            zone.rule
                .combine(&positions)
                .map(|position| &zone.classes[position])
        });
        let class = match self.constant {
            None => classes.next()??.clone(),
            Some(sum) => head_count(classes.map(|class| class.map(String::as_str)))?
                .checked_add(sum)?
                .to_string(),
        };
        self.classes
            .iter()
            .position(|own| *own == class)
            .map(|position| Label(position as u8))
    }
}

/// For each row of `room`, the last row of `node` up to half a period later, which is the row that was aligned
/// with it. A node has no say before its first row, nor in its gaps.
fn latest_rows(room: &Dataset, node: &Dataset) -> Vec<u32> {
    let mut at = 0;
    let latest = |time: &LabTime| {
        while node
            .times
            .get(at + 1)
            .is_some_and(|next| next - time <= node.period / 2)
        {
            at += 1;
        }
        let recent = -node.period..=node.period.longest_step();
        if recent.contains(&(time - node.times[at])) {
            at as u32
        } else {
            NOTHING
        }
    };
    room.times.iter().map(latest).collect()
}
