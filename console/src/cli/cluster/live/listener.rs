//! The conversation with the broker: taking its points, publishing centres, and knowing the end.

use std::fmt::Display;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{self, Receiver};
use std::time::{Duration, Instant};

use color_eyre::eyre::{Result, ensure};
use rumqttc::Publish;
use serde_json::json;
use tacit_link::IfDown;
use tacit_link::mqtt::{Broker, Connection, ConnectionEvent};

use super::clusterer::{Centres, Clusterer, Taken};
use super::point::Point;

/// Where Cérin and Sow's publisher names its files, after the point of zeros that ends its run.
const FINAL_TOPIC: &str = "final/final";
const FINAL_TOPIC_WAIT: Duration = Duration::from_secs(5);

/// Points that may wait while a node takes a new program. Beyond that the broker holds them.
const QUEUE_LENGTH: usize = 32_768;
const POLL: Duration = Duration::from_millis(100);
const SHOW_CENTRES_EVERY: Duration = Duration::from_secs(1);

/// Only the first few messages that are no points are explained.
const MOST_COMPLAINTS: u64 = 5;

/// Where to listen and publish, and when to end.
pub struct Plan {
    pub points_topic: String,
    pub centres_topic: String,
    pub has_end_markers: bool,
    pub most_points: Option<u64>,
}

/// What a run ended with.
pub struct Listened {
    pub clusterer: Clusterer,
    pub centres: Centres,
    pub skipped_messages: u64,
}

pub struct Listener {
    plan: Plan,
    clusterer: Clusterer,
    // It is dropped before the connection, whose thread may be waiting for room in it.
    inbox: Receiver<ConnectionEvent>,
    connection: Connection,
    /// What the broker is known to have.
    published: Vec<Vec<f64>>,
    last_shown: Instant,
    skipped_messages: u64,
    /// Set by an end marker, after which no point is taken.
    ends_at: Option<Instant>,
}

impl Listener {
    pub fn connect(broker: Broker, plan: Plan, clusterer: Clusterer) -> Result<Self> {
        let mut topics = vec![plan.points_topic.clone()];
        if plan.has_end_markers {
            topics.push(FINAL_TOPIC.to_owned());
        }
        let (sender, inbox) = mpsc::sync_channel(QUEUE_LENGTH);
        Ok(Self {
            plan,
            clusterer,
            inbox,
            connection: Connection::open(broker, &topics, IfDown::Fail, sender)?,
            published: Vec::new(),
            last_shown: Instant::now(),
            skipped_messages: 0,
            ends_at: None,
        })
    }

    /// Listens until the plan's end or until `stop` is set, and publishes the final centres.
    pub fn run(mut self, stop: &AtomicBool) -> Result<Listened> {
        while !stop.load(Ordering::Relaxed) && !self.has_ended() {
            let heard = self
                .inbox
                .recv_timeout(POLL)
                .unwrap_or(ConnectionEvent::Idle);
            self.handle(heard)?;
        }
        drop(self.inbox);
        ensure!(
            self.clusterer.has_started(),
            "no point came on {}. Publish them as x,y",
            self.plan.points_topic
        );

        let centres = self.clusterer.final_centres()?;
        publish(&self.connection, &self.plan.centres_topic, &centres);
        self.connection.close();
        Ok(Listened {
            clusterer: self.clusterer,
            centres,
            skipped_messages: self.skipped_messages,
        })
    }

    fn has_ended(&self) -> bool {
        let points = self.clusterer.point_count();
        let has_enough = self.plan.most_points.is_some_and(|most| points >= most);
        has_enough || self.ends_at.is_some_and(|end| Instant::now() >= end)
    }

    fn handle(&mut self, heard: ConnectionEvent) -> Result<()> {
        match heard {
            ConnectionEvent::Up => self.handle_connected(),
            ConnectionEvent::Down(cause) => eprint_line!("Points are being missed: {cause}"),
            ConnectionEvent::Oversized(bytes) => self.skip(format!("it has {bytes} bytes")),
            ConnectionEvent::Message(message) => self.handle_message(&message)?,
            ConnectionEvent::Idle => self.publish_if_moved()?,
        }
        Ok(())
    }

    fn handle_connected(&mut self) {
        eprint_line!(
            "Listening for points on {}. The centres go to {}. Ctrl-C ends it.",
            self.plan.points_topic,
            self.plan.centres_topic
        );
        // A broker that has restarted may have lost them.
        self.published.clear();
        self.clusterer.mark_as_moved();
    }

    fn handle_message(&mut self, message: &Publish) -> Result<()> {
        if message.retain {
            // What the broker kept from earlier is no part of this stream.
            return Ok(());
        }
        if self.plan.has_end_markers && message.topic == FINAL_TOPIC {
            self.ends_at = Some(Instant::now());
        }
        if self.ends_at.is_some() {
            return Ok(());
        }

        match Point::parse(&message.payload, self.clusterer.channels()) {
            Ok(point) if self.plan.has_end_markers && point.is_all_zeros() => {
                self.ends_at = Some(Instant::now() + FINAL_TOPIC_WAIT);
            }
            Ok(point) => {
                if let Taken::Refused(reason) = self.clusterer.take(point)? {
                    self.skip(reason);
                }
            }
            Err(reason) => self.skip(reason),
        }
        Ok(())
    }

    fn skip(&mut self, reason: impl Display) {
        self.skipped_messages += 1;
        if self.skipped_messages <= MOST_COMPLAINTS {
            eprint_line!("Skipped a message: {reason}");
        }
    }

    fn publish_if_moved(&mut self) -> Result<()> {
        let Some(centres) = self.clusterer.centres_if_moved()? else {
            return Ok(());
        };
        if centres.by_cluster == self.published {
            return Ok(());
        }
        publish(&self.connection, &self.plan.centres_topic, &centres);
        self.published = centres.by_cluster;

        if self.last_shown.elapsed() >= SHOW_CENTRES_EVERY {
            eprint_line!("{} points: {}", centres.points_taken, json!(self.published));
            self.last_shown = Instant::now();
        }
        Ok(())
    }
}

fn publish(connection: &Connection, topic: &str, centres: &Centres) {
    let payload = centres.to_json().to_string();
    connection
        .outbox()
        .publish_retained(topic, payload.as_bytes());
}
