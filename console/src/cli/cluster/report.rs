//! A clustering as text and as JSON.

use std::collections::BTreeMap;

use serde_json::{Value, json};
use tacit_learn::cluster::{Clustering, Config, Method, Quality, Suggestion, Timing};
use tacit_protocol::BoardSpec;
use tacit_recording::time::{LabTime, Length};
use tacit_recording::{Dataset, Origin, ZoneLog};

use crate::cli::output;

pub struct Report<'a> {
    pub dataset: &'a Dataset,
    pub clustering: &'a Clustering,
    pub quality: Quality,
    pub suggestion: Suggestion,
    pub targets: Vec<BoardSpec>,
    pub zone: Option<&'a ZoneLog>,
    pub simulated: bool,
}

/// With the decimals that show a hundredth of `scale`.
pub fn figure(value: f64, scale: f64) -> String {
    let decimals = (2.0 - scale.log10().floor()).clamp(0.0, 12.0) as usize;
    let power = 10f64.powi(decimals as i32);
    // Adding zero turns -0 into 0.
    format!("{:.decimals$}", (value * power).round() / power + 0.0)
}

pub fn print_quality(quality: &Quality) {
    let Quality {
        ratio,
        jaccard,
        dispersion,
        batch_dispersion,
        ..
    } = *quality;
    let [own, batch] =
        [dispersion, batch_dispersion].map(|value| figure(value, batch_dispersion.max(1e-3)));
    say!("Error     {ratio:.3} times that of batch k-means++");
    say!("Agreement Jaccard index {jaccard:.3}; dispersion {own} against batch's {batch}");
}

pub fn describe(timing: &Timing) -> String {
    let round = figure(timing.round_seconds, timing.round_seconds * 10.0);
    let period = Length((timing.period_seconds * 1e3).round() as i64);
    format!(
        "a slow round over {} points takes about {round}s, and the period is {period}",
        timing.points
    )
}

pub fn warn_if_slow(timing: &Timing, target: BoardSpec) {
    if !timing.keeps_up {
        let board = target.name;
        note!(
            "Warning: the {board} could not keep up: {}. Sample less often, or hold fewer points.",
            describe(timing)
        );
    }
}

