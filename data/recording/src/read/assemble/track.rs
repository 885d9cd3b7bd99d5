//! One node's rows of one label column, and the spans that they make.

use std::borrow::Cow;

use crate::read::labels::{Labels, Run, runs_of};
use crate::read::part::Part;
use crate::time::{LabTime, Length};
use crate::{Origin, Span};

/// A label column in one part.
#[derive(Clone, Copy)]
pub struct Source<'a> {
    pub part: &'a Part,
    pub labels: &'a Labels,
}

pub struct Track<'a> {
    pub node: Option<&'a str>,
    /// Strictly rising.
    pub times: Cow<'a, [LabTime]>,
    runs: Cow<'a, [Run]>,
}

/// A label lasts until the next row, with these exceptions.
#[derive(Clone, Copy)]
pub enum Lasting {
    /// Before a gap, and at the end, it lasts one period.
    Sampled { period: Length },
    /// There are no gaps, and the last label lasts until this time.
    Held { until: LabTime },
}

impl<'a> Track<'a> {
    /// Of several rows at one time, the first that has a label counts.
    pub fn of(sources: &[Source<'a>]) -> Self {
        let first = sources[0];
        let node = first.part.node.as_deref();
        if sources.len() == 1 && first.part.has_one_row_at_each_time() {
            return Self {
                node,
                times: Cow::Borrowed(&first.part.times),
                runs: Cow::Borrowed(&first.labels.runs),
            };
        }

        let mut rows = Vec::new();
        for source in sources {
            let times = source.part.times.iter().copied();
            rows.extend(times.zip(source.labels.classes()));
        }
        rows.sort_by_key(|&(time, class)| (time, class.is_none()));
        rows.dedup_by_key(|&mut (time, _)| time);
        Self {
            node,
            times: rows.iter().map(|&(time, _)| time).collect(),
            runs: runs_of(rows.iter().map(|&(_, class)| class)).into(),
        }
    }

    pub fn spans(&self, lasting: Lasting) -> Vec<Span> {
        let longest_step = match lasting {
            Lasting::Sampled { period } => period.longest_step(),
            Lasting::Held { .. } => Length::MAX,
        };
        let mut spans: Vec<Span> = Vec::new();
        let mut later_times = &self.times[..];
        for run in self.runs.iter() {
            let run_times = &later_times[..run.rows];
            for stretch in run_times.chunk_by(|earlier, later| later - earlier <= longest_step) {
                later_times = &later_times[stretch.len()..];
                let Some(class) = &run.class else {
                    continue;
                };

                let start = stretch[0];
                let last = stretch[stretch.len() - 1];
                let end = match (later_times.first(), lasting) {
                    (Some(&next), _) if next - last <= longest_step => next,
                    (_, Lasting::Sampled { period }) => last + period,
                    (_, Lasting::Held { until }) => until,
                };
                match spans.last_mut() {
                    Some(span) if span.end == start && span.class == *class => span.end = end,
                    _ => spans.push(Span {
                        start,
                        end,
                        class: class.clone(),
                        origin: Origin::Recording,
                    }),
                }
            }
        }
        spans
    }
}
