//! The experiment in which each zone's nodes share one model, and send their parts of its scores.

use std::fmt;
use std::time::Instant;

use tacit_learn::features::Features;
use tacit_learn::folds::Folds;
use tacit_learn::score::{ForwardScore, Risks};
use tacit_learn::{Kind, Scheme};
use tacit_protocol::Label;
use tacit_recording::{DatasetError, Placement, Recording};

use super::context::StudyContext;
use super::result::{NodeResult, SchemeResult};
use super::room::{ConstantNode, Room, Voice};
use crate::attempts::{OfEach, attempt_all};
use crate::forward::Inputs;
use crate::score::Predictions;
use crate::zone::{Fusing, Reach, Test, Tested, Wanted, ZoneData, inputs_for_fewest_kinds};
use crate::{Cost, Error, Options};

/// A zone's folds take about as long as this many of a node's.
const STEPS_PER_ZONE: usize = 60;

/// The zones that would be fused.
#[derive(Default)]
pub(super) struct Zones {
    learning: Vec<ZoneData>,
    constant: Vec<ConstantNode>,
    kinds: Vec<Kind>,
}

/// One kind in one zone.
#[derive(Clone)]
struct TestedZone {
    /// With the readings alone, as in the other experiments.
    reproduction: Predictions,
    nodes: Vec<NodeResult>,
    /// For each of the room's forward folds.
    forward: Vec<Vec<Label>>,
    seconds: f64,
}

impl Zones {
    /// None, unless a zone has several nodes or `fused` is asked for.
    pub fn of(recording: &Recording, options: &Options) -> Self {
        let mut zones = Self::default();
        let by_zone = ZoneData::nodes_by_zone(recording, options);
        let most_nodes = by_zone.iter().map(Vec::len).max().unwrap_or(0);
        if !Wanted::may_fuse(most_nodes, options) {
            return zones;
        }
        for logs in by_zone {
            match ZoneData::new(recording, &logs) {
                Ok(zone) => zones.learning.extend(zone),
                Err(DatasetError::OneClass { class, .. }) => {
                    zones.constant.push(ConstantNode::new(logs[0], &class))
                }
                Err(_) => {}
            }
        }
        // What the zone with the most classes can fuse, any can.
        let targets = zones.learning.iter().map(|zone| &zone.dataset.target);
        if let Some(target) = targets.max_by_key(|target| target.classes.len()) {
            zones.kinds = Wanted::fused_kinds(target, options);
        }
        zones
    }

    pub fn steps(&self) -> usize {
        if self.kinds.is_empty() {
            0
        } else {
            self.learning.len() * STEPS_PER_ZONE
        }
    }

    /// A result for each kind that every zone can run. The others are added to `notes`.
    pub fn run(
        &self,
        context: &StudyContext,
        classes: &mut Vec<String>,
        notes: &mut Vec<String>,
    ) -> Result<Vec<SchemeResult>, Error> {
        if self.kinds.is_empty() {
            return Ok(Vec::new());
        }
        let inputs_of = |zone: &ZoneData| {
            let on_all = Inputs::choose(&zone.dataset, context.options);
            inputs_for_fewest_kinds(zone, &on_all, context.options)
        };
        let inputs = Vec::from_iter(self.learning.iter().map(inputs_of));
        let mut by_zone = Vec::new();
        for (zone, inputs) in self.learning.iter().zip(&inputs) {
            by_zone.push(self.test_zone(context, zone, inputs)?);
            context.progress.advance(STEPS_PER_ZONE)?;
        }

        let room = self.room(context, classes);
        let kinds = self.kinds.iter().enumerate();
        let jobs = Vec::from_iter(kinds.map(|(place, &kind)| Job { place, kind }));
        let attempts = attempt_all(&jobs, 0, |&Job { place, kind }| {
            let risks = Vec::from_iter(inputs.iter().map(|inputs| inputs.risks(kind)));
            let zones = by_zone.iter().map(|kinds| kinds[place].clone());
            let zones = zones.collect::<Result<Vec<_>, _>>()?;
            result(
                context,
                &room,
                kind,
                &zones,
                &inputs[0],
                Risks::mean(&risks),
            )
        })?;
        notes.extend(attempts.notes);
        *classes = room.classes;
        Ok(attempts.successes)
    }

