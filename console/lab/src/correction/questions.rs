//! What a correction of the clock does to each question. It moves with the sample that it is about,
//! and so with its answer.

use super::{Correction, Rewrite};
use crate::error::Result;
use crate::questions::{HEADER, STEM};
use crate::{Lab, log};

pub fn correct(lab: &Lab, correction: &Correction, rewrite: &mut Rewrite) -> Result<()> {
    // A file that is broken must not keep the samples from being put right.
    let questions = lab.questions().unwrap_or_default();
    let mut corrected = questions.clone();
    for question in &mut corrected {
        let length = question.end - question.start;
        question.start = correction.nearest_time(question.start);
        question.end = question.start + length;
        question.asked = correction.nearest_time(question.asked);
        question.drawn_until = correction.nearest_time(question.drawn_until);
    }
    if corrected == questions {
        return Ok(());
    }

    rewrite.replace(&log::paths_of(&lab.folder, STEM)?);
    for question in corrected {
        let line = question.line(&lab.config.time_zone);
        rewrite.push_row(&lab.folder, STEM.to_owned(), HEADER, &line);
    }
    rewrite.write_rows()
}
