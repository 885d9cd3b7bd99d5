//! What a few answers a day would have done for a recording's room.
//!
//! Nodes run on the exact samples. The console sees only their history, and a simulated person
//! answers every question truthfully. Each night it retrains, and uploads whatever is offered.

use std::ops::Range;

use fastrand::Rng;
use itertools::Itertools;
use rayon::prelude::*;
use serde::Serialize;
use tacit_learn::fusion::class_label;
use tacit_learn::score::Score;
use tacit_learn::{Belief, Scheme, history};
use tacit_recording::time::LabTime;
use tacit_recording::{Mark, Origin, Recording, Span, Timeline};

use super::beliefs::paint_over;
use super::{Deployed, Pick, Round, Subject, Verdict, retrain};
use crate::progress::ProgressCounter;
use crate::{Error, OnProgress, Options};

/// The days whose labels the first models learn from.
const FIRST_DAYS: usize = 4;

/// Which questions are drawn is luck, so the days are lived through this many times.
const RUNS: u64 = 3;

/// Each score is a macro F1 on all the days after the first, and the mean over the zones.
#[derive(Clone, Debug, Serialize)]
pub struct Upkeep {
    pub questions_a_day: usize,
    pub days: usize,
    /// The first models, never trained again.
    pub frozen: f64,
    /// The mean of `runs`.
    pub with_questions: f64,
    /// With the same retraining, if every sample gets its label.
    pub all_labels: f64,
    pub all_labels_uploads: usize,
    pub runs: Vec<Run>,
}

#[derive(Clone, Copy, Debug, Serialize)]
pub struct Run {
    pub macro_f1: f64,
    /// How often a zone's new models were better.
    pub uploads: usize,
}

impl Upkeep {
    /// What was simulated, in sentences.
    pub fn method(&self) -> String {
        format!(
            "A simulation: the models that `train` chooses after {FIRST_DAYS} labelled days run for {} more.\n\
             A person answers truthfully, and each night's retraining is uploaded if it is better.\n\
             Questions are luck, so their F1 is the mean of {RUNS} runs.",
            self.days
        )
    }
}

enum Person {
    LabelsAll,
    Answers { questions_a_day: usize, random: Rng },
}

struct Simulation<'a> {
    exact: &'a Recording,
    /// With the samples as the console has them.
    heard: Recording,
    first: &'a [Deployed],
    /// Those after the first that have labels.
    days: Vec<Range<LabTime>>,
    hours: [u8; 2],
    options: &'a Options,
    progress: ProgressCounter<'a>,
}

/// The midnight after the first labelled days.
pub fn end_of_first_days(recording: &Recording) -> Result<LabTime, Error> {
    let days = labelled_days(recording);
    match days.get(FIRST_DAYS) {
        Some(_) => Ok(days[FIRST_DAYS - 1].end),
        None => Err(Error::TooFewDaysForUpkeep(days.len())),
    }
}

/// `first` are the models that were trained on the labels up to [`end_of_first_days`].
pub fn simulate(
    first: &[Deployed],
    recording: &Recording,
    questions_a_day: usize,
    hours: [u8; 2],
    options: &Options,
    on_progress: OnProgress,
) -> Result<Upkeep, Error> {
    let start = end_of_first_days(recording)?;
    if first.is_empty() {
        return Err(Error::NoFirstModels);
    }
    let mut days = labelled_days(recording);
    days.retain(|day| day.start >= start);
    let simulation = Simulation {
        exact: recording,
        heard: as_heard(recording, first, start),
        first,
        progress: ProgressCounter::new(on_progress, days.len() * (RUNS as usize + 1)),
        days,
        hours,
        options,
    };

    let asking = (0..RUNS).map(|seed| Person::Answers {
        questions_a_day,
        random: Rng::with_seed(seed),
    });
    let people = Vec::from_iter([Person::LabelsAll].into_iter().chain(asking));
    let mut runs: Vec<_> = people
        .into_par_iter()
        .map(|person| simulation.run(person))
        .collect::<Result<_, _>>()?;
    let all_labels = runs.remove(0);
    let frozen = first
        .iter()
        .map(|models| models.beliefs(recording, &(start..LabTime::MAX), options));
    Ok(Upkeep {
        questions_a_day,
        days: simulation.days.len(),
        frozen: simulation.macro_f1(&Vec::from_iter(frozen)),
        with_questions: runs.iter().map(|run| run.macro_f1).sum::<f64>() / runs.len() as f64,
        all_labels: all_labels.macro_f1,
        all_labels_uploads: all_labels.uploads,
        runs,
    })
}

