//! Saying what each node should run. The sink sees to the rest.

use std::sync::Arc;

use color_eyre::eyre::{Result, bail, ensure};
use tacit_lab::{Lab, NodeEntry};
use tacit_sink::{Program, Sink};

use super::roster_editor::RosterEditor;
use super::warnings::Warnings;
use super::{ModelChoice, UploadOrder};

/// A node, by its position, and what it was given.
pub struct Assignment {
    pub position: usize,
    pub node: String,
    pub title: String,
}

/// A node whose model cannot be read is left with what it runs.
pub fn register_assigned_models(lab: &Lab, sink: &mut Sink, warnings: &mut Warnings) {
    for node in &lab.roster.nodes {
        for id in [&node.model, &node.previous].into_iter().flatten() {
            if let Err(error) = registered_program(lab, sink, id) {
                warnings.add_error(error);
            }
        }
    }
}

fn registered_program(lab: &Lab, sink: &mut Sink, id: &str) -> Result<Arc<Program>> {
    if let Some(program) = sink.program(id) {
        return Ok(Arc::clone(program));
    }
    let program = Arc::new(Program::new(lab.model(id)?)?);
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
pub fn assign_models(
    editor: &mut RosterEditor,
    lab: &Lab,
    sink: &mut Sink,
    order: &UploadOrder,
) -> Result<Vec<Assignment>> {
    let names = order.nodes();
    let mut positions = editor.positions(&names)?;
    if let UploadOrder::Chosen(choices) = order {
        set_trained(editor, lab, choices)?;
        positions.retain(|&position| editor.node(position).is_in_use());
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
        let Some(id) = model_meant(order, node) else {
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
