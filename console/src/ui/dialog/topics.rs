//! Choosing other people's sensors among the topics that a broker carries.

use std::sync::Arc;

use crossterm::event::{KeyCode, KeyEvent};
use ratatui::Frame;
use ratatui::layout::Rect;
use ratatui::text::{Span, Text};
use tacit_lab::links::{LinkConfig, MqttConfig};
use tacit_link::IfDown;
use tacit_link::mqtt::{Broker, HeardTopic, Survey, filter};

use super::Dialog;
use crate::collector::Request;
use crate::ui::app::{App, Tone};
use crate::ui::node_list::stepped;
use crate::ui::theme;
use crate::ui::widgets::{faint, table, text};

pub struct Topics {
    broker: MqttConfig,
    survey: Survey,
    /// By name, since the list grows while it is open.
    selected: Option<String>,
}

impl App {
    pub fn open_topics(&mut self, broker: MqttConfig) {
        let (lab, config) = (Arc::clone(&self.lab), broker.clone());
        self.jobs.spawn(
            move || Survey::start(Broker::of(&config, Some(&lab))?, "#", IfDown::KeepTrying),
            |app, survey| {
                if let Some(survey) = app.or_complain(survey) {
                    app.dialog.get_or_insert(Dialog::Topics(Box::new(Topics {
                        broker,
                        survey,
                        selected: None,
                    })));
                }
            },
        );
    }
}

impl Topics {
    fn position(&self, heard: &[HeardTopic]) -> usize {
        heard
            .iter()
            .position(|it| Some(&it.topic) == self.selected.as_ref())
            .unwrap_or(0)
    }

    /// The filter by which the lab logs `topic`.
    fn filter_for(&self, topic: &str) -> Option<&String> {
        self.broker
            .topics
            .iter()
            .find(|filter| filter::covers(filter, topic))
    }

    pub(super) fn press(mut self: Box<Self>, key: KeyEvent, app: &mut App) {
        if key.code == KeyCode::Esc {
            // Closing its connection may wait for the network.
            return app.jobs.spawn(move || drop(self), |_, ()| {});
        }
        let heard = self.survey.topics();
        let position = stepped(self.position(&heard), super::steps(key), heard.len());
        self.selected = heard.into_iter().nth(position).map(|it| it.topic);
        if let (KeyCode::Enter | KeyCode::Char(' '), Some(topic)) = (key.code, &self.selected) {
            self.toggle(topic, app);
        }
        app.dialog = Some(Dialog::Topics(self));
    }

    fn toggle(&self, topic: &str, app: &mut App) {
        let mut broker = self.broker.clone();
        match self.filter_for(topic) {
            None => broker.topics.push(topic.to_owned()),
            Some(filter) if filter == topic => broker.topics.retain(|filter| filter != topic),
            Some(filter) => {
                let why = format!(
                    "That is part of {filter}, which `tacit link remove` stops as a whole."
                );
                return app.say(Tone::Refused, why);
            }
        }
        app.ask_then(
            Request::AddLink(LinkConfig::Mqtt(broker.clone())),
            |app, is_done| {
                if let (true, Some(Dialog::Topics(topics))) = (is_done, &mut app.dialog) {
                    topics.broker = broker;
                }
            },
        );
    }

    pub(super) fn draw(&self, frame: &mut Frame, area: Rect) {
        let (heard, width) = (self.survey.topics(), area.width.saturating_sub(4).min(110));
        let title = format!("Topics on {}", self.broker.url);
        let inside = super::open(
            frame,
            area,
            &title,
            "`enter` log or stop  `esc` close",
            (width, heard.len().max(4) + 1),
        );
        if heard.is_empty() {
            let waiting =
                "Listening. A topic appears here when it carries a number, x,y or JSON.".to_owned();
            let sentence = tacit_lab::names::printable(&self.survey.problem().unwrap_or(waiting));
            return frame.render_widget(
                Text::from(text::paragraph(&sentence, theme::PLAIN, width)),
                inside,
            );
        }
        let columns = [
            ("log", 0),
            ("topic", 0),
            (">messages", 1),
            ("last readings", 0),
        ];
        table::draw(
            frame,
            inside,
            &columns,
            (heard.len(), Some(self.position(&heard))),
            |row| {
                let HeardTopic {
                    topic,
                    values,
                    messages,
                    ..
                } = &heard[row];
                let values = values
                    .iter()
                    .map(|(name, value)| format!("{name} {}", text::number(*value)));
                vec![
                    self.filter_for(topic)
                        .map_or(faint("○"), |_| Span::styled("● on", theme::GOOD))
                        .into(),
                    topic.clone().into(),
                    if *messages > 0 {
                        text::count(*messages)
                    } else {
                        "retained".to_owned()
                    }
                    .into(),
                    faint(Vec::from_iter(values).join(", ")).into(),
                ]
            },
        );
    }
}
