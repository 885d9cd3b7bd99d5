//! The node's own inference code, running in the console.

use color_eyre::eyre::{Result, eyre};
use tacit_learn::NodeModel;
use tacit_node::cluster::Clusterer;
use tacit_node::model::Classifier;
use tacit_node::{Either, Inference};
use tacit_protocol::program::{HEADER_BYTES, MAX_BYTES, Scheme};

/// Holds any program that any board can.
pub type HostInference = Either<Classifier<{ MAX_BYTES - HEADER_BYTES }>, Clusterer<16_384>>;

pub fn scheme(model: &NodeModel) -> Option<Scheme> {
    Scheme::from_code(*model.program.get(1)?)
}

/// The model ready to run, or `None` for a scheme that gives no labels.
pub fn load(model: &NodeModel) -> Result<Option<Box<HostInference>>> {
    let Some(scheme @ (Scheme::Classifier | Scheme::Clusters)) = scheme(model) else {
        return Ok(None);
    };
    let (mut inference, body) = (
        Box::new(HostInference::EMPTY),
        &model.program[HEADER_BYTES..],
    );
    let loaded = inference.load(scheme, body.len(), |place| place.copy_from_slice(body));
    loaded.map_err(|outcome| {
        eyre!("this Tacit cannot run the model ({outcome:?}). Train it again")
    })?;
    Ok(Some(inference))
}
