//! Study: every scheme with every model, as packets against F1.

mod draw;

use std::path::Path;
use std::sync::Arc;

use color_eyre::eyre::Result;
pub use draw::draw;
use ratatui::text::Line;
use tacit_lab::Lab;

use super::results::Figures;
use crate::ui::app::{App, Tone};
use crate::ui::dialog::Dialog;
use crate::ui::jobs::{Gauge, Task};
use crate::ui::node_list::stepped;
use crate::ui::widgets::text;
use crate::workflow::source::Selection;
use crate::workflow::study::Studied as Source;
use crate::workflow::{self, Experiment};

#[derive(Default)]
pub struct Study {
    pub task: Option<Task>,
    pub outcome: Option<Outcome>,
    failure: Option<String>,
    source: Option<Arc<Source>>,
}

pub struct Outcome {
    /// Each with its index in the study: the best trade-offs by rising packets, and then the rest by falling F1.
    pub results: Vec<(usize, Figures)>,
    pub selected: usize,
    pub classes: Vec<String>,
    pub summary: String,
    pub sentence: String,
    pub notes: Vec<String>,
}

impl Outcome {
    fn of(Source { study, options, .. }: &Source) -> Self {
        let figures = study
            .results
            .iter()
            .enumerate()
            .map(|(index, row)| Figures {
                title: row.title(),
                scheme: row.scheme,
                reads: Some(row.thresholds_text())
                    .filter(|it| !it.is_empty())
                    .unwrap_or("all channels".to_owned()),
                behaviour: row
                    .subsampled_to
                    .map(|rows| format!("It learned from only {rows} rows.")),
                score: Some(row.score.clone()),
                cost: row.cost.clone(),
                is_recommended: study.recommended == Some(index),
                is_best_trade_off: row.best_trade_off,
            });
        let mut results: Vec<_> = figures.enumerate().collect();
        let packets_if_best = |it: &Figures| {
            if it.is_best_trade_off {
                it.cost.traffic.packets
            } else {
                usize::MAX
            }
        };
        results.sort_by(|(_, a), (_, b)| {
            packets_if_best(a)
                .cmp(&packets_if_best(b))
                .then(b.f1().total_cmp(&a.f1()))
        });
        Self {
            selected: results
                .iter()
                .position(|(_, figures)| figures.is_recommended)
                .unwrap_or(0),
            results,
            classes: study.classes.clone(),
            summary: study.summary(),
            sentence: study.sentence.clone(),
            notes: study
                .notes
                .iter()
                .cloned()
                .chain([options.conditions()])
                .collect(),
        }
    }
}

fn study(folder: &Path, gauge: &Gauge) -> Result<Source> {
    let (experiment, _) = Experiment::of_lab(Lab::open(folder)?, &Selection::default())?;
    workflow::study::run(&experiment, &|progress| gauge.watch(progress))
}

impl Study {
    pub fn step(&mut self, steps: isize) {
        if let Some(outcome) = &mut self.outcome {
            outcome.selected = stepped(outcome.selected, steps, outcome.results.len());
        }
    }

    pub fn step_along_best(&mut self, steps: isize) {
        if let Some(outcome) = &mut self.outcome {
            let best = outcome
                .results
                .partition_point(|(_, figures)| figures.is_best_trade_off);
            outcome.selected = stepped(outcome.selected, steps, best);
        }
    }
}

impl App {
    pub fn start_study(&mut self) {
        if self.study.task.is_some() {
            return;
        }
        let folder = self.lab.folder().to_owned();
        let take = |app: &mut Self, source: Result<Source>| {
            let failure = source.as_ref().err().map(text::failure);
            let source = source.ok().map(Arc::new);
            app.study = Study {
                task: None,
                outcome: source.as_deref().map(Outcome::of),
                failure,
                source,
            };
        };
        self.study.task = Some(self.jobs.start(move |gauge| study(&folder, gauge), take));
    }

    pub fn upload_result(&mut self) {
        let outcome = self
            .study
            .outcome
            .as_ref()
            .filter(|_| self.study.task.is_none());
        let (Some(outcome), Some(source)) = (outcome, self.study.source.clone()) else {
            return self.start_study();
        };
        let (index, figures) = outcome.results[outcome.selected].clone();
        self.say(
            Tone::Waiting,
            format!("Training {} on all rows", figures.title),
        );
        self.study.task = Some(self.jobs.start(
            move |_| source.store(index),
            |app, models| {
                app.study.task = None;
                app.or_complain(models)
                    .into_iter()
                    .for_each(|models| app.upload_each(models));
            },
        ));
    }

    pub fn open_study_notes(&mut self) {
        let Some(outcome) = &self.study.outcome else {
            return;
        };
        let sentences = [&outcome.summary, &outcome.sentence]
            .into_iter()
            .chain(&outcome.notes);
        let selected = outcome.results[outcome.selected].1.summary();
        self.dialog = Some(Dialog::page(
            "Study",
            sentences.cloned().map(Line::raw).chain([selected]),
        ));
    }
}
