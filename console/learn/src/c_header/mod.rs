//! A model as one C99 header.
//!
//! The header holds the program's own parameters, and the C in `c/` reads them as `tacit-node`
//! does. There every name starts with `model_` or `MODEL_`, which becomes the export's prefix.

mod parts;
mod text;
mod writer;

use parts::Parts;
use tacit_protocol::program::{self, ProgramKind};
use writer::Writer;

use crate::SavedModel;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Export {
    /// The prefix of its identifiers, and the stem of its files.
    pub name: String,
    /// For `<name>.h`.
    pub header: String,
    /// For `<name>.ino`, in a folder of that name along with the header.
    pub sketch: String,
    /// In the place of `sketch`: one for an ESP32, which publishes its labels over MQTT.
    pub esp32_sketch: String,
}

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum ExportError {
    #[error(
        "this program only sends readings, so it has no model to export. Make one with \
         `tacit train`"
    )]
    NoModel,

    #[error(
        "this clustering holds no centres, since its node finds them by itself. Cluster a \
         recording with `tacit cluster`, and export that"
    )]
    NoCentres,

    #[error("the model is damaged, or comes from another version of Tacit. Train it again")]
    Damaged,
}

pub fn export(model: &SavedModel, name: &str) -> Result<Export, ExportError> {
    let (kind, _) = program::split(&model.program).ok_or(ExportError::Damaged)?;
    let parts = match kind {
        ProgramKind::Part if model.number.is_some() => Parts::of_classifier(model)?,
        ProgramKind::Full | ProgramKind::Shewhart | ProgramKind::Part | ProgramKind::Idle => {
            return Err(ExportError::NoModel);
        }
        ProgramKind::Classifier => Parts::of_classifier(model)?,
        ProgramKind::Clusters => Parts::of_clusters(&model.program)?,
    };
    let are_labels_sound = match model.number {
        Some(scale) => scale.is_sound() && kind == ProgramKind::Part && parts.labels == 2,
        None => model.classes.len() == parts.labels,
    };
    let is_consistent = model.inputs.len() + usize::from(model.reads_clock()) == parts.channels
        && are_labels_sound
        && model.inputs.iter().all(|input| input.encoding.step > 0);
    if !is_consistent {
        return Err(ExportError::Damaged);
    }

    let name = text::identifier(name);
    let writer = Writer::new(model, &name);
    Ok(Export {
        header: writer.header(&parts),
        sketch: writer.sketch(),
        esp32_sketch: writer.esp32_sketch(),
        name,
    })
}