    /// Its classes start with `classes`, which other results have used.
    fn room(&self, context: &StudyContext, classes: &[String]) -> Room {
        let placements: Vec<_> = self
            .learning
            .iter()
            .map(|zone| Placement::of(&[], Some(&zone.name)))
            .collect();
        let zones = self.learning.iter().zip(&placements);
        let voices: Vec<_> = zones
            .map(|(zone, placement)| Voice {
                placement,
                dataset: &zone.dataset,
            })
            .collect();
        Room::new(context, classes, &voices, &self.constant)
    }

    fn test_zone(
        &self,
        context: &StudyContext,
        zone: &ZoneData,
        inputs: &Inputs,
    ) -> Result<OfEach<TestedZone>, Error> {
        let start = Instant::now();
        let options = context.options;
        let on_readings = Fusing {
            zone,
            kinds: &self.kinds,
            reach: Reach::FewestKinds,
            features: Features::READINGS,
            options,
            progress: &context.progress,
        };
        let paper = Test::HeldOut(&zone.paper_folds);
        let on_paper = on_readings.test_alone(paper)?;
        let seconds = start.elapsed().as_secs_f64() / self.kinds.len() as f64;
        let day_folds = context
            .folds
            .by_day
            .as_ref()
            .and_then(|_| Folds::by_day(&zone.dataset));
        let by_day = day_folds.as_ref().map(Test::HeldOut);
        let on_days = by_day
            .map(|test| on_readings.test_alone(test))
            .transpose()?;

        let on_inputs = Fusing {
            features: inputs.features,
            ..on_readings
        };
        let forward = context.forward.map(|test| Test::Forward(&test.folds));
        let on_later = forward.map(|test| on_inputs.test_alone(test)).transpose()?;
        let models = on_inputs.train_on_all_rows()?;

        let of_kind = |place: usize| {
            let own = |all: &OfEach<Tested>| all[place].clone();
            let model = models[place].clone()?;
            let on_paper = own(&on_paper)?;
            let on_days = on_days.as_ref().map(own).transpose()?;
            let on_later = on_later.as_ref().map(own).transpose()?;

            let costs = |tested: &Tested| tested.costs(zone, &model, options);
            let nodes = node_results(costs(&on_paper), on_later.as_ref().map(costs));
            Ok(TestedZone {
                nodes,
                reproduction: Predictions {
                    paper: on_paper.in_force(zone, paper),
                    by_day: on_days
                        .zip(by_day)
                        .map(|(tested, test)| tested.in_force(zone, test)),
                },
                forward: on_later.map(|tested| tested.labels).unwrap_or_default(),
                seconds,
            })
        };
        Ok((0..self.kinds.len()).map(of_kind).collect())
    }
}

/// From each node's name and cost on the paper's folds, and in the forward test if there was one.
fn node_results(
    on_paper: Vec<(String, Cost)>,
    forward: Option<Vec<(String, Cost)>>,
) -> Vec<NodeResult> {
    let mut forward_costs = forward.into_iter().flatten().map(|(_, cost)| cost);
    let node = |(name, cost)| NodeResult {
        name,
        score: None,
        cost,
        forward_cost: forward_costs.next(),
    };
    on_paper.into_iter().map(node).collect()
}

struct Job {
    /// Among the kinds.
    place: usize,
    kind: Kind,
}

impl fmt::Display for Job {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        write!(formatter, "{} {}", Scheme::Fused, self.kind)
    }
}

/// Its features are those of the first zone, which has `inputs`.
fn result(
    context: &StudyContext,
    room: &Room,
    kind: Kind,
    zones: &[TestedZone],
    inputs: &Inputs,
    risks: Risks,
) -> Result<SchemeResult, Error> {
    let reproductions: Vec<_> = zones.iter().map(|zone| &zone.reproduction).collect();
    let result = SchemeResult::new(
        Scheme::Fused,
        kind,
        context.dataset,
        &room.predictions(context, &reproductions),
        zones.iter().flat_map(|zone| zone.nodes.clone()).collect(),
        Vec::new(),
        zones.iter().map(|zone| zone.seconds).sum(),
    )?;
    let Some(test) = context.forward else {
        return Ok(result);
    };
    let of_fold = |fold: usize| {
        room.labels(&Vec::from_iter(
            zones.iter().map(|zone| &zone.forward[fold][..]),
        ))
    };
    let labels: Vec<_> = (0..test.folds.count()).map(of_fold).collect();
    let score = ForwardScore::of_labels(context.dataset, &test.folds, &labels);
    Ok(result.with_forward_test(test.outlook(&score, inputs.features, risks)))
}
