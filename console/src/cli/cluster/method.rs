//! The options that say how to cluster.

use color_eyre::eyre::{Result, ensure};
use tacit_learn::cluster::{ClusterOptions, Forgetting, Method, Scaling, Seeding};
use tacit_recording::time::Length;

use crate::workflow::cluster::ClusterCount;

const HEADING: &str = "Tuning";

#[derive(clap::Args)]
pub struct MethodArgs {
    /// How many clusters, or auto for the suggested number
    #[arg(short = 'k', long, alias = "k", value_name = "N")]
    #[arg(default_value = "5", value_parser = parse_clusters)]
    clusters: Clusters,

    /// summary, or window for Cérin and Sow's algorithm
    #[arg(long, default_value_t = ClusterOptions::default().method)]
    method: Method,

    /// standard divides each channel by its standard deviation. raw suits channels with one unit
    #[arg(long, default_value_t = ClusterOptions::default().scaling, help_heading = HEADING)]
    scaling: Scaling,

    /// summary: how fast it forgets, as 7d, or off [default: off, but 30d in a stored model]
    #[arg(long, value_name = "LENGTH", help_heading = HEADING)]
    half_life: Option<Forgetting>,

    /// summary: all the memory that it may take [default: 768 for up to three channels]
    #[arg(long, value_name = "N", help_heading = HEADING)]
    bytes: Option<usize>,

    /// window: how many points it holds [default: 256]
    #[arg(short = 'W', short_alias = 'w', long, value_name = "W", help_heading = HEADING)]
    window: Option<usize>,

    /// window: how many points each round replaces [default: 15]
    #[arg(short = 'p', long, value_name = "P", help_heading = HEADING)]
    evict: Option<usize>,

    /// window: k-means++, or k-means for uniform seeds [default: k-means++]
    #[arg(long, help_heading = HEADING)]
    seeding: Option<Seeding>,

    /// window: seed every round anew
    #[arg(long, help_heading = HEADING)]
    fresh: bool,

    /// How many samples in a row make a change of cluster
    #[arg(long, value_name = "N", help_heading = HEADING)]
    #[arg(default_value_t = ClusterOptions::default().settle)]
    #[arg(value_parser = clap::value_parser!(u8).range(1..))]
    settle: u8,

    /// How many typical distances from every centre make an anomaly
    #[arg(long, value_name = "N", help_heading = HEADING)]
    #[arg(default_value_t = ClusterOptions::default().anomaly_radii)]
    #[arg(value_parser = clap::value_parser!(u8).range(2..))]
    anomaly: u8,

    /// How long away from its clusters makes drift
    #[arg(long, value_name = "LENGTH", help_heading = HEADING)]
    #[arg(default_value_t = ClusterOptions::default().drift_after)]
    drift_after: Length,
}

#[derive(Clone, Copy)]
enum Clusters {
    Exactly(usize),
    Auto,
}

fn parse_clusters(text: &str) -> Result<Clusters, &'static str> {
    match text.parse() {
        Ok(count) => Ok(Clusters::Exactly(count)),
        Err(_) if text == "auto" => Ok(Clusters::Auto),
        Err(_) => Err("give a whole number, or auto"),
    }
}

impl MethodArgs {
    /// Whether the `k` of [`options`](Self::options) counts.
    pub fn cluster_count(&self) -> ClusterCount {
        match self.clusters {
            Clusters::Exactly(_) => ClusterCount::AsConfigured,
            Clusters::Auto => ClusterCount::Suggested,
        }
    }

    pub fn options(&self) -> Result<ClusterOptions> {
        self.check_options_suit_method()?;
        let default = ClusterOptions::default();
        Ok(ClusterOptions {
            k: match self.clusters {
                Clusters::Exactly(count) => count,
                Clusters::Auto => default.k,
            },
            method: self.method,
            scaling: self.scaling,
            bytes: self.bytes,
            forgetting: self.half_life.unwrap_or(default.forgetting),
            window: self.window.unwrap_or(default.window),
            evict: self.evict.unwrap_or(default.evict),
            seeding: self.seeding.unwrap_or(default.seeding),
            fresh: self.fresh,
            settle: self.settle,
            anomaly_radii: self.anomaly,
            drift_after: self.drift_after,
        })
    }

    fn check_options_suit_method(&self) -> Result<()> {
        let tunes_window =
            self.window.is_some() || self.evict.is_some() || self.seeding.is_some() || self.fresh;
        match self.method {
            Method::Summary => ensure!(
                !tunes_window,
                "--window, --evict, --seeding and --fresh belong to the window method. \
                 Add --method window"
            ),
            Method::Window => ensure!(
                self.bytes.is_none(),
                "a window's memory follows from its size. Use --window"
            ),
        }
        Ok(())
    }
}
