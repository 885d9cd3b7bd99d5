//! The charts of the view, with their strips and the cursor.

use ratatui::Frame;
use ratatui::layout::Rect;
use ratatui::text::{Line, Span};
use tacit_lab::Scale;
use tacit_recording::time::Length;
use tacit_recording::{Mark, Timeline};
use tacit_sink::NodeView;
use tacit_study::text::counted;

use super::days::Days;
use super::log::{ChartSamples, Log};
use super::{Review, relabelling};
use crate::ui::screens::node_panels::{self, place_in_list};
use crate::ui::shared::Shared;
use crate::ui::theme;
use crate::ui::widgets::chart::{self, Chart, FEWEST_PLOT_ROWS, NamedStrip};
use crate::ui::widgets::layout::{is_tall, split_bottom};
use crate::ui::widgets::note_strip;
use crate::ui::widgets::number_plot::{NumberPlot, Series};
use crate::ui::widgets::panel::Panel;
use crate::ui::widgets::strip;
use crate::ui::widgets::text::{self, bold, faint};

pub const READING: &str = "Reading the log";

impl Review {
    pub fn draw(&self, frame: &mut Frame, area: Rect, shared: &Shared) {
        let Some(node) = shared.selected_node() else {
            node_panels::draw_no_match(frame, area, shared);
            return;
        };
        let days = Days {
            node,
            shared,
            overview: self.log.overview.as_ref(),
            extent: self.viewport.extent,
            cursor: self.viewport.cursor(),
        };
        let [top, below] = split_bottom(area, days.height().min(self.room_for_days(area)));
        self.draw_log(frame, top, node, shared);
        days.draw(frame, below);
    }

    /// A tall screen shows the days unless they are toggled, and a short one only then.
    fn room_for_days(&self, area: Rect) -> u16 {
        match (is_tall(area), self.are_days_toggled) {
            (true, false) => area.height * 3 / 10,
            (false, true) => area.height / 2,
            _ => 0,
        }
    }

    fn draw_log(&self, frame: &mut Frame, area: Rect, node: &NodeView, shared: &Shared) {
        let axis = self.viewport.axis();
        let zone = self.side_by_side(shared);
        let name = match &node.entry.zone {
            Some(name) if !zone.is_empty() => name,
            _ => &node.entry.name,
        };
        let heading = vec![bold(name), Span::raw("  "), self.place(shared)];
        let mut remark = Line::from(faint(format!("{} a cell, node ", axis.cell_length)));
        remark.extend(place_in_list(shared));
        let inside = Panel::new(heading).remark(remark).draw(frame, area);

        if let Some(why) = &self.log.failure {
            text::draw_placeholder(frame, inside, "The log cannot be read", &[why]);
            return;
        }
        let Some(chart) = self.chart(&self.log, shared) else {
            text::draw_placeholder(frame, inside, READING, &[]);
            return;
        };
        let strips = self.strips(node, shared);
        let scale = shared.scale_of(node);
        let spaces = if !zone.is_empty() {
            let plot_rows = scale.map_or(0, |_| (inside.height / 5).max(FEWEST_PLOT_ROWS));
            let spaces = chart.draw_base(frame, inside, plot_rows, strips);
            let left_out = self.draw_side_by_side(frame, spaces.charts, &zone, shared);
            frame.render_widget(left_out, spaces.corner);
            spaces
        } else if scale.is_some() {
            chart.draw_above_plot(frame, inside, strips)
        } else {
            chart.draw(frame, inside, strips)
        };

        let mut plotted = spaces.charts;
        if let Some(scale) = scale {
            self.draw_numbers(frame, spaces.plot, scale, &shared.labels.of_node(node));
            plotted = plotted.union(spaces.plot);
        }
        self.draw_cursor_and_selection(frame, chart::time_area(plotted));
    }

    fn draw_numbers(&self, frame: &mut Frame, area: Rect, scale: &Scale, labels: &Timeline<Mark>) {
        let plot = NumberPlot {
            scale,
            truth: Series {
                name: "label",
                timeline: labels,
            },
            answers: self.answers().map(|timeline| Series {
                name: "model",
                timeline,
            }),
            axis: self.viewport.axis(),
            read_at: self.viewport.cursor(),
            now: self.viewport.extent.end,
        };
        plot.draw(frame, area);
    }

