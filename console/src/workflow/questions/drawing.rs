//! Which time a lab's next questions are drawn from, and when they are due.

use color_eyre::eyre::{Result, ensure};
use tacit_lab::{Drawn, Lab, Question, names};
use tacit_learn::Belief;
use tacit_recording::time::{DAY, HOUR, LabTime, Length};
use tacit_recording::{Mark, Recording};
use tacit_study::Options;
use tacit_study::deployment::ZoneOutcome;
use tacit_study::upkeep::{Deployed, Pick, Round, Subject};

use super::Standing;
use crate::workflow::experiment::lab_options;
use crate::workflow::{report, running};

/// On a Monday that is Friday afternoon. Nobody remembers further back.
const LONGEST_AGO: Length = Length::days(3);

/// A day's questions wait until there is this much to draw them from.
const LEAST_TIME: Length = HOUR;

/// Enough to teach a change and then to test what was learned.
pub const EXTRA_COUNT: u8 = 8;

/// Questions beyond the day's.
#[derive(Clone, Debug)]
pub struct Extra {
    pub count: u8,
    /// Empty means all.
    pub zones: Vec<String>,
    /// `None` is a day ago.
    pub since: Option<LabTime>,
}

impl Extra {
    /// About the zones whose models are failing or have an alert, since that began. If none has,
    /// about all.
    pub fn where_needed(standings: &[Standing], now: LabTime) -> Self {
        let troubled = standings
            .iter()
            .filter(|zone| zone.trouble_since().is_some());
        let since = standings.iter().filter_map(Standing::trouble_since).min();
        Self {
            count: EXTRA_COUNT,
            zones: troubled.map(|zone| zone.outcome.name.clone()).collect(),
            since: since.map(|since| since.max(now - LONGEST_AGO)),
        }
    }
}

/// The time that some questions are to be drawn from.
struct Pool {
    models: Vec<Deployed>,
    start: LabTime,
    now: LabTime,
    /// All the earlier questions.
    asked: Vec<Question>,
}

/// Whether today's questions are still to be drawn. `asked` are all the earlier ones.
pub fn is_round_due(lab: &Lab, asked: &[Question], now: LabTime) -> bool {
    let today = now.midnight(&lab.config.time_zone);
    lab.config.questions > 0 && last_of_daily(asked).is_none_or(|last| last.asked < today)
}

/// Whether today's questions are due, and there is time to draw them from.
pub fn can_draw_daily(lab: &Lab, now: LabTime) -> Result<bool> {
    Ok(Pool::daily(lab, now)?.is_some())
}

/// Today's questions, if they are due. They count once the collector has them.
pub fn draw_daily(lab: &Lab, now: LabTime) -> Result<Vec<Question>> {
    match Pool::daily(lab, now)? {
        Some(pool) => pool.draw(lab, lab.config.questions),
        None => Ok(Vec::new()),
    }
}

/// More questions, at any time. They too count once the collector has them.
pub fn draw_extra(lab: &Lab, now: LabTime, extra: &Extra) -> Result<Vec<Question>> {
    let pool = Pool {
        models: running::models(lab, &extra.zones)?,
        start: extra.since.unwrap_or(now - DAY),
        now,
        asked: lab.questions()?,
    };
    ensure!(
        !pool.models.is_empty(),
        "no node runs a trained model. Run `tacit train` and `tacit upload` first"
    );
    let mut questions = pool.draw(lab, extra.count)?;
    ensure!(
        !questions.is_empty(),
        "that time has nothing more to ask about. A quiet node's history comes with its next \
         heartbeat, and only the lab's `question_hours` count"
    );
    for question in &mut questions {
        question.drawn = Drawn::Extra;
        question.stands_for = None;
    }
    Ok(questions)
}

fn last_of_daily(asked: &[Question]) -> Option<&Question> {
    asked
        .iter()
        .rfind(|question| question.drawn != Drawn::Extra)
}

impl Pool {
    /// Today's pool goes on where the last ended, so that no time counts twice in the estimate.
    fn daily(lab: &Lab, now: LabTime) -> Result<Option<Self>> {
        let asked = lab.questions()?;
        let models = running::models(lab, &[])?;
        if models.is_empty() || !is_round_due(lab, &asked, now) {
            return Ok(None);
        }
        let covered = last_of_daily(&asked).map_or(now - DAY, |last| last.drawn_until);
        let pool = Self {
            models,
            start: covered.max(now - LONGEST_AGO),
            now,
            asked,
        };
        let recent = running::recording(lab, &pool.models, pool.start)?;
        let open_time = pool.round(lab, &recent, &lab_options(lab))?.open_time();
        Ok((open_time >= LEAST_TIME).then_some(pool))
    }

    fn draw(&self, lab: &Lab, count: u8) -> Result<Vec<Question>> {
        let recording = running::recording(lab, &self.models, LabTime::MIN)?;
        let options = lab_options(lab);
        let round = self.round(lab, &recording, &options)?;
        let first_number = self.asked.last().map_or(1, |last| last.number + 1);
        // So a replay draws the same questions every time.
        let seed = self.now.0 as u64 ^ u64::from(first_number);
        let picks = round.draw(count.into(), &mut fastrand::Rng::with_seed(seed));

        let question = |(pick, number): (Pick, u32)| Question {
            number,
            asked: self.now,
            zone: pick.zone,
            start: pick.span.start,
            end: pick.span.end,
            believed: pick.believed,
            stands_for: pick.stands_for,
            drawn_until: round.span.end,
            drawn: pick.stands_for.map_or(Drawn::Unsure, |_| Drawn::Random),
        };
        Ok(picks
            .into_iter()
            .zip(first_number..)
            .map(question)
            .collect())
    }

    fn round<'a>(
        &'a self,
        lab: &Lab,
        recording: &'a Recording,
        options: &'a Options,
    ) -> Result<Round<'a>> {
        let labels = lab.labels()?;
        let subject = |outcome: ZoneOutcome| {
            let deployed = self.models.iter().find(|own| own.zone == outcome.name)?;
            let mut beliefs = outcome.belief;
            let marks = labels.timeline(&deployed.zone);
            for (stretch, mark) in marks.stretches(self.start..self.now) {
                if *mark == Mark::Excluded {
                    beliefs.paint(stretch, Belief::Unknown);
                }
            }
            let asked = self
                .asked
                .iter()
                .filter(|question| names::same(&question.zone, &deployed.zone));
            Some(Subject {
                deployed,
                beliefs,
                asked: asked.map(|question| question.start).collect(),
            })
        };
        let outcomes = report::of_zones(lab, self.start, self.now)?;
        // History comes late, so the last of the time is left to the next round.
        let end = recording
            .covered()
            .map_or(self.start, |covered| covered.end.min(self.now));
        Ok(Round {
            subjects: outcomes.into_iter().filter_map(subject).collect(),
            recording,
            span: self.start..end,
            hours: lab.config.question_hours,
            options,
        })
    }
}
