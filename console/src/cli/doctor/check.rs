//! One line of the doctor's findings.

use color_eyre::Report;
use serde::Serialize;

#[derive(Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Verdict {
    Ok,
    /// Missing, and needed only for some jobs.
    Note,
    Problem,
}

#[derive(Serialize)]
pub struct Check {
    pub subject: String,
    pub verdict: Verdict,
    pub finding: String,
}

impl Check {
    pub fn new(verdict: Verdict, subject: &str, finding: impl Into<String>) -> Self {
        Self {
            subject: subject.to_owned(),
            verdict,
            finding: finding.into(),
        }
    }

    /// A problem, with all its causes.
    pub fn failed(subject: &str, error: impl Into<Report>) -> Self {
        Self::new(Verdict::Problem, subject, format!("{:#}", error.into()))
    }

    pub fn of(subject: &str, outcome: Result<impl Into<String>, impl Into<Report>>) -> Self {
        match outcome {
            Ok(finding) => Self::new(Verdict::Ok, subject, finding),
            Err(error) => Self::failed(subject, error),
        }
    }
}
