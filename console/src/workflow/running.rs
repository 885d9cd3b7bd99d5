//! The models that a lab's zones run, and the samples that it takes to judge them.

use std::collections::BTreeMap;

use color_eyre::eyre::{Result, ensure};
use tacit_lab::{Lab, names};
use tacit_recording::Recording;
use tacit_recording::time::LabTime;
use tacit_study::upkeep::{Deployed, WARM_UP};

use super::saved_models;
use super::source::Selection;

/// The models of the zones with these `names`, each of which must run some. No names mean all zones
/// that do.
pub fn models(lab: &Lab, names: &[String]) -> Result<Vec<Deployed>> {
    let mut all = Deployed::all_in(&saved_models::assigned(lab)?);
    all.retain(|models| lab.config.zone(&models.zone).is_ok());
    let is_of = |models: &Deployed, name: &str| names::same(&models.zone, name);
    for name in names {
        let zone = &lab.config.zone(name)?.name;
        ensure!(
            all.iter().any(|models| is_of(models, zone)),
            "no node of `{zone}` runs a trained model. Run `tacit train` and `tacit upload` first"
        );
    }
    all.retain(|models| names.is_empty() || names.iter().any(|name| is_of(models, name)));
    Ok(all)
}

/// What the nodes of `models` need to answer from `start` on.
pub fn recording(lab: &Lab, models: &[Deployed], start: LabTime) -> Result<Recording> {
    let nodes = models.iter().flat_map(Deployed::programs);
    let selection = Selection {
        // A zone's model may have lost a member since.
        nodes: nodes
            .filter(|(name, _)| lab.roster.node(name).is_ok())
            .map(|(name, _)| name.to_owned())
            .collect(),
        ..Selection::default()
    };
    let (mut recording, _skipped) = selection.read(lab, start - WARM_UP..LabTime::MAX)?;
    recording.set_aside_stuck(&mut BTreeMap::new());
    fill_silences(lab, models, &mut recording)?;
    Ok(recording)
}

/// Fills the silences of the nodes of `models`, up to the last that the lab has heard.
pub fn fill_silences(lab: &Lab, models: &[Deployed], recording: &mut Recording) -> Result<()> {
    let last_heard = lab.last_report()?.map_or(LabTime::MIN, |row| row.heard);
    for own in models {
        own.fill_silences(recording, last_heard);
    }
    Ok(())
}
