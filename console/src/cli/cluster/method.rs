//! The options that say how to cluster.

use color_eyre::eyre::{Result, ensure, eyre};
use tacit_learn::cluster::{Config, Forgetting, Method, Scaling, Seeding};
use tacit_recording::time::Length;

const HEADING: &str = "Tuning";

#[derive(Clone, Copy)]
enum Count {
    Given(usize),
    Suggested,
}

#[derive(clap::Args)]
pub struct MethodArgs {
    /// How many clusters, or auto for the suggested number
    #[arg(short, long = "clusters", alias = "k", value_name = "N", default_value = "5", value_parser = parse_count)]
    k: Count,
    /// summary, or window for Cérin and Sow's algorithm
    #[arg(long, default_value_t = Config::default().method)]
    method: Method,
    /// standard divides each channel by its standard deviation. raw suits channels with one unit
    #[arg(long, default_value_t = Config::default().scaling, help_heading = HEADING)]
    pub scaling: Scaling,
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
    #[arg(long, value_name = "N", default_value_t = Config::default().settle, value_parser = clap::value_parser!(u8).range(1..), help_heading = HEADING)]
    settle: u8,
    /// How many typical distances from every centre make an anomaly
    #[arg(long, value_name = "N", default_value_t = Config::default().anomaly_radii, value_parser = clap::value_parser!(u8).range(2..), help_heading = HEADING)]
    anomaly: u8,
    /// How long away from its clusters makes drift
    #[arg(long, value_name = "LENGTH", default_value_t = Config::default().drift_after, help_heading = HEADING)]
    drift_after: Length,
}

fn parse_count(text: &str) -> Result<Count, &'static str> {
    if text == "auto" {
        return Ok(Count::Suggested);
    }
    text.parse()
        .map(Count::Given)
        .map_err(|_| "give a whole number, or auto")
}

impl MethodArgs {
    pub fn config(&self, suggested_k: Option<usize>) -> Result<Config> {
        let (usual, is_window) = (Config::default(), self.method == Method::Window);
        let tunes_window =
            self.window.is_some() || self.evict.is_some() || self.seeding.is_some() || self.fresh;
        ensure!(
            is_window || !tunes_window,
            "--window, --evict, --seeding and --fresh belong to the window method. Add --method window"
        );
        ensure!(
            !is_window || self.bytes.is_none(),
            "a window's memory follows from its size. Use --window"
        );
        let k = match self.k {
            Count::Given(k) => k,
            Count::Suggested => suggested_k.ok_or_else(|| {
                eyre!("no k can be suggested before the points come. Give a number")
            })?,
        };
        Ok(Config {
            k,
            method: self.method,
            scaling: self.scaling,
            bytes: self.bytes,
            forgetting: self.half_life.unwrap_or(usual.forgetting),
            window: self.window.unwrap_or(usual.window),
            evict: self.evict.unwrap_or(usual.evict),
            seeding: self.seeding.unwrap_or(usual.seeding),
            fresh: self.fresh,
            settle: self.settle,
            anomaly_radii: self.anomaly,
            drift_after: self.drift_after,
        })
    }
}
