//! Choosing other people's sensors among the topics that a broker carries.

use crossterm::event::{KeyCode, KeyEvent};
use ratatui::Frame;
use ratatui::layout::Rect;
use ratatui::text::{Line, Span, Text};
use tacit_lab::links::{LinkConfig, MqttConfig};
use tacit_lab::names;
use tacit_link::mqtt::{Survey, SurveyedTopic, filter};

use super::popup::{self, Popup};
use super::scroll::rows_moved;
use crate::collector::Request;
use crate::ui::command::{Command, Dialog, DialogEvent};
use crate::ui::jobs::{BrokerSurvey, Job};
use crate::ui::message::Purpose;
use crate::ui::movement::stepped;
use crate::ui::shared::Shared;
use crate::ui::widgets::table::{Column, Table};
use crate::ui::widgets::text::{self, faint};
use crate::ui::{format, theme};

const WIDEST: u16 = 110;
const FEWEST_ROWS: usize = 4;

const COLUMNS: [Column; 4] = [
    Column::left("log"),
    Column::left("topic"),
    Column::right("messages").optional(1),
    Column::left("last readings"),
];

pub struct Topics {
    broker: Box<MqttConfig>,
    survey: Survey,
    /// By name, since the list grows while it is open.
    selected: Option<String>,
}

impl Topics {
    pub fn new(started: BrokerSurvey) -> Self {
        Self {
            broker: started.broker,
            survey: started.survey,
            selected: None,
        }
    }

    fn selected_row(&self, topics: &[SurveyedTopic]) -> usize {
        let mut names = topics.iter().map(|heard| &heard.topic);
        let row = names.position(|topic| Some(topic) == self.selected.as_ref());
        row.unwrap_or(0)
    }

    /// The filter by which the lab logs `topic`.
    fn filter_for(&self, topic: &str) -> Option<&String> {
        let mut filters = self.broker.topics.iter();
        filters.find(|filter| filter::covers(filter, topic))
    }

    fn press(&mut self, key: KeyEvent) -> Vec<Command> {
        if key.code == KeyCode::Esc {
            return vec![Command::CloseDialog];
        }
        let topics = self.survey.topics();
        let rows = rows_moved(key).unwrap_or(0);
        let row = stepped(self.selected_row(&topics), rows, topics.len());
        self.selected = topics.get(row).map(|heard| heard.topic.clone());
        match (key.code, &self.selected) {
            (KeyCode::Enter | KeyCode::Char(' '), Some(topic)) => vec![self.toggle(topic)],
            _ => Vec::new(),
        }
    }

    fn toggle(&self, topic: &str) -> Command {
        let mut broker = self.broker.clone();
        match self.filter_for(topic) {
            None => broker.topics.push(topic.to_owned()),
            Some(filter) if filter == topic => broker.topics.retain(|filter| filter != topic),
            Some(filter) => {
                return Command::refuse(format!(
                    "That is part of {filter}, which `tacit link remove` stops as a whole."
                ));
            }
        }
        let request = Request::AddLink(LinkConfig::Mqtt(MqttConfig::clone(&broker)));
        Command::ask_for(Purpose::Topics(broker), request)
    }

    fn why_empty(&self) -> String {
        match self.survey.problem() {
            Some(problem) => names::printable(&problem),
            None => "Listening. A topic appears here when it carries a number, x,y or JSON.".into(),
        }
    }

    fn cells(&self, heard: &SurveyedTopic) -> Vec<Line<'static>> {
        let logged = match self.filter_for(&heard.topic) {
            Some(_) => Span::styled("● on", theme::GOOD),
            None => faint("○"),
        };
        let messages = match heard.messages {
            0 => "retained".to_owned(),
            count => format::count(count),
        };
        let readings: Vec<_> = heard
            .values
            .iter()
            .map(|(name, value)| format!("{name} {}", format::number(*value)))
            .collect();
        vec![
            logged.into(),
            heard.topic.clone().into(),
            messages.into(),
            faint(readings.join(", ")).into(),
        ]
    }
}

impl Dialog for Topics {
    fn handle(&mut self, event: DialogEvent, _shared: &Shared) -> Vec<Command> {
        match event {
            DialogEvent::Key(key) => self.press(key),
            DialogEvent::TopicsSaved(broker) => {
                self.broker = broker;
                Vec::new()
            }
            _ => Vec::new(),
        }
    }

    fn draw(&self, frame: &mut Frame, area: Rect, _shared: &Shared) {
        let topics = self.survey.topics();
        let width = popup::widest_text(area).min(WIDEST);
        let popup = Popup {
            title: &format!("Topics on {}", self.broker.url),
            keys: "`enter` log or stop  `esc` close",
            width,
            lines: 1 + topics.len().max(FEWEST_ROWS),
        };
        let inside = popup.draw(frame, area);
        if topics.is_empty() {
            let lines = text::paragraph(&self.why_empty(), theme::PLAIN, width);
            frame.render_widget(Text::from(lines), inside);
        } else {
            Table::new(&COLUMNS, topics.len())
                .selected(self.selected_row(&topics))
                .draw(frame, inside, |row| self.cells(&topics[row]));
        }
    }

    fn close(self: Box<Self>) -> Option<Job> {
        Some(Job::EndSurvey(self.survey))
    }
}