    /// `None` until some of `log` has been read.
    pub(super) fn chart<'a>(&self, log: &'a Log, shared: &'a Shared) -> Option<Chart<'a>> {
        let axis = self.viewport.axis();
        let ChartSamples {
            samples,
            longest_step,
        } = log.samples_for(axis)?;
        let if_empty = match log.overview {
            Some(_) if log.node != self.log.node => "No samples here.",
            Some(_) => "No samples here. `f` fits the whole log, and `home` goes to its start.",
            None => READING,
        };
        Some(Chart {
            samples,
            longest_step,
            axis,
            read_at: self.viewport.cursor(),
            time_zone: shared.time_zone(),
            if_empty,
        })
    }

    /// `None` until a model has said anything.
    fn answers(&self) -> Option<&Timeline<Mark>> {
        let answers = &self.log.overview.as_ref()?.answers;
        answers.since(self.viewport.extent.end).and(Some(answers))
    }

    /// The selection, or else the cursor's time.
    fn place(&self, shared: &Shared) -> Span<'static> {
        let zone = shared.time_zone();
        match self.viewport.selected_span() {
            Some(span) => Span::styled(relabelling::describe_span(&span, zone), theme::KEY),
            None => Span::raw(
                self.viewport
                    .cursor()
                    .unambiguous(zone, "%a %-d %b %Y %H:%M:%S"),
            ),
        }
    }

    /// The strips under the charts, each named with what it holds at the cursor.
    fn strips(&self, node: &NodeView, shared: &Shared) -> Vec<NamedStrip<'static>> {
        let axis = self.viewport.axis();
        let classes = shared.classes_of(node);
        let mut strips = vec![self.ruler()];
        let notes = shared.notes.concerning(&node.entry);
        strips.extend(note_strip::of(&notes, axis, self.viewport.cursor()));
        if shared.scale_of(node).is_none() {
            strips.push(self.class_strip("label", &shared.labels.of_node(node), classes));
            strips.extend(
                self.answers()
                    .map(|answers| self.class_strip("model", answers, classes)),
            );
        }
        if self.answers().is_some() {
            let found = self.log.disagreements();
            strips.push(NamedStrip::new(
                faint(counted(found.len(), "disagreement")),
                strip::of_spans(found, axis, Span::styled("▲", theme::BAD)),
            ));
        }
        if let Some(clusters) = shared.clusters() {
            strips.push(self.cluster_strip(&clusters.stays));
        }
        if let Some(proposals) = self.open_proposals(shared) {
            strips.push(NamedStrip::new(
                Span::styled(format!("{}?", proposals.class()), theme::WARNING),
                strip::of_spans(&proposals.spans(), axis, Span::styled("░", theme::WARNING)),
            ));
        }
        strips
    }

    /// The selection and the cursor.
    fn ruler(&self) -> NamedStrip<'static> {
        let axis = self.viewport.axis();
        let selected = self.viewport.selected_span();
        let mut cells = strip::of_spans(selected.as_slice(), axis, Span::styled("━", theme::KEY));
        if let Some(column) = axis.column(self.viewport.cursor()) {
            cells.spans[usize::from(column)] = Span::styled("▼", theme::KEY);
        }
        NamedStrip::new("", cells)
    }

    fn class_strip(
        &self,
        name: &str,
        timeline: &Timeline<Mark>,
        classes: &[String],
    ) -> NamedStrip<'static> {
        let mut heading = Line::from(faint(format!("{name:<7}")));
        match timeline.at(self.viewport.cursor()) {
            Mark::Excluded => heading.push_span("× excluded"),
            Mark::Unknown => heading.extend(theme::class_mark_and_name(None, classes)),
            Mark::Class(class, _) => {
                heading.extend(theme::class_mark_and_name(Some(class), classes))
            }
        }
        let end = self.viewport.extent.end;
        let cells = strip::of_classes(timeline, classes, self.viewport.axis(), end);
        NamedStrip::new(heading, cells)
    }

    fn cluster_strip(&self, stays: &Timeline<Option<u8>>) -> NamedStrip<'static> {
        let mut heading = Line::from(faint("cluster "));
        if let Some(cluster) = *stays.at(self.viewport.cursor()) {
            heading.push_span(theme::cluster_mark(cluster));
        }
        let cells = strip::of_clusters(stays, self.viewport.axis(), self.viewport.extent.end);
        NamedStrip::new(heading, cells)
    }

    fn draw_cursor_and_selection(&self, frame: &mut Frame, area: Rect) {
        let axis = self.viewport.axis();
        chart::draw_line_behind(frame, area, axis, self.viewport.cursor(), "│");
        if let Some(span) = self.viewport.selected_span() {
            chart::draw_line_behind(frame, area, axis, span.start, "┊");
            chart::draw_line_behind(frame, area, axis, span.end - Length::MILLISECOND, "┊");
        }
    }
}
