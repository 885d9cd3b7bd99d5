//! Saying what each node should run. The sink sees to the rest.

use std::sync::Arc;

use color_eyre::eyre::{Result, bail, ensure};
use itertools::Itertools;
use tacit_lab::{Lab, Labels, NodeEntry, Outdated, StoredZoneModel};
use tacit_sink::{Program, Sink};

use super::roster_editor::RosterEditor;
use super::warnings::Warnings;
use super::{Collector, Done, ModelChoice, OutdatedModel, UploadOrder, zone_uploads};
use crate::joining;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum IfOutdated {
    HoldBack,
    Upload,
}

impl Collector {
    pub(super) fn upload(&mut self, order: UploadOrder, if_outdated: IfOutdated) -> Result<Done> {
        let mut editor = RosterEditor::new(&self.lab.roster);
        let labels = self.labeller.labels();
        let assignments = assign_models(&mut editor, &self.lab, labels, &mut self.sink, &order)?;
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
        self.adopt_roster(editor)?;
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

/// A node whose model cannot be read is left with what it runs.
pub fn register_assigned_models(lab: &Lab, sink: &mut Sink, warnings: &mut Warnings) {
    for (position, node) in lab.roster.nodes.iter().enumerate() {
        for id in [&node.model, &node.previous].into_iter().flatten() {
            if let Err(error) = registered_program(lab, sink, id) {
                warnings.add_error(error);
            }
        }
        if let Err(error) = recall_readings(lab, sink, position) {
            warnings.add_error(error);
        }
    }
}

/// A door may have last spoken to an earlier collector.
fn recall_readings(lab: &Lab, sink: &mut Sink, position: usize) -> Result<()> {
    /// A day of a device that sends a row every five seconds.
    const RECALLED_BYTES: u64 = 1 << 20;
    let node = &lab.roster.nodes[position];
    let program = node.model.as_ref().and_then(|id| sink.program(id));
    let mut inputs = program.iter().flat_map(|program| &program.model().inputs);
    if node.source.is_some() && inputs.any(|input| input.holds.is_some()) {
        sink.recall_readings(position, &lab.latest_samples(node, RECALLED_BYTES)?);
    }
    Ok(())
}

fn registered_program(lab: &Lab, sink: &mut Sink, id: &str) -> Result<Arc<Program>> {
    if let Some(program) = sink.program(id) {
        return Ok(Arc::clone(program));
    }
    let program = Arc::new(Program::new(lab.model(id)?)?);
    if let Some(link) = &program.stored.zone {
        zone_uploads::registered_zone_program(lab, sink, &link.model)?;
    }
    sink.register_program(Arc::clone(&program));
    Ok(program)
}

pub fn set_trained(editor: &mut RosterEditor, lab: &Lab, choices: &[ModelChoice]) -> Result<()> {
    for choice in choices {
        let position = editor.position(&choice.node)?;
        editor.node(position).trained = Some(lab.model(&choice.model)?.id);
    }
    Ok(())
}

/// Gives each node its model, if all of them fit. When all nodes are meant, one for which there
/// is no model is passed over.
fn assign_models(
    editor: &mut RosterEditor,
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
        let program = zone_uploads::registered_zone_program(lab, sink, model)?;
        zone_choices = zone_uploads::choices(lab, &program, &names)?;
        names = Vec::from_iter(zone_choices.iter().map(|choice| choice.node.clone()));
    }
    let mut positions = editor.positions(&names)?;
    if let UploadOrder::Chosen(choices) = order {
        set_trained(editor, lab, choices)?;
        positions.retain(|&position| editor.node(position).is_in_use());
    }
    if let UploadOrder::Trained { .. } | UploadOrder::Chosen(_) = order
        && !positions.iter().any(|&position| {
            let node = editor.node(position);
            node.is_connected() && node.trained.is_some()
        })
        && let Some(way) = joining::way_to_upload(editor.nodes())
    {
        bail!("nothing was uploaded. {way}");
    }
    ensure!(
        !positions.is_empty(),
        "the lab has no board yet. Plug one in, and start with `tacit run --serial PORT`"
    );

    let lack = match order {
        UploadOrder::Previous { .. } => "no earlier model to return to",
        _ => "no trained model yet. Run `tacit train` first",
    };
    let mut assignments = Vec::new();
    for position in positions {
        let node = editor.node(position);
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

fn model_meant<'a>(order: &'a UploadOrder, node: &'a NodeEntry) -> Option<&'a str> {
    match order {
        UploadOrder::Trained { .. } | UploadOrder::Chosen(_) => node.trained.as_deref(),
        UploadOrder::Model { model, .. } => Some(model),
        UploadOrder::Previous { .. } => node.previous.as_deref(),
    }
}
