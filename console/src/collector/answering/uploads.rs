//! Saying what each node should run. The sink sees to the rest.

use color_eyre::eyre::{Result, bail, ensure};
use itertools::Itertools;
use tacit_lab::{Lab, Labels, NodeEntry, Outdated, Roster, StoredZoneModel};
use tacit_sink::Sink;

use super::zone_uploads;
use crate::collector::programs::{recall_readings, registered_program, registered_zone_program};
use crate::collector::{Collector, Done, ModelChoice, OutdatedModel, UploadOrder};
use crate::joining;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum IfOutdated {
    HoldBack,
    Upload,
}

impl Collector {
    pub(super) fn note_trained(&mut self, choices: &[ModelChoice]) -> Result<Done> {
        let mut roster = self.lab.roster.clone();
        set_trained(&mut roster, &self.lab, choices)?;
        self.adopt_roster(roster)?;
        Ok(Done::NotedTrained)
    }

    pub(super) fn upload(&mut self, order: UploadOrder, if_outdated: IfOutdated) -> Result<Done> {
        let mut roster = self.lab.roster.clone();
        let labels = self.labeller.labels();
        let assignments = assign_models(&mut roster, &self.lab, labels, &mut self.sink, &order)?;
        let outdated: Vec<_> = assignments
            .iter()
            .filter_map(Assignment::outdated_model)
            .collect();
        // A rollback is the way out of a bad upload, so nothing may stand in it.
        let is_rollback = matches!(order, UploadOrder::Previous { .. });
        if !outdated.is_empty() && if_outdated == IfOutdated::HoldBack && !is_rollback {
            return Ok(Done::HeldBack { order, outdated });
        }

        for assignment in &assignments {
            self.sink.forget_failure(assignment.position);
            let node = &self.lab.roster.nodes[assignment.position];
            self.baselines.forget(node.number);
        }
        self.adopt_roster(roster)?;
        for assignment in &assignments {
            if let Err(error) = recall_readings(&self.lab, &mut self.sink, assignment.position) {
                self.warnings.add_error(error);
            }
        }
        if self.started.is_some() {
            self.keep_baselines();
        }
        self.sink.forget_unused_programs(&self.lab.roster);
        let positions = Vec::from_iter(assignments.iter().map(|assignment| assignment.position));
        let shortfalls = zone_uploads::shortfalls(&self.sink, &self.lab.roster, &positions);
        let titles = assignments.iter().map(|assignment| &assignment.title);
        Ok(Done::Uploading {
            title: titles.cloned().all_equal_value().ok(),
            nodes: assignments
                .into_iter()
                .map(|assignment| assignment.node)
                .collect(),
            is_collecting: self.started.is_some(),
            outdated,
            shortfalls,
        })
    }
}

/// A node, by its position, and what it was given.
struct Assignment {
    position: usize,
    node: String,
    title: String,
    outdated: Option<Outdated>,
}

impl Assignment {
    fn outdated_model(&self) -> Option<OutdatedModel> {
        Some(OutdatedModel {
            node: self.node.clone(),
            why: self.outdated.clone()?,
        })
    }
}

fn set_trained(roster: &mut Roster, lab: &Lab, choices: &[ModelChoice]) -> Result<()> {
    for choice in choices {
        let position = roster.position(&choice.node)?;
        roster.nodes[position].trained = Some(lab.model(&choice.model)?.id);
    }
    Ok(())
}

/// Gives each node its model, if all of them fit. When all nodes are meant, one for which there
/// is no model is passed over.
fn assign_models(
    roster: &mut Roster,
    lab: &Lab,
    labels: &Labels,
    sink: &mut Sink,
    order: &UploadOrder,
) -> Result<Vec<Assignment>> {
    let mut names = order.nodes();
    let mut zone_choices = Vec::new();
    if let UploadOrder::Model { model, .. } = order
        && StoredZoneModel::is_id(model)
    {
        let program = registered_zone_program(lab, sink, model)?;
        zone_choices = zone_uploads::choices(lab, &program, &names)?;
        names = Vec::from_iter(zone_choices.iter().map(|choice| choice.node.clone()));
    }
    let mut positions = roster.positions(&names)?;
    if let UploadOrder::Chosen(choices) = order {
        set_trained(roster, lab, choices)?;
        positions.retain(|&position| roster.nodes[position].is_in_use());
    }
    check_has_recipient(roster, &positions, order)?;

    let lack = match order {
        UploadOrder::Previous { .. } => "no earlier model to return to",
        _ => "no trained model yet. Run `tacit train` first",
    };
    let mut assignments = Vec::new();
    for position in positions {
        let node = &mut roster.nodes[position];
        let own_part = zone_choices.iter().find(|choice| choice.node == node.name);
        let id = own_part.map(|choice| &*choice.model);
        let Some(id) = id.or_else(|| model_meant(order, node)) else {
            ensure!(names.is_empty(), "`{}` has {lack}", node.name);
            continue;
        };
        let program = registered_program(lab, sink, id)?;
        program.check_fit(node)?;
        node.assign_model(&program.stored);
        assignments.push(Assignment {
            position,
            node: node.name.clone(),
            title: program.stored.title(),
            outdated: lab.outdated(&program.stored, node, labels),
        });
    }
    if assignments.is_empty() {
        bail!("there is {lack}");
    }
    Ok(assignments)
}

fn check_has_recipient(roster: &Roster, positions: &[usize], order: &UploadOrder) -> Result<()> {
    let mut nodes = positions.iter().map(|&position| &roster.nodes[position]);
    if let UploadOrder::Trained { .. } | UploadOrder::Chosen(_) = order
        && !nodes.any(|node| node.is_connected() && node.trained.is_some())
        && let Some(way) = joining::way_to_upload(&roster.nodes)
    {
        bail!("nothing was uploaded. {way}");
    }
    ensure!(
        !positions.is_empty(),
        "the lab has no board yet. Plug one in, and start with `tacit run --serial PORT`"
    );
    Ok(())
}

fn model_meant<'a>(order: &'a UploadOrder, node: &'a NodeEntry) -> Option<&'a str> {
    match order {
        UploadOrder::Trained { .. } | UploadOrder::Chosen(_) => node.trained.as_deref(),
        UploadOrder::Model { model, .. } => Some(model),
        UploadOrder::Previous { .. } => node.previous.as_deref(),
    }
}
