//! Training a zone's models again, on the same nodes and channels. A quiet node has no history of
//! others.

use std::sync::Arc;

use tacit_learn::features::{Clock, Features, Senses, match_gains};
use tacit_learn::fusion::{FusedRecipe, FusedTrainer, SinkFit, ZoneModel};
use tacit_learn::{Kind, Recipe, Scheme};
use tacit_recording::time::LabTime;
use tacit_recording::{Dataset, Recording};

use super::{Change, Deployed, Models, OwnModel};
use crate::Options;
use crate::zone::fallbacks;

/// Once the room has changed, the labels since have this share of the weight. The earlier ones
/// still teach the nights, and any class that no answer has.
const SHARE_SINCE_CHANGE: f64 = 0.75;

/// Models that learned from a few days often go by levels, which drift.
const LASTING: Features = Features {
    senses: Senses::Trends,
    clock: Clock::TimeOfWeek,
};

/// What new models learn from.
#[derive(Clone, Copy)]
pub(super) struct Lesson<'a> {
    pub recording: &'a Recording,
    /// No later label is looked at.
    pub until: LabTime,
    /// A zone's model that is only to be tested needs none.
    pub with_fallbacks: bool,
    pub options: &'a Options,
}

impl Deployed {
    /// What its successors may be like: itself, and one that is made to last through the seasons. A
    /// few answers could not choose among more.
    pub(super) fn templates(&self) -> Vec<Self> {
        // It takes all labels as they are, which is the way back from a change that was none.
        let mut lasting = Self {
            change: None,
            ..self.clone()
        };
        match &mut lasting.models {
            Models::Spanning(_, features) => *features = LASTING,
            Models::Own(nodes, _) => {
                let takes_trends = |own: &&mut OwnModel| {
                    matches!(own.model.scheme, Scheme::Settled | Scheme::DeadBand)
                };
                for own in nodes.iter_mut().filter(takes_trends) {
                    own.features = LASTING;
                    own.model.model = Kind::Boost.name().to_owned();
                }
            }
        }
        let other = (lasting != *self).then_some(lasting);
        [self.clone()].into_iter().chain(other).collect()
    }
}

impl Lesson<'_> {
    /// Models like those of `template`. `None` if they cannot be trained, or if they are for a
    /// change of gain that the labels do not show.
    pub fn teach(&self, template: &Deployed) -> Option<Deployed> {
        let logs = template.inputs(self.recording, &(LabTime::MIN..self.until));
        let models = match &template.models {
            Models::Own(nodes, rule) => {
                let dataset_of = |log| Some(Dataset::of_node(self.recording, log).ok()?.0);
                let mut datasets: Vec<_> = logs.iter().map(dataset_of).collect::<Option<_>>()?;
                follow(template.change, &mut datasets)?;
                let taught = nodes
                    .iter()
                    .zip(&datasets)
                    .map(|(own, dataset)| self.teach_node(own, dataset));
                Models::Own(taught.collect::<Option<_>>()?, *rule)
            }
            Models::Spanning(model, features) => {
                let (mut dataset, _) =
                    Dataset::of_zone(self.recording, &Vec::from_iter(&logs)).ok()?;
                follow(template.change, std::slice::from_mut(&mut dataset))?;
                Models::Spanning(
                    Arc::new(self.teach_zone(model, *features, &dataset)?),
                    *features,
                )
            }
        };
        Some(Deployed {
            zone: template.zone.clone(),
            models,
            learned_until: self.until,
            change: template.change,
        })
    }

    fn teach_node(&self, own: &OwnModel, dataset: &Dataset) -> Option<OwnModel> {
        let recipe = Recipe {
            max_bytes: self.options.program_bytes(&own.node),
            max_delay: self.options.max_delay,
            // Untuned, a plane has the least squared error, and numbers are judged by the absolute
            // one.
            tune: dataset.target.holds_numbers(),
            features: own.features,
            ..Recipe::new(kind_called(&own.model.model), own.model.scheme)
        };
        Some(OwnModel {
            model: tacit_learn::train(dataset, &recipe).ok()?,
            ..own.clone()
        })
    }

    fn teach_zone(
        &self,
        old: &ZoneModel,
        features: Features,
        dataset: &Dataset,
    ) -> Option<ZoneModel> {
        let mut model = match old.scheme {
            Scheme::Fused => self.teach_fused(old, features, dataset)?,
            _ => self.teach_sink(old, features, dataset)?,
        };
        let nodes = old.programs().map(|(node, _)| node.to_owned());
        model.idle = nodes.filter(|node| model.member(node).is_none()).collect();
        Some(model)
    }

    fn teach_fused(
        &self,
        old: &ZoneModel,
        features: Features,
        dataset: &Dataset,
    ) -> Option<ZoneModel> {
        let recipe = FusedRecipe {
            features,
            max_delay: self.options.max_delay,
            heartbeat: self.options.heartbeat(),
            max_bytes: &|node| self.options.program_bytes(node),
            node_count: old.programs().count(),
        };
        let rows = dataset.target.labelled_rows();
        let kind = kind_called(&old.model);
        let mut model = FusedTrainer::new(dataset, &rows, recipe).train(kind).ok()?;
        if self.with_fallbacks {
            fallbacks::add_to_fused(&mut model, dataset, figure_of(old));
        }
        Some(model)
    }

    fn teach_sink(
        &self,
        old: &ZoneModel,
        features: Features,
        dataset: &Dataset,
    ) -> Option<ZoneModel> {
        // Its nodes keep their programs, so it must take all that they send.
        let inputs = old.members.iter().flat_map(|own| &own.program.inputs);
        if dataset.columns.len() != inputs.count() {
            return None;
        }
        let members = old.members.iter();
        let programs = Vec::from_iter(members.map(|own| (own.node.clone(), own.program.clone())));
        let max_lag = self.options.max_lag(dataset.period);
        let fit = SinkFit::new(dataset, &dataset.target.labelled_rows(), features, max_lag);
        let mut model = fit.zone_model(kind_called(&old.model), dataset, &programs);
        if self.with_fallbacks {
            fallbacks::add_to_sink(&mut model, &fit, dataset, figure_of(old));
        }
        Some(model)
    }
}

/// `None` for a change of gain that none of the `datasets` shows.
fn follow(change: Option<Change>, datasets: &mut [Dataset]) -> Option<()> {
    let mut is_shown = !matches!(change, Some(Change::Gain(_)));
    for dataset in datasets {
        match change {
            Some(Change::Gain(since)) => is_shown |= match_gains(dataset, since.into()),
            Some(Change::Other(since)) => {
                dataset.favour_labels_since(since.into(), SHARE_SINCE_CHANGE)
            }
            None => {}
        }
    }
    is_shown.then_some(())
}

/// The F1 or the error of `old`. It stands for that of its successor, beside the new fallbacks.
fn figure_of(old: &ZoneModel) -> f64 {
    let whole = &old.deciders[0];
    whole.macro_f1.or(whole.mae).unwrap_or_default()
}

fn kind_called(name: &str) -> Kind {
    name.parse().expect("only trained models count as deployed")
}
