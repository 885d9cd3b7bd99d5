//! A node of the lab that is fed the points, through the collector.

use std::path::Path;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

use color_eyre::eyre::{OptionExt, Result, bail, ensure, eyre};
use serde_json::json;
use tacit_lab::Lab;
use tacit_learn::SavedModel;
use tacit_learn::cluster::{Stream, Update};
use tacit_protocol::BoardSpec;
use tacit_sink::{NodeView, Upload};

use crate::cli::node::roster_of;
use crate::collector::{Client, Request, UploadOrder};

/// Samples that go to the collector at once.
const BATCH_SIZE: usize = 1_000;

/// Samples that may wait at the collector before more are sent.
const MOST_BACKLOG: usize = 50_000;

const POLL: Duration = Duration::from_millis(10);

/// After this long without progress, the user is told what is being waited for.
const PATIENCE: Duration = Duration::from_secs(30);

/// Zooming out rounds a centre after it was sent, by far less than this share of its channel's
/// scale.
const ROUNDING: f64 = 0.02;

pub struct FedNode {
    name: String,
    board: BoardSpec,
    lab: Lab,
    collector: Client,
    unsent: Vec<Vec<i16>>,
    stop: Arc<AtomicBool>,
}

#[derive(PartialEq, Eq)]
enum Wait {
    Finished,
    /// The user ended the run first.
    Interrupted,
}

impl FedNode {
    pub fn attach(folder: &Path, name: &str, stop: Arc<AtomicBool>) -> Result<Self> {
        let lab = Lab::open(folder)?;
        let mut collector =
            Client::attach(folder)?.ok_or_eyre("nothing is collecting. Start with `tacit run`")?;

        let roster = roster_of(collector.snapshot()?);
        let node = roster.node(name)?;
        let name = node.name.clone();
        ensure!(
            node.settings().is_some_and(|settings| settings.fed),
            "`{name}` reads its own sensors. Change that with `tacit node set {name} --fed on`"
        );
        Ok(Self {
            name,
            board: node.clustering_board(),
            lab,
            collector,
            unsent: Vec::new(),
            stop,
        })
    }

    pub fn board(&self) -> BoardSpec {
        self.board
    }

    /// Passes on one point, after the new program that it may need.
    pub fn feed(&mut self, update: &Update) -> Result<()> {
        if let Some(model) = &update.model
            && self.upload(model)? == Wait::Interrupted
        {
            return Ok(());
        }
        self.unsent.push(update.readings.to_vec());
        if self.unsent.len() >= BATCH_SIZE {
            self.flush()?;
            self.wait_until(|node| node.feed_backlog < MOST_BACKLOG)?;
        }
        Ok(())
    }

    fn upload(&mut self, model: &SavedModel) -> Result<Wait> {
        // The samples that wait are in the old program's encoding.
        self.flush()?;
        if self.wait_until(|node| node.feed_backlog == 0)? == Wait::Interrupted {
            return Ok(Wait::Interrupted);
        }

        let about = json!({ "for": "points from a broker" });
        let id = self.lab.store_model(model, about)?;
        self.collector.request(Request::Upload(UploadOrder::Model {
            nodes: vec![self.name.clone()],
            model: id.clone(),
        }))?;
        self.wait_until(|node| node.upload == Upload::Done && node.running.as_ref() == Some(&id))
    }

    /// Waits until the node has taken every sample and sent the centres that `stream` expects.
    pub fn finish(&mut self, stream: &Stream) -> Result<()> {
        self.wait_until(|node| node.feed_backlog == 0)?;

        let start = Instant::now();
        let wait = self.wait_until(|node| agrees(node, stream) || start.elapsed() >= PATIENCE)?;
        if wait == Wait::Finished && !agrees(&self.flush_and_view()?, stream) {
            eprint_line!(
                "Warning: the centres of {} are not the console's. \
                 It may have restarted on the way.",
                self.name
            );
        }
        Ok(())
    }

    /// Hands the collector the samples that wait here.
    fn flush(&mut self) -> Result<()> {
        if !self.unsent.is_empty() {
            self.collector.request(Request::Feed {
                node: self.name.clone(),
                samples: std::mem::take(&mut self.unsent),
            })?;
        }
        Ok(())
    }

    /// How the node stands, with every sample so far taken or in its backlog.
    pub fn flush_and_view(&mut self) -> Result<NodeView> {
        self.flush()?;
        let mut nodes = self.collector.snapshot()?.nodes.into_iter();
        nodes
            .find(|node| node.entry.name == self.name)
            .ok_or_else(|| eyre!("`{}` was renamed meanwhile", self.name))
    }

    fn wait_until(&mut self, is_done: impl Fn(&NodeView) -> bool) -> Result<Wait> {
        let mut last_backlog = 0;
        let mut last_progress = Instant::now();
        let mut has_explained = false;
        while !self.stop.load(Ordering::Relaxed) {
            let node = self.flush_and_view()?;
            if is_done(&node) {
                return Ok(Wait::Finished);
            }
            let name = &self.name;
            if let Upload::Failed { why } = &node.upload {
                bail!("`{name}` did not take the program: {why}");
            }

            if node.feed_backlog != last_backlog {
                last_backlog = node.feed_backlog;
                last_progress = Instant::now();
                has_explained = false;
            } else if last_progress.elapsed() > PATIENCE && !has_explained {
                let state = node.state.name();
                eprint_line!("Waiting for {name}, which is {state}. Ctrl-C ends it.");
                has_explained = true;
            }
            std::thread::sleep(POLL);
        }
        Ok(Wait::Interrupted)
    }
}

/// Whether the node has sent the centres that the console's own stream would have.
fn agrees(node: &NodeView, stream: &Stream) -> bool {
    let heard = node.centres.concat();
    let expected = stream.sent_centres().concat();
    if heard.len() != expected.len() {
        return false;
    }
    let scales = stream.scales();
    let mut coordinates = heard.iter().zip(&expected).zip(scales.iter().cycle());
    coordinates.all(|((heard, expected), scale)| (heard - expected).abs() <= ROUNDING * scale)
}