impl Simulation<'_> {
    fn run(&self, mut person: Person) -> Result<Run, Error> {
        let mut known = self.heard.clone();
        self.label_until(self.days[0].start, &mut known);
        let mut running = self.first.to_vec();
        let mut beliefs = vec![Timeline::default(); running.len()];
        let mut uploads = 0;
        for day in &self.days {
            let mut subjects = Vec::new();
            for (deployed, so_far) in running.iter().zip(&mut beliefs) {
                let beliefs = deployed.beliefs(self.exact, day, self.options);
                paint_over(so_far, &beliefs);
                subjects.push(Subject {
                    deployed,
                    beliefs,
                    asked: Vec::new(),
                });
            }
            match &mut person {
                Person::LabelsAll => self.label_until(day.end, &mut known),
                Person::Answers {
                    questions_a_day,
                    random,
                } => {
                    let round = Round {
                        subjects,
                        recording: &known,
                        span: day.clone(),
                        hours: self.hours,
                        options: self.options,
                    };
                    for pick in round.draw(*questions_a_day, random) {
                        self.answer(&pick, &mut known);
                    }
                }
            }
            for models in &mut running {
                if let Some(challenge) = retrain(models, &known, self.options)
                    && challenge.comparison.verdict == Verdict::Better
                {
                    *models = challenge.models;
                    uploads += 1;
                }
            }
            self.progress.advance(1)?;
        }
        Ok(Run {
            macro_f1: self.macro_f1(&beliefs),
            uploads,
        })
    }

    fn label_until(&self, end: LabTime, known: &mut Recording) {
        for (truth, known) in self.exact.zones.iter().zip(&mut known.zones) {
            known.spans = truth.within(LabTime::MIN..end).collect();
        }
    }

    /// A question about time that the recording has no label for is skipped.
    fn answer(&self, pick: &Pick, known: &mut Recording) {
        let zones = self.exact.zones.iter().zip(&mut known.zones);
        for (truth, known) in zones.filter(|(zone, _)| zone.name == pick.zone) {
            let answered_until = known.spans.last().map_or(LabTime::MIN, |last| last.end);
            known
                .spans
                .extend(truth.at(pick.span.start).map(|label| Span {
                    start: pick.span.start.max(answered_until),
                    end: pick.span.end,
                    class: label.class.clone(),
                    origin: Origin::Answer,
                }));
        }
    }

    /// `beliefs` has those of each zone of the first models.
    fn macro_f1(&self, beliefs: &[Timeline<Belief>]) -> f64 {
        let of_zone = |(models, beliefs): (&Deployed, &Timeline<Belief>)| {
            let spans = &models.labels(self.exact)?.spans;
            let mut truth = Timeline::default();
            for span in spans {
                truth.paint(
                    span.start..span.end,
                    Mark::Class(span.class.clone(), span.origin),
                );
            }
            let classes = Vec::from_iter(spans.iter().map(|span| span.class.to_string()).unique());
            let label_of = |class: &str| class_label(&classes, class);
            let score = Score::by_time(self.days[0].start..LabTime::MAX, &truth, beliefs, label_of);
            Some(score.confusion.macro_f1())
        };
        let scores = Vec::from_iter(self.first.iter().zip(beliefs).filter_map(of_zone));
        scores.iter().sum::<f64>() / scores.len() as f64
    }
}

/// From `start` on, each quiet node's samples are those of its history, at its first model's
/// tolerances.
fn as_heard(recording: &Recording, first: &[Deployed], start: LabTime) -> Recording {
    let mut heard = recording.clone();
    let programs = first.iter().flat_map(Deployed::programs);
    for (node, program) in
        programs.filter(|(_, program)| !matches!(program.scheme, Scheme::Full | Scheme::Shewhart))
    {
        for log in heard.nodes.iter_mut().filter(|log| log.name == node) {
            let first_row = log.times.partition_point(|&time| time < start);
            *log = history::simulate(log, first_row, program, &recording.time_zone);
        }
    }
    heard
}

/// Those on which any sample has a label.
fn labelled_days(recording: &Recording) -> Vec<Range<LabTime>> {
    let time_zone = &recording.time_zone;
    let mut days: Vec<Range<LabTime>> = Vec::new();
    let times = recording.nodes.iter().map(|node| &node.times).kmerge();
    for &time in times {
        if days.last().is_none_or(|day| day.end <= time)
            && recording
                .zones
                .iter()
                .any(|zone| zone.at(time).is_some_and(|label| label.origin.is_test()))
        {
            days.push(
                time.midnight(time_zone)..time.next_midnight(time_zone).unwrap_or(LabTime::MAX),
            );
        }
    }
    days
}
