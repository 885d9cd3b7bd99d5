//! A question over its history, and what the answers show when none is left.

use ratatui::Frame;
use ratatui::layout::Rect;
use ratatui::text::{Line, Span, Text};
use tacit_recording::NodeLog;
use tacit_recording::time::LabTime;

use super::Questions;
use super::answer_keys::AnswerKeys;
use crate::ui::dialogs::popup::{self, Popup};
use crate::ui::jobs::{PendingQuestions, PosedQuestion};
use crate::ui::shared::Shared;
use crate::ui::theme;
use crate::ui::widgets::chart::{self, Chart, NamedStrip};
use crate::ui::widgets::layout::{row, split_bottom, split_top};
use crate::ui::widgets::text::{self, bold, faint};
use crate::ui::widgets::time_axis::TimeAxis;
use crate::workflow::questions::{self, EXTRA_COUNT};

impl Questions {
    pub(super) fn draw_question(
        &self,
        frame: &mut Frame,
        area: Rect,
        posed: &PosedQuestion,
        count: usize,
        shared: &Shared,
    ) {
        // The box covers the whole screen, which may show what the sink believed.
        let popup = Popup {
            title: &format!("Question {} of {count}", self.done + 1),
            keys: popup::CLOSE,
            width: popup::widest_text(area),
            lines: area.height.into(),
        };
        let inside = popup.draw(frame, area);

        let heading = self.heading(posed, inside.width, shared);
        let heading_rows = heading.len() as u16;
        let [top, rest] = split_top(inside, heading_rows);
        let [history, bottom] = split_bottom(rest, 1);
        frame.render_widget(Text::from(heading), top);

        let nodes = if posed.samples.len() > 1 {
            "`↑ ↓` node  "
        } else {
            ""
        };
        let keys = format!("`> <` zoom  {nodes}{}", other_keys());
        frame.render_widget(text::with_keys(&keys), bottom);

        let no_samples = NodeLog::default();
        let samples = posed.samples.get(self.node).unwrap_or(&no_samples);
        self.draw_history(frame, history, samples, posed.question.start, shared);
        if let Some(field) = &self.typed {
            field.draw_after_pointer(frame, row(top, heading_rows - 1));
        }
    }

    /// The question, the keys that answer it, and last a line to type a number in.
    fn heading(&self, posed: &PosedQuestion, width: u16, shared: &Shared) -> Vec<Line<'static>> {
        let PosedQuestion { question, zone, .. } = posed;
        let sentence = questions::sentence(question, zone, shared.snapshot.now, shared.time_zone());
        let (answer_keys, pointer) = match self.typed {
            Some(_) => (AnswerKeys::Typing, theme::POINTER),
            None => (super::keys_of(posed, shared), ""),
        };
        let answers = text::with_keys(&format!("{}  `s` skip", answer_keys.help()));

        let mut lines = text::paragraph(&sentence, theme::STRONG, width);
        lines.extend(text::wrap(&answers, width));
        lines.push(Line::styled(pointer, theme::KEY));
        lines
    }

    fn draw_history(
        &self,
        frame: &mut Frame,
        area: Rect,
        samples: &NodeLog,
        time: LabTime,
        shared: &Shared,
    ) {
        let axis = TimeAxis::showing(
            time + self.window / 2,
            self.window,
            chart::time_area(area).width,
        );
        let chart = Chart {
            samples,
            longest_step: samples.period().unwrap_or_default().longest_step(),
            axis,
            read_at: time,
            time_zone: shared.time_zone(),
            if_empty: "The samples of that time are gone.",
        };
        let indent = " ".repeat(axis.column(time).unwrap_or(0).into());
        let mark = Line::from_iter([
            Span::styled(format!("{indent}▲ "), theme::KEY),
            bold(time.format(shared.time_zone(), "%H:%M")),
        ]);
        let strips = vec![NamedStrip::new(faint(&samples.name), mark)];
        let spaces = chart.draw(frame, area, strips);
        chart::draw_line_behind(frame, chart::time_area(spaces.charts), axis, time, "│");
    }

    pub(super) fn draw_summary(&self, frame: &mut Frame, area: Rect, shared: &Shared) {
        let paragraphs = match &self.questions {
            Some(read) => self.summary(read, shared),
            None => vec![faint("Reading the history").into()],
        };
        let width = popup::paragraph_width(area);
        let lines = text::wrap_paragraphs(&paragraphs, width);
        let popup = Popup {
            title: "Questions",
            keys: popup::CLOSE,
            width,
            lines: lines.len(),
        };
        let inside = popup.draw(frame, area);
        frame.render_widget(Text::from(lines), inside);
    }

    fn summary(&self, read: &PendingQuestions, shared: &Shared) -> Vec<Line<'static>> {
        let mut paragraphs = Vec::new();
        for zone in &read.standings {
            let warning = zone.warning(shared.snapshot.now, shared.time_zone());
            paragraphs.extend(warning.map(|words| Line::from(Span::styled(words, theme::WARNING))));
        }
        paragraphs.push(text::with_keys(&read.why_none));
        paragraphs.push(text::with_keys(&other_keys()));
        for zone in &read.standings {
            paragraphs.extend(zone.outcome.estimate_sentence().map(Line::raw));
        }
        paragraphs
    }
}

fn other_keys() -> String {
    format!("`z` undo  `m` {EXTRA_COUNT} more  `r` retrain")
}
