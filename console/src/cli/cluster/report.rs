//! The clustering of a recording, as text and as JSON.

use std::collections::BTreeMap;

use serde_json::{Value, json};
use tacit_learn::cluster::{Centre, Method};
use tacit_protocol::BoardSpec;
use tacit_recording::time::LabTime;
use tacit_recording::{Dataset, ZoneLog};

use super::wording::{coordinates, describe_timing, print_quality, warn_if_slow};
use crate::cli::output::table::{Table, left, right};
use crate::workflow::cluster::Clustered;

pub struct Report<'a> {
    pub clustered: &'a Clustered,
    /// The boards that might run it.
    pub boards: &'a [BoardSpec],
    /// The labels to set the clusters against.
    pub zone: Option<&'a ZoneLog>,
}

/// The node that every column belongs to.
pub fn only_node(dataset: &Dataset) -> Option<&str> {
    let first = &dataset.columns.first()?.node;
    let is_only = dataset.columns.iter().all(|column| column.node == *first);
    is_only.then_some(first)
}

impl Report<'_> {
    pub fn print(&self) {
        let Clustered {
            clustering,
            dataset,
            ..
        } = self.clustered;
        let activity = &clustering.activity;

        self.print_headline();
        print_line!();
        self.print_centres();
        print_line!();
        print_quality(&self.clustered.quality);
        self.print_suggestion();
        print_line!(
            "Packets   {} reports and {} centres, where streaming sends {}",
            activity.reports,
            activity.centres,
            dataset.times.len()
        );
        print_line!("Anomalies {}", self.describe_events(&activity.anomalies));
        print_line!("Drifts    {}", self.describe_events(&activity.drifts));
        for &board in self.boards {
            print_line!("Board     {}", self.describe_fit(board));
        }
    }

    pub fn print_warnings(&self) {
        let clustering = &self.clustered.clustering;
        for &board in self.boards {
            if let Ok(timing) = clustering.timing(board) {
                warn_if_slow(&timing, board);
            }
        }
        let found = clustering.centres.len();
        let k = clustering.options.k;
        if found < k {
            eprint_line!(
                "Warning: the points held at the end make only {found} of the {k} clusters."
            );
        }
    }

    pub fn to_json(&self) -> Value {
        let Clustered {
            clustering,
            dataset,
            ..
        } = self.clustered;
        let activity = &clustering.activity;
        let stamp = |time: &LabTime| time.rfc3339(&dataset.time_zone).to_string();

        let centres = clustering.centres.iter().map(|centre| &centre.values);
        let clusters = clustering.centres.iter().map(|centre| {
            json!({
                "cluster": centre.cluster,
                "rows": clustering.size(centre.cluster),
                "labels": self.rows_by_class(centre.cluster),
            })
        });
        let boards = self.boards.iter().map(|&board| self.fit_to_json(board));
        let stays = clustering.stays.iter().map(|stay| {
            json!({
                "start": stamp(&stay.start),
                "end": stamp(&stay.end),
                "cluster": stay.cluster,
            })
        });
        json!({
            "method": clustering.options.method,
            "k": clustering.options.k,
            "rows": dataset.times.len(),
            "simulated": self.clustered.simulated,
            "features": self.channel_names(),
            "scales": clustering.scales(),
            "centres": Vec::from_iter(centres),
            "clusters": Vec::from_iter(clusters),
            "bytes": clustering.bytes(),
            "points": clustering.points(),
            "quality": self.clustered.quality,
            "suggestion": self.clustered.suggestion,
            "packets": { "reports": activity.reports, "centres": activity.centres },
            "anomalies": Vec::from_iter(activity.anomalies.iter().map(stamp)),
            "drifts": Vec::from_iter(activity.drifts.iter().map(stamp)),
            "boards": Vec::from_iter(boards),
            "timeline": Vec::from_iter(stays),
        })
    }

    fn print_headline(&self) {
        let clustering = &self.clustered.clustering;
        let options = &clustering.options;
        let rows = self.clustered.dataset.times.len();
        let samples = if self.clustered.simulated {
            "simulated samples"
        } else {
            "samples"
        };
        let points = clustering.points();
        let method = match options.method {
            Method::Summary => format!("a summary of {points} points"),
            Method::Window => format!("a window of {points} points that evicts {}", options.evict),
        };
        let k = options.k;
        let bytes = clustering.bytes();
        print_line!("{rows} {samples}, k = {k}, by {method}, in {bytes} bytes");
    }

    fn print_centres(&self) {
        let mut columns = vec![right("cluster"), right("share")];
        columns.extend(self.channel_names().iter().map(|name| right(name)));
        if self.zone.is_some_and(|zone| !zone.spans.is_empty()) {
            columns.push(left("labelled"));
        }

        let mut table = Table::new(columns);
        for centre in &self.clustered.clustering.centres {
            table.add_row(self.centre_row(centre));
        }
        table.print();
    }

    fn centre_row(&self, centre: &Centre) -> Vec<String> {
        let clustering = &self.clustered.clustering;
        let all_rows = self.clustered.dataset.times.len();
        let share = percent(clustering.size(centre.cluster), all_rows);

        let mut row = vec![centre.cluster.to_string(), share];
        row.extend(coordinates(&centre.values, &clustering.scales()));
        row.extend(self.commonest_class(centre.cluster));
        row
    }

    fn print_suggestion(&self) {
        let suggestion = &self.clustered.suggestion;
        let doubt = if suggestion.is_clear {
            ""
        } else {
            ", though no k gives clusters that stand well apart"
        };
        print_line!("Suggested k = {}{doubt}", suggestion.k);
    }

    fn describe_events(&self, times: &[LabTime]) -> String {
        let time_zone = &self.clustered.dataset.time_zone;
        match times.last() {
            Some(last) => format!("{}, the last at {}", times.len(), last.readable(time_zone)),
            None => "none".to_owned(),
        }
    }

    fn describe_fit(&self, board: BoardSpec) -> String {
        match self.clustered.clustering.timing(board) {
            Ok(timing) => format!("on the {}, {}", board.name, describe_timing(&timing)),
            Err(misfit) => misfit.to_string(),
        }
    }

    fn fit_to_json(&self, board: BoardSpec) -> Value {
        let name = format!("the {}", board.name);
        match self.clustered.clustering.timing(board) {
            Ok(timing) => json!({ "board": name, "fits": true, "timing": timing }),
            Err(misfit) => json!({ "board": name, "fits": false, "why": misfit.to_string() }),
        }
    }

    /// With their nodes' names, if there are several nodes.
    fn channel_names(&self) -> Vec<String> {
        let dataset = &self.clustered.dataset;
        let names = dataset
            .columns
            .iter()
            .map(|column| match only_node(dataset) {
                Some(_) => column.name.clone(),
                None => format!("{}.{}", column.node, column.name),
            });
        names.collect()
    }

    /// As in `occupied (93%)`.
    fn commonest_class(&self, cluster: u8) -> Option<String> {
        let counts = self.rows_by_class(cluster);
        let labelled_rows = counts.values().sum();
        let (class, rows) = counts.into_iter().max_by_key(|&(_, rows)| rows)?;
        Some(format!("{class} ({})", percent(rows, labelled_rows)))
    }

    /// How many of the cluster's rows have each class, by labels that did not come from clusters.
    fn rows_by_class(&self, cluster: u8) -> BTreeMap<&str, usize> {
        let mut counts = BTreeMap::new();
        let Some(zone) = self.zone else {
            return counts;
        };
        let labels = zone.along(&self.clustered.dataset.times);
        for (label, &row_cluster) in labels.zip(&self.clustered.clustering.membership) {
            if row_cluster == Some(cluster)
                && let Some(label) = label
                && label.origin.is_test()
            {
                *counts.entry(&*label.class).or_default() += 1;
            }
        }
        counts
    }
}

fn percent(part: usize, whole: usize) -> String {
    format!("{:.0}%", 100.0 * part as f64 / whole as f64)
}
