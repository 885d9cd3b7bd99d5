//! What calibrations do to the models that were trained before them.
//!
//! One that covers all that a model learned gives the same readings other values. The model stays
//! right, and is handed out in those values. One that begins later says that the sensor has
//! changed. The console then makes up for that, but a board cannot.

use tacit_learn::fusion::ZoneModel;
use tacit_learn::{Input, SavedModel};

use crate::{Calibrations, Lab, NodeEntry, StoredModel, StoredZoneModel};

impl Lab {
    /// Gives its inputs the values that their readings stand for by now.
    pub(crate) fn revise_inputs(&self, stored: &mut StoredModel) {
        let (last_row, then, teacher) = match self.teacher_of(&stored.id) {
            Some((learned, teacher)) => (learned.last_row(), learned.calibrations, teacher),
            None => match self.teacher_in_format_1(stored) {
                Some(teacher) => (None, Calibrations::default(), teacher),
                None => return,
            },
        };
        let last_learned = last_row.unwrap_or(stored.created.into());
        for Input { name, encoding, .. } in &mut stored.model.inputs {
            let old = then.at(name, last_learned);
            let new = teacher.calibrations.at(name, last_learned);
            encoding.calibration = encoding.calibration.revised(old, new);
        }
    }

    /// Format 1 did not note whose raw values a model learned, so it is taken to be its node's.
    fn teacher_in_format_1(&self, stored: &StoredModel) -> Option<&NodeEntry> {
        if stored.about.get(StoredModel::FROM_FILE).is_some() {
            return None;
        }
        self.roster.nodes.iter().find(|node| {
            let mut ids = [&node.model, &node.previous, &node.trained].into_iter();
            ids.any(|id| id.as_ref() == Some(&stored.id))
        })
    }

    /// Revises a model from a file, if it is one of the lab's own.
    pub fn revise_model(&self, model: &mut SavedModel) {
        let copy = StoredModel::of(model.clone(), None, Default::default());
        if let Ok(own) = self.model(&copy.id) {
            *model = own.model;
        }
    }

    /// [`Self::revise_model`] for a zone's model.
    pub fn revise_zone_model(&self, model: &mut ZoneModel) {
        if let Some(own) = self.stored_copy_of(model) {
            *model = self.runnable(&own);
        }
    }

    /// The model with its inputs as [`Self::model`] gives them.
    pub fn runnable(&self, stored: &StoredZoneModel) -> ZoneModel {
        let mut model = stored.zone_model.clone();
        for (member, mut own) in model.members.iter_mut().zip(stored.node_models()) {
            self.revise_inputs(&mut own);
            member.program.inputs = own.model.inputs;
        }
        model
    }
}

impl NodeEntry {
    /// An input that `model` would get wrong if it were given this node's raw readings.
    pub fn input_calibrated_otherwise<'a>(&self, model: &'a SavedModel) -> Option<&'a str> {
        let mut inputs = model.inputs.iter();
        let found =
            inputs.find(|own| own.encoding.calibration != self.calibrations.present(&own.name));
        found.map(|input| input.name.as_str())
    }

    /// [`Self::input_calibrated_otherwise`], if its board would run `model` on its own sensors.
    pub fn input_misread_by_board<'a>(&self, model: &'a SavedModel) -> Option<&'a str> {
        let is_fed = self.settings().is_some_and(|settings| settings.fed);
        let runs_on_board = self.board.is_some() && model.scheme.program_kind().has_kernel();
        self.input_calibrated_otherwise(model)
            .filter(|_| runs_on_board && !is_fed)
    }
}
