//! A zone's numbers along time: its truth as a solid line, and a model's answer as a dotted one.

use std::ops::Range;

use ratatui::Frame;
use ratatui::layout::Rect;
use ratatui::style::Color;
use ratatui::text::{Line, Span};
use tacit_lab::Scale;
use tacit_recording::time::LabTime;
use tacit_recording::{LabelNumber, Mark, Origin, Timeline};

use super::bounds::Bounds;
use super::chart::{self, NAME_WIDTH};
use super::dots::{DOTS_ACROSS, DOTS_DOWN, Dot, Dots};
use super::layout::row;
use super::strip;
use super::text::{self, bold};
use super::time_axis::TimeAxis;
use crate::ui::theme;

const TRUTH_COLOUR: Color = theme::GREEN;
const ANSWER_COLOUR: Color = theme::RED;

#[derive(Clone, Copy)]
pub struct Series<'a> {
    pub name: &'a str,
    pub timeline: &'a Timeline<Mark>,
}

pub struct NumberPlot<'a> {
    pub scale: &'a Scale,
    pub truth: Series<'a>,
    pub answers: Option<Series<'a>>,
    pub axis: TimeAxis,
    /// The numbers of this time stand beside the plot.
    pub read_at: LabTime,
    /// Nothing is drawn after it.
    pub now: LabTime,
}

/// What a line spans in each column of dots, so that no peak is lost.
type Columns = Vec<Option<Bounds>>;

impl NumberPlot<'_> {
    pub fn draw(&self, frame: &mut Frame, area: Rect) {
        frame.render_widget(self.legend(self.truth, TRUTH_COLOUR), row(area, 0));
        if let Some(answers) = self.answers {
            frame.render_widget(self.legend(answers, ANSWER_COLOUR), row(area, 1));
        } else {
            let unit = text::clip(&self.scale.unit, NAME_WIDTH.into());
            frame.render_widget(text::faint(unit), row(area, 1));
        }

        let truth = self.columns(self.truth.timeline);
        let answers = self.answers.map(|answers| self.columns(answers.timeline));
        let answers = answers.unwrap_or_default();
        let bounds = self.bounds(truth.iter().chain(&answers));
        chart::draw_scale(frame, area, bounds);

        let area = chart::time_area(area);
        if let Some(bounds) = bounds {
            let height = DOTS_DOWN * usize::from(area.height);
            let mut dots = Dots::default();
            // Where they share a cell, it has the truth's colour, so that red means a difference.
            for dot in line(&answers, bounds, height).filter(|dot| (dot.x + dot.y) % 2 == 0) {
                dots.add(dot, ANSWER_COLOUR);
            }
            for dot in line(&truth, bounds, height) {
                dots.add(dot, TRUTH_COLOUR);
            }
            dots.draw(frame, area);
        }
        self.draw_marks(frame, row(area, area.height.saturating_sub(1)));
    }

    fn legend(&self, series: Series, colour: Color) -> Line<'static> {
        let value = match series.timeline.at(self.read_at) {
            Mark::Class(number, _) => bold(text::clip(number, NAME_WIDTH.into())),
            mark => strip::symbol(mark, &[]),
        };
        Line::from_iter([Span::styled(format!("{:<5} ", series.name), colour), value])
    }

    fn columns(&self, timeline: &Timeline<Mark>) -> Columns {
        let mut columns = Vec::new();
        for cell in self.axis.cell_spans() {
            let width = (cell.end - cell.start) / DOTS_ACROSS as i64;
            for half in [cell.start..cell.start + width, cell.start + width..cell.end] {
                let end = half.end.min(self.now.just_after());
                columns.push(spanned(timeline, half.start..end));
            }
        }
        columns
    }

    /// A count is drawn from 0.
    fn bounds<'b>(&self, columns: impl Iterator<Item = &'b Option<Bounds>>) -> Option<Bounds> {
        let bounds = columns.flatten().copied().reduce(Bounds::union)?;
        let nobody_to_one = Bounds {
            low: 0.0,
            high: 1.0,
        };
        Some(if self.scale.count {
            bounds.union(nobody_to_one)
        } else {
            bounds
        })
    }

    /// Where the truth is not a number to be scored against, in the cells that no line takes.
    fn draw_marks(&self, frame: &mut Frame, area: Rect) {
        let marks = strip::cell_values(self.truth.timeline, self.axis, self.now);
        for (position, mark) in area.positions().zip(marks) {
            let symbol = match mark {
                Mark::Class(_, Origin::Cluster) => Span::styled("▒", theme::FAINT),
                Mark::Class(..) => continue,
                Mark::Unknown | Mark::Excluded => strip::symbol(mark, &[]),
            };
            let cell = &mut frame.buffer_mut()[position];
            if cell.symbol() == " " || *mark == Mark::Excluded {
                cell.set_symbol(&symbol.content).set_style(symbol.style);
            }
        }
    }
}

/// With the number just before `span`, so that a step at its very start has its riser too.
fn spanned(timeline: &Timeline<Mark>, span: Range<LabTime>) -> Option<Bounds> {
    let number_at = |time| LabelNumber::value_of(timeline.at(time).class()?);
    let pieces = timeline.pieces(span.clone());
    let within = Bounds::of(pieces.filter_map(|piece| number_at(piece.start)))?;
    let before = number_at(LabTime(span.start.0.saturating_sub(1)));
    Some(before.map_or(within, |before| within.union(Bounds::only(before))))
}

fn line(columns: &Columns, bounds: Bounds, height: usize) -> impl Iterator<Item = Dot> {
    let known = columns.iter().enumerate();
    let known = known.filter_map(|(x, column)| Some((x, (*column)?)));
    known.flat_map(move |(x, column)| {
        let ups = bounds.place(column.low, height)..=bounds.place(column.high, height);
        ups.map(move |up| Dot {
            x,
            y: height.saturating_sub(1 + up),
        })
    })
}
