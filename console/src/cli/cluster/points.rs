//! Messages in, centres out: one run of clustering points as they come.

use color_eyre::eyre::{Result, ensure};
use rumqttc::Publish;
use serde_json::{Value, json};
use tacit_lab::names;
use tacit_learn::cluster::{Config, Error, Stream};
use tacit_protocol::BoardSpec;
use tacit_recording::time::Length;
use tacit_recording::{NamedValue, json_values, sketch_values};

use super::feed::FedNode;
use super::report;
use crate::cli::output;

/// Only the first few messages that are no points are explained.
const COMPLAINTS: u64 = 5;

pub struct Run {
    pub config: Config,
    pub period: Length,
    /// Empty until the first point, unless --features gave them.
    pub names: Vec<String>,
    pub stream: Option<Stream>,
    pub node: Option<FedNode>,
    pub skipped: u64,
    pub has_news: bool,
}

impl Run {
    fn target(&self) -> BoardSpec {
        self.node
            .as_ref()
            .map_or(BoardSpec::LARGEST, |node| node.target)
    }

    pub fn new_stream(&self, names: Vec<String>) -> Result<Stream> {
        Ok(Stream::new(
            &self.config,
            &names,
            self.period,
            self.target(),
        )?)
    }

    pub fn count(&self) -> u64 {
        self.stream.as_ref().map_or(0, Stream::count)
    }

    pub fn skip(&mut self, why: &str) {
        self.skipped += 1;
        if self.skipped <= COMPLAINTS {
            note!("Skipped a message: {why}");
        }
    }

    /// The names of a message's channels, and their values in the stream's order.
    pub fn point(&self, message: &Publish) -> Result<(Vec<String>, Vec<f64>), String> {
        let text = String::from_utf8_lossy(&message.payload);
        let mut found = json_values(&message.payload).unwrap_or_else(|| sketch_values(&text));
        let is_bare = found.first().is_some_and(|first| first.name == "value1");
        if is_bare && found.len() <= 3 {
            found
                .iter_mut()
                .zip(["x", "y", "z"])
                .for_each(|(value, name)| value.name = name.to_owned());
        }
        let mut names = self.names.clone();
        if names.is_empty() {
            names.extend(found.iter().map(|value| value.name.clone()));
        }
        let value = |name: &String| {
            found
                .iter()
                .find(|it: &&NamedValue| names::same(&it.name, name))
                .map(|it| it.value)
        };
        let values: Option<Vec<_>> = names
            .iter()
            .map(|name| value(name).filter(|value| value.is_finite()))
            .collect();
        let shown: String = text.chars().take(40).collect();
        match values {
            Some(values) if values.is_empty() => Err(format!("`{shown}` holds no numbers")),
            Some(values) if !is_bare || values.len() == found.len() => Ok((names, values)),
            _ => Err(format!(
                "`{shown}` is not one number each for {}",
                names.join(", ")
            )),
        }
    }

    pub fn take(&mut self, names: Vec<String>, values: &[f64]) -> Result<()> {
        let stream = match &mut self.stream {
            Some(stream) => stream,
            None => {
                let stream = self.new_stream(names.clone())?;
                report::warn_if_slow(&stream.timing(), self.target());
                self.names = names;
                self.stream.insert(stream)
            }
        };
        match stream.push(values) {
            Ok(update) => {
                self.has_news |= update.moved;
                self.node.as_mut().map_or(Ok(()), |node| node.take(&update))
            }
            Err(error @ Error::Value(_)) => {
                self.skip(&error.to_string());
                Ok(())
            }
            Err(error) => Err(error.into()),
        }
    }

    /// The state, if the centres may have moved since the last call. A node's can at any time.
    pub fn news(&mut self) -> Result<Option<Value>> {
        let has_news =
            std::mem::take(&mut self.has_news) || self.node.is_some() && self.count() > 0;
        let state = has_news.then(|| self.state(false)).transpose()?;
        Ok(state.filter(|state| state["centres"] != json!([])))
    }

    /// A vacant cluster's centre is empty, so that each stands at its number.
    pub fn state(&mut self, is_final: bool) -> Result<Value> {
        let (mut centres, mut points) = (Vec::new(), self.count());
        if let Some(node) = &mut self.node {
            let view = node.catch_up()?;
            (centres, points) = (
                view.centres,
                points.saturating_sub(view.feed_backlog as u64),
            );
        } else {
            for centre in self.stream.iter().flat_map(Stream::centres) {
                centres.resize(centre.cluster.into(), Vec::new());
                centres.push(centre.values);
            }
        }
        Ok(json!({ "features": self.names, "centres": centres, "rows": points, "final": is_final }))
    }

    pub fn report(&self, mut state: Value, as_json: bool) -> Result<()> {
        let Some((stream, quality)) = self
            .stream
            .as_ref()
            .and_then(|it| Some((it, it.quality()?)))
        else {
            return Err(Error::NoSamples.into());
        };
        let (k, distinct) = (self.config.k, quality.batch_centres.len());
        let centres: Vec<Vec<f64>> = serde_json::from_value(state["centres"].clone())?;
        if as_json {
            let more = json!({ "method": self.config.method, "k": k, "bytes": stream.bytes(), "skipped": self.skipped, "quality": quality });
            more.as_object()
                .into_iter()
                .flatten()
                .for_each(|(key, value)| state[key] = value.clone());
            output::json(&state)?;
        } else {
            say!(
                "{} points and {} skipped messages, in {} bytes\n",
                state["rows"],
                self.skipped,
                stream.bytes()
            );
            let headings = Vec::from_iter(
                ["cluster"]
                    .into_iter()
                    .chain(self.names.iter().map(String::as_str))
                    .map(|name| format!(">{name}")),
            );
            let row = |(cluster, values): (usize, &Vec<f64>)| {
                let figures = values
                    .iter()
                    .zip(stream.scales())
                    .map(|(&value, scale)| report::figure(value, scale));
                [cluster.to_string()].into_iter().chain(figures).collect()
            };
            output::table(
                &Vec::from_iter(headings.iter().map(String::as_str)),
                centres.iter().enumerate().map(row),
            );
            say!("");
            report::print_quality(&quality);
        }
        ensure!(distinct >= k, Error::FewPoints { k, distinct });
        Ok(())
    }
}
