//! A node of the lab that is fed the points, through the collector.

use std::path::Path;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

use color_eyre::eyre::{Result, bail, ensure, eyre};
use serde_json::json;
use tacit_lab::{Lab, Roster};
use tacit_learn::cluster::{Stream, Update};
use tacit_protocol::BoardSpec;
use tacit_sink::{NodeView, Upload};

use crate::collector::{Client, Request, UploadOrder};

/// Samples sent to the collector at once, and how many may wait there before more are.
const BATCH: usize = 1_000;
const BACKLOG: usize = 50_000;

const POLL: Duration = Duration::from_millis(10);

/// After this long without progress, the user is told what is being waited for.
const PATIENCE: Duration = Duration::from_secs(30);

/// Zooming out rounds a centre after it was sent, by far less than this share of its channel's scale.
const ROUNDING: f64 = 0.02;

pub struct FedNode {
    pub target: BoardSpec,
    lab: Lab,
    client: Client,
    name: String,
    unsent: Vec<Vec<i16>>,
    stop: Arc<AtomicBool>,
}

impl FedNode {
    pub fn attach(folder: &Path, name: &str, stop: Arc<AtomicBool>) -> Result<Self> {
        let lab = Lab::open(folder)?;
        let mut client = Client::attach(folder)?
            .ok_or_else(|| eyre!("nothing is collecting. Start with `tacit run`"))?;
        // The roster on disk may lag behind the collector's.
        let roster = Roster {
            nodes: client
                .snapshot()?
                .nodes
                .into_iter()
                .map(|node| node.entry)
                .collect(),
        };
        let node = roster.node(name)?;
        let (name, target) = (node.name.clone(), node.clustering_board());
        ensure!(
            node.settings().is_some_and(|settings| settings.fed),
            "`{name}` reads its own sensors. Change that with `tacit node set {name} --fed on`"
        );
        Ok(Self {
            target,
            lab,
            client,
            name,
            unsent: Vec::new(),
            stop,
        })
    }

    pub fn take(&mut self, update: &Update) -> Result<()> {
        if let Some(model) = &update.model {
            // The samples that wait are in the old program's encoding.
            self.catch_up()?;
            if !self.wait_until(|node| node.feed_backlog == 0)? {
                return Ok(());
            }
            let id = self
                .lab
                .store_model(model, json!({ "for": "points from a broker" }))?;
            self.client.request(Request::Upload(UploadOrder::Model {
                nodes: vec![self.name.clone()],
                model: id.clone(),
            }))?;
            if !self.wait_until(|node| {
                node.upload == Upload::Done && node.running.as_ref() == Some(&id)
            })? {
                return Ok(());
            }
        }
        self.unsent.push(update.readings.to_vec());
        if self.unsent.len() >= BATCH {
            self.catch_up()?;
            self.wait_until(|node| node.feed_backlog < BACKLOG)?;
        }
        Ok(())
    }

    /// Hands the collector the samples that wait here, and says how the node stands.
    pub fn catch_up(&mut self) -> Result<NodeView> {
        if !self.unsent.is_empty() {
            let samples = std::mem::take(&mut self.unsent);
            self.client.request(Request::Feed {
                node: self.name.clone(),
                samples,
            })?;
        }
        let mut nodes = self.client.snapshot()?.nodes.into_iter();
        nodes
            .find(|node| node.entry.name == self.name)
            .ok_or_else(|| eyre!("`{}` was renamed meanwhile", self.name))
    }

    /// Waits until the node has taken every sample and sent the centres that the console expects of it.
    pub fn finish(&mut self, stream: &Stream) -> Result<()> {
        let (expected, scales) = (stream.sent_centres().concat(), stream.scales());
        let agrees = |node: &NodeView| {
            let heard = node.centres.concat();
            let mut values = heard.iter().zip(&expected).zip(scales.iter().cycle());
            heard.len() == expected.len()
                && values.all(|((a, b), scale)| (a - b).abs() <= ROUNDING * scale)
        };
        self.wait_until(|node| node.feed_backlog == 0)?;
        let start = Instant::now();
        let is_whole = self.wait_until(|node| agrees(node) || start.elapsed() >= PATIENCE)?;
        if is_whole && !agrees(&self.catch_up()?) {
            note!(
                "Warning: the centres of {} are not the console's. It may have restarted on the way.",
                self.name
            );
        }
        Ok(())
    }

    /// Gives false if the user ends the run first.
    fn wait_until(&mut self, is_done: impl Fn(&NodeView) -> bool) -> Result<bool> {
        let (mut since, mut backlog) = (Some(Instant::now()), 0);
        while !self.stop.load(Ordering::Relaxed) {
            let node = self.catch_up()?;
            if is_done(&node) {
                return Ok(true);
            }
            if let Upload::Failed { why } = &node.upload {
                bail!("`{}` did not take the program: {why}", self.name);
            }
            if std::mem::replace(&mut backlog, node.feed_backlog) != backlog {
                since = Some(Instant::now());
            }
            if since.take_if(|since| since.elapsed() > PATIENCE).is_some() {
                note!(
                    "Waiting for {}, which is {}. Ctrl-C ends it.",
                    self.name,
                    node.state.name()
                );
            }
            std::thread::sleep(POLL);
        }
        Ok(false)
    }
}