impl Report<'_> {
    fn features(&self) -> Vec<String> {
        let has_one_node = super::only_node(self.dataset).is_some();
        let columns = self.dataset.columns.iter();
        columns
            .map(|it| {
                if has_one_node {
                    it.name.clone()
                } else {
                    format!("{}.{}", it.node, it.name)
                }
            })
            .collect()
    }

    /// How many of the cluster's rows have each class, by labels that did not come from clusters.
    fn labels(&self, cluster: u8) -> BTreeMap<&str, usize> {
        let spans = self
            .zone
            .into_iter()
            .flat_map(|zone| zone.along(&self.dataset.times));
        let own = spans
            .zip(&self.clustering.membership)
            .filter(|(_, own)| **own == Some(cluster));
        let mut counts = BTreeMap::new();
        for span in own
            .filter_map(|(span, _)| span)
            .filter(|span| span.origin != Origin::Cluster)
        {
            *counts.entry(&*span.class).or_default() += 1;
        }
        counts
    }

    pub fn json(&self) -> Value {
        let Clustering {
            config,
            centres,
            traffic,
            timeline,
            ..
        } = self.clustering;
        let stamp = |time: &LabTime| time.rfc3339(&self.dataset.time_zone).to_string();
        let board = |&target: &BoardSpec| match self.clustering.timing(target) {
            Ok(timing) => {
                json!({ "board": format!("the {}", target.name), "fits": true, "timing": timing })
            }
            Err(why) => {
                json!({ "board": format!("the {}", target.name), "fits": false, "why": why.to_string() })
            }
        };
        let clusters = centres.iter().map(|centre| centre.cluster).map(|cluster| {
            json!({ "cluster": cluster, "rows": self.clustering.size(cluster), "labels": self.labels(cluster) })
        });
        let stays = timeline.iter().map(
            |it| json!({ "start": stamp(&it.start), "end": stamp(&it.end), "cluster": it.cluster }),
        );
        json!({
            "method": config.method,
            "k": config.k,
            "rows": self.dataset.times.len(),
            "simulated": self.simulated,
            "features": self.features(),
            "scales": self.clustering.scales(),
            "centres": Vec::from_iter(centres.iter().map(|centre| &centre.values)),
            "clusters": Vec::from_iter(clusters),
            "bytes": self.clustering.bytes(),
            "points": self.clustering.points(),
            "quality": self.quality,
            "suggestion": self.suggestion,
            "packets": { "reports": traffic.reports, "centres": traffic.centres },
            "anomalies": Vec::from_iter(traffic.anomalies.iter().map(stamp)),
            "drifts": Vec::from_iter(traffic.drifts.iter().map(stamp)),
            "boards": Vec::from_iter(self.targets.iter().map(board)),
            "timeline": Vec::from_iter(stays),
        })
    }

    pub fn print(&self) {
        let Clustering {
            config: Config {
                method, k, evict, ..
            },
            traffic,
            ..
        } = self.clustering;
        let (rows, points, bytes) = (
            self.dataset.times.len(),
            self.clustering.points(),
            self.clustering.bytes(),
        );
        let held = match method {
            Method::Summary => format!("a summary of {points} points"),
            Method::Window => format!("a window of {points} points that evicts {evict}"),
        };
        let kind = if self.simulated { "simulated " } else { "" };
        say!("{rows} {kind}samples, k = {k}, by {held}, in {bytes} bytes\n");
        self.print_centres();
        say!("");
        print_quality(&self.quality);
        let Suggestion {
            k: suggested,
            is_clear,
            ..
        } = self.suggestion;
        let doubt = if is_clear {
            ""
        } else {
            ", though no k gives clusters that stand well apart"
        };
        say!("Suggested k = {suggested}{doubt}");
        say!(
            "Packets   {} reports and {} centres, where streaming sends {rows}",
            traffic.reports,
            traffic.centres
        );
        for (heading, times) in [
            ("Anomalies", &traffic.anomalies),
            ("Drifts", &traffic.drifts),
        ] {
            match times
                .last()
                .map(|&last| last.readable(&self.dataset.time_zone))
            {
                Some(last) => say!("{heading:9} {}, the last at {last}", times.len()),
                None => say!("{heading:9} none"),
            }
        }
        for &target in &self.targets {
            match self.clustering.timing(target) {
                Ok(timing) => say!("Board     on the {}, {}", target.name, describe(&timing)),
                Err(why) => say!("Board     {why}"),
            }
        }
    }

    fn print_centres(&self) {
        let channels: Vec<_> = self
            .features()
            .iter()
            .map(|name| format!(">{name}"))
            .collect();
        let mut headings = vec![">cluster", ">share"];
        headings.extend(channels.iter().map(String::as_str));
        headings.extend(
            self.zone
                .filter(|zone| !zone.spans.is_empty())
                .map(|_| "labelled"),
        );
        let percent =
            |part: usize, whole: usize| format!("{:.0}%", 100.0 * part as f64 / whole as f64);
        let rows = self.clustering.centres.iter().map(|centre| {
            let share = percent(
                self.clustering.size(centre.cluster),
                self.dataset.times.len(),
            );
            let mut row = vec![centre.cluster.to_string(), share];
            row.extend(
                centre
                    .values
                    .iter()
                    .zip(self.clustering.scales())
                    .map(|(&value, scale)| figure(value, scale)),
            );
            let labels = self.labels(centre.cluster);
            let commonest = labels.iter().max_by_key(|(_, count)| **count);
            row.extend(commonest.map(|(class, &count)| {
                format!("{class} ({})", percent(count, labels.values().sum()))
            }));
            row
        });
        output::table(&headings, rows);
    }

    pub fn warn(&self) {
        for &target in &self.targets {
            self.clustering
                .timing(target)
                .iter()
                .for_each(|timing| warn_if_slow(timing, target));
        }
        let (found, k) = (self.clustering.centres.len(), self.clustering.config.k);
        if found < k {
            note!("Warning: the points held at the end make only {found} of the {k} clusters.");
        }
    }
}
