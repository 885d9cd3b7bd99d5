//! Points in, centres out: the console's own, or those of a node that it feeds.

use color_eyre::eyre::Result;
use serde_json::{Value, json};
use tacit_learn::cluster::{ClusterError, ClusterOptions, Quality, Stream};
use tacit_protocol::BoardSpec;
use tacit_recording::time::Length;

use super::fed_node::FedNode;
use super::point::Point;
use crate::cli::cluster::wording::warn_if_slow;

pub struct Clusterer {
    options: ClusterOptions,
    period: Length,
    board: BoardSpec,
    /// Empty until the first point, unless --features gave them.
    channels: Vec<String>,
    /// It starts at the first point. It runs beside a fed node too, to make that node's programs.
    stream: Option<Stream>,
    fed_node: Option<FedNode>,
    has_moved: bool,
}

/// Whether a point was clustered.
pub enum Taken {
    Clustered,
    /// It has a value that cannot be clustered. Later points still can be.
    Refused(ClusterError),
}

/// The clusters at one moment.
pub struct Centres {
    pub channels: Vec<String>,
    /// A vacant cluster's centre is empty, so that each stands at its number.
    pub by_cluster: Vec<Vec<f64>>,
    pub points_taken: u64,
    pub is_final: bool,
}

impl Centres {
    pub fn to_json(&self) -> Value {
        json!({
            "features": self.channels,
            "centres": self.by_cluster,
            "rows": self.points_taken,
            "final": self.is_final,
        })
    }
}

impl Clusterer {
    pub fn new(
        options: ClusterOptions,
        period: Length,
        channels: Vec<String>,
        fed_node: Option<FedNode>,
    ) -> Result<Self> {
        let board = fed_node.as_ref().map_or(BoardSpec::LARGEST, FedNode::board);

        // A bad configuration should fail now, and not at the first point.
        let mut trial_channels = channels.clone();
        if trial_channels.is_empty() {
            trial_channels.push(String::new());
        }
        Stream::new(&options, &trial_channels, period, board)?;

        Ok(Self {
            options,
            period,
            board,
            channels,
            stream: None,
            fed_node,
            has_moved: false,
        })
    }

    pub fn options(&self) -> &ClusterOptions {
        &self.options
    }

    pub fn channels(&self) -> &[String] {
        &self.channels
    }

    pub fn has_started(&self) -> bool {
        self.stream.is_some()
    }

    pub fn point_count(&self) -> u64 {
        self.stream.as_ref().map_or(0, Stream::count)
    }

    pub fn bytes(&self) -> usize {
        self.stream.as_ref().map_or(0, Stream::bytes)
    }

    pub fn scales(&self) -> Vec<f64> {
        self.stream.as_ref().map(Stream::scales).unwrap_or_default()
    }

    pub fn quality(&self) -> Result<Quality, ClusterError> {
        let quality = self.stream.as_ref().and_then(Stream::quality);
        quality.ok_or(ClusterError::NoSamples)
    }

    pub fn take(&mut self, point: Point) -> Result<Taken> {
        let stream = match &mut self.stream {
            Some(stream) => stream,
            None => {
                let stream = Stream::new(&self.options, &point.channels, self.period, self.board)?;
                warn_if_slow(&stream.timing(), self.board);
                self.channels = point.channels;
                self.stream.insert(stream)
            }
        };
        let update = match stream.push(&point.values) {
            Err(error @ ClusterError::Value(_)) => return Ok(Taken::Refused(error)),
            pushed => pushed?,
        };
        self.has_moved |= update.moved;
        if let Some(node) = &mut self.fed_node {
            node.feed(&update)?;
        }
        Ok(Taken::Clustered)
    }

    /// Has the next call of [`centres_if_moved`](Self::centres_if_moved) give them in any case.
    pub fn mark_as_moved(&mut self) {
        self.has_moved = true;
    }

    /// The centres, if they may have moved since the last call. A node's can at any time.
    pub fn centres_if_moved(&mut self) -> Result<Option<Centres>> {
        let may_have_moved = std::mem::take(&mut self.has_moved) || self.fed_node.is_some();
        if !may_have_moved || self.point_count() == 0 {
            return Ok(None);
        }
        let centres = self.centres()?;
        Ok((!centres.by_cluster.is_empty()).then_some(centres))
    }

    /// The centres once a fed node has taken every point.
    pub fn final_centres(&mut self) -> Result<Centres> {
        if let Some(node) = &mut self.fed_node
            && let Some(stream) = &self.stream
        {
            node.finish(stream)?;
        }
        Ok(Centres {
            is_final: true,
            ..self.centres()?
        })
    }

    fn centres(&mut self) -> Result<Centres> {
        let mut centres = Centres {
            channels: self.channels.clone(),
            by_cluster: Vec::new(),
            points_taken: self.point_count(),
            is_final: false,
        };
        if let Some(node) = &mut self.fed_node {
            let view = node.flush_and_view()?;
            let waiting = view.feed_backlog as u64;
            centres.points_taken = centres.points_taken.saturating_sub(waiting);
            centres.by_cluster = view.centres;
        } else if let Some(stream) = &self.stream {
            for centre in stream.centres() {
                centres.by_cluster.resize(centre.cluster.into(), Vec::new());
                centres.by_cluster.push(centre.values);
            }
        }
        Ok(centres)
    }
}
