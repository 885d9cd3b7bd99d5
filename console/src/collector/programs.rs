//! Giving the sink the stored models that nodes should run.

use std::sync::Arc;

use color_eyre::eyre::Result;
use tacit_lab::Lab;
use tacit_sink::{Program, Sink, ZoneProgram};

use super::warnings::Warnings;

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

/// Tells the sink the last logged readings of inputs that hold, since a door may have last spoken
/// to an earlier collector.
pub fn recall_readings(lab: &Lab, sink: &mut Sink, position: usize) -> Result<()> {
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

/// The sink's program of this id, which is read from the lab if the sink lacks it.
pub fn registered_program(lab: &Lab, sink: &mut Sink, id: &str) -> Result<Arc<Program>> {
    if let Some(program) = sink.program(id) {
        return Ok(Arc::clone(program));
    }
    let program = Arc::new(Program::new(lab.model(id)?)?);
    if let Some(link) = &program.stored.zone {
        registered_zone_program(lab, sink, &link.model)?;
    }
    sink.register_program(Arc::clone(&program));
    Ok(program)
}

/// [`registered_program`] for a zone's model, which may be large and slow to read.
pub fn registered_zone_program(lab: &Lab, sink: &mut Sink, id: &str) -> Result<Arc<ZoneProgram>> {
    match sink.zone_program(id) {
        Some(program) => Ok(Arc::clone(program)),
        None => register_zone_program(lab, sink, id),
    }
}

pub fn register_zone_program(lab: &Lab, sink: &mut Sink, id: &str) -> Result<Arc<ZoneProgram>> {
    let stored = lab.zone_model(id)?;
    let program = Arc::new(ZoneProgram {
        model: Arc::new(lab.runnable(&stored)),
        ..ZoneProgram::new(stored)
    });
    sink.register_zone_program(Arc::clone(&program));
    Ok(program)
}
