//! Questions in words, the same on the screen and from a command.

use color_eyre::eyre::Result;
use jiff::tz::TimeZone;
use tacit_lab::{Lab, Question, Zone};
use tacit_recording::LabelNumber;
use tacit_recording::time::{HOUR, LabTime};

use super::drawing::is_round_due;
use crate::workflow::running;

/// What `yes` means in a zone of two classes: the second, if there is a word for it.
pub fn meaning_of_yes(zone: &Zone) -> Option<&str> {
    match &zone.classes[..] {
        [first, second] if first == "0" && second == "1" => Some("occupied"),
        [_, second] if LabelNumber::value_of(second).is_none() => Some(second),
        _ => None,
    }
}

/// As in `Was the window zone occupied at 14:20?`
pub fn sentence(question: &Question, zone: &Zone, now: LabTime, time_zone: &TimeZone) -> String {
    let name = &zone.name;
    let when = moment(question.start, now, time_zone);
    match meaning_of_yes(zone) {
        Some(class) => format!("Was the {name} zone {class} {when}?"),
        None if zone.counts_people() => format!("How many were in the {name} zone {when}?"),
        None if zone.number.is_some() => format!("What was the number of the {name} zone {when}?"),
        None => format!("What was the state of the {name} zone {when}?"),
    }
}

/// As in `at 14:20`, `yesterday at 14:20` or `on Fri 13 Mar at 14:20`.
pub fn moment(time: LabTime, now: LabTime, time_zone: &TimeZone) -> String {
    let today = now.midnight(time_zone);
    let format = match time {
        _ if time >= today => "at %H:%M",
        _ if time >= (today - HOUR).midnight(time_zone) => "yesterday at %H:%M",
        _ => "on %a %-d %b at %H:%M",
    };
    time.format(time_zone, format)
}

/// For a lab that has just had the chance to draw some.
pub fn why_none_is_open(lab: &Lab, now: LabTime) -> Result<String> {
    let [first_hour, end_hour] = lab.config.question_hours;
    Ok(if running::models(lab, &[])?.is_empty() {
        "Questions begin once nodes run a trained model.".to_owned()
    } else if lab.config.questions == 0 {
        "Daily questions are off. `questions` in lab.toml turns them on.".to_owned()
    } else if is_round_due(lab, &lab.questions()?, now) {
        format!(
            "There is nothing to ask yet. That takes an hour of history between {first_hour:02}:00 \
             and {end_hour:02}:00 that you have not labelled."
        )
    } else {
        "That was all for today.".to_owned()
    })
}
