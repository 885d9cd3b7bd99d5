//! What an upload means for a model that spans a zone.

use std::sync::Arc;

use color_eyre::eyre::{Result, ensure};
use tacit_lab::{Lab, Roster, names};
use tacit_sink::{Sink, ZoneProgram};

use crate::collector::{ModelChoice, Shortfall};

/// What each of the `named` nodes runs of `program`, or with none named, each that is still in its
/// zone.
pub fn choices(lab: &Lab, program: &ZoneProgram, named: &[String]) -> Result<Vec<ModelChoice>> {
    let mut choices = Vec::new();
    for ((name, _), id) in program.model.programs().zip(&program.node_models) {
        let Some(node) = lab.node_for_model(id, name) else {
            continue;
        };
        let is_meant = match named {
            [] => program.is_in_zone(node) && node.is_in_use(),
            _ => named.iter().any(|name| names::same(name, &node.name)),
        };
        if is_meant {
            choices.push(ModelChoice {
                node: node.name.clone(),
                model: id.clone(),
            });
        }
    }

    let its_nodes = || names::listed(program.model.programs().map(|(name, _)| name));
    for name in named {
        lab.roster.node(name)?;
        ensure!(
            choices.iter().any(|choice| names::same(&choice.node, name)),
            "{} has no program for `{name}`. It was made for {}",
            program.id,
            its_nodes()
        );
    }
    ensure!(
        !choices.is_empty(),
        "{} was made for {} in the zone {}, and none of them is there with a board. Train again",
        program.id,
        its_nodes(),
        program.zone
    );
    Ok(choices)
}

/// The zones of the nodes at `positions` whose models will lack nodes even when the uploads are
/// done.
pub fn shortfalls(sink: &Sink, roster: &Roster, positions: &[usize]) -> Vec<Shortfall> {
    let is_concerned = |program: &&Arc<ZoneProgram>| {
        let mut nodes = positions.iter().map(|&position| &roster.nodes[position]);
        nodes.any(|node| program.is_in_zone(node))
    };
    let programs = sink.wanted_zone_programs(roster).filter(is_concerned);
    programs
        .filter_map(|program| {
            Some(Shortfall {
                zone: program.zone.clone(),
                model: program.id.clone(),
                degraded: program.lasting_shortfall(roster)?,
            })
        })
        .collect()
}
