//! The features of a fused model that one node works out.

use std::ops::Range;

use tacit_node::settle::{Rule, Trace};
use tacit_recording::Dataset;

use crate::features::FeatureMap;
use crate::quantise::{QuantiseError, quantise, traces_to_bytes};
use crate::samples::Samples;
use crate::thinning::evenly_spread;
use crate::training::probes;
use crate::{Fitted, Input, Kind, SavedModel, Scheme};

/// The quantiser looks at no more.
const QUANTISING_ROWS: usize = 1_000;

pub struct Share<'a> {
    pub node: &'a str,
    /// Of the dataset.
    pub columns: Vec<usize>,
    /// The first node also takes the clock's features.
    reads_clock: bool,
    pub traces: Vec<Trace>,
    /// Its features among those of the whole model.
    pub features: Range<usize>,
    /// Where each of those stands among its program's: the readings, and then the traces.
    places: Vec<usize>,
}

impl<'a> Share<'a> {
    /// One for each node that has any of the rising `columns`.
    pub fn all(dataset: &'a Dataset, map: &FeatureMap, columns: &[usize]) -> Vec<Self> {
        let node = |column: &usize| dataset.columns[*column].node.as_str();
        let mut shares = Vec::<Self>::new();
        for own in columns.chunk_by(|one, other| node(one) == node(other)) {
            let clock = if shares.is_empty() {
                map.clock_traces()
            } else {
                &[]
            };
            let first = shares.last().map_or(0, |share| share.features.end);
            let mut share = Self {
                node: node(&own[0]),
                columns: own.to_vec(),
                reads_clock: !clock.is_empty(),
                traces: Vec::new(),
                features: first..first,
                places: Vec::new(),
            };
            share.add_traces(clock, own.len());
            for (channel, &column) in own.iter().enumerate() {
                share
                    .places
                    .extend(map.shows_reading(column).then_some(channel));
                share.add_traces(map.traces(column), channel);
            }
            share.features.end += share.places.len();
            shares.push(share);
        }
        shares
    }

    fn add_traces(&mut self, traces: &[Trace], channel: usize) {
        for &trace in traces {
            self.places.push(self.width());
            let source = channel as u8;
            self.traces.push(Trace { source, ..trace });
        }
    }

    pub fn channels(&self) -> usize {
        self.columns.len() + usize::from(self.reads_clock)
    }

    /// How many features its program has.
    pub fn width(&self) -> usize {
        self.channels() + self.traces.len()
    }

    /// Where one of its [`features`](Self::features) stands among its program's.
    pub fn place(&self, feature: usize) -> usize {
        self.places[feature - self.features.start]
    }

    /// The column that one of its features comes from. `None` for the clock's.
    pub fn column(&self, feature: usize) -> Option<usize> {
        let place = self.place(feature);
        let channel = match place.checked_sub(self.channels()) {
            Some(trace) => self.traces[trace].source.into(),
            None => place,
        };
        self.columns.get(channel).copied()
    }

    /// A classifier for `part`, which reads its program's features.
    pub fn program(
        &self,
        kind: Kind,
        part: &Fitted,
        dataset: &Dataset,
        rows: &[usize],
    ) -> Result<SavedModel, QuantiseError> {
        let samples = Samples::new(dataset, &self.columns, self.reads_clock);
        let features = samples.features(
            &traces_to_bytes(&self.traces),
            &evenly_spread(rows, QUANTISING_ROWS),
        );
        let ids = samples.channel_ids();
        let columns = self.columns.iter().map(|&column| &dataset.columns[column]);
        Ok(SavedModel {
            scheme: Scheme::Fused,
            model: kind.name().to_owned(),
            classes: dataset.target.shown_classes(),
            period: dataset.period,
            program: quantise(part, &ids, &self.traces, &Rule::ON_CHANGE, &features)?,
            inputs: columns.map(Input::from).collect(),
            probes: probes(&samples, rows),
            ..SavedModel::full()
        })
    }
}
