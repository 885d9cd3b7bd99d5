//! Changing the settings of Train or Study.

use color_eyre::eyre::{Result, WrapErr};
use itertools::Itertools;
use tacit_lab::names;
use tacit_learn::Kind;
use tacit_study::Profile;

use crate::ui::action::Action;
use crate::ui::command::Command;
use crate::ui::dialogs::{Answers, Field, Form, Submission};
use crate::ui::jobs::Job;
use crate::ui::shared::Shared;
use crate::workflow::settings::{RunSettings, parse_delay};
use crate::workflow::span::SpanArgs;

/// A field of the form.
#[derive(Clone, Copy)]
enum Setting {
    Models,
    Channels,
    From,
    To,
    MaxDelay,
    Profile,
}

/// The form gives the settings to `start`, once the lab is known to have what they name.
pub fn open(
    title: &str,
    settings: &RunSettings,
    start: fn(Box<RunSettings>) -> Action,
    shared: &Shared,
) -> Command {
    let field = |own: Setting| Field::text(own.name(), own.text(settings)).help(own.help(shared));
    let form = Form::new(title, Setting::ALL.map(field).into(), move |answers, _| {
        let settings = Box::new(read(answers)?);
        let check = Box::new(Job::CheckSettings(settings.clone()));
        Ok(Submission::RunThen(check, start(settings)))
    });
    let about = "Enter starts a run with these. An empty one takes its default.";
    Command::open(form.about(about.to_owned()))
}

/// The settings that are set, as in `models lda, svm; from 2026-03-14`.
pub fn summary(settings: &RunSettings) -> String {
    let mut set = Setting::ALL.into_iter().filter_map(|setting| {
        let text = setting.text(settings);
        (!text.is_empty()).then(|| format!("{} {text}", setting.name()))
    });
    names::printable(&set.join("; "))
}

impl Setting {
    const ALL: [Self; 6] = [
        Self::Models,
        Self::Channels,
        Self::From,
        Self::To,
        Self::MaxDelay,
        Self::Profile,
    ];

    fn name(self) -> &'static str {
        match self {
            Self::Models => "models",
            Self::Channels => "channels",
            Self::From => "from",
            Self::To => "to",
            Self::MaxDelay => "max delay",
            Self::Profile => "profile",
        }
    }

    /// Empty if it is not set.
    fn text(self, settings: &RunSettings) -> String {
        let text = match self {
            Self::Models => Some(settings.models.iter().join(", ")),
            Self::Channels => Some(settings.channels.join(", ")),
            Self::From => settings.span.from.clone(),
            Self::To => settings.span.to.clone(),
            Self::MaxDelay => settings.max_delay.map(|delay| delay.to_string()),
            Self::Profile => settings.profile.clone(),
        };
        text.unwrap_or_default()
    }

    fn help(self, shared: &Shared) -> String {
        match self {
            Self::Models => format!(
                "Empty for all. Of {}, and for a number {}.",
                Kind::all().join(", "),
                Kind::FOR_NUMBERS.iter().join(", ")
            ),
            Self::Channels => format!(
                "Empty for all. NODE.CHANNEL is one node's. The lab has {}.",
                channel_list(shared)
            ),
            Self::From => {
                "Use only the time from this on, as 2026-03-14 or 2026-03-14 14:30.".to_owned()
            }
            Self::To => "Use only the time before this. A date alone means the start of that day."
                .to_owned(),
            Self::MaxDelay => "The most delay that settling may add, as in 5min. Empty for 10min, \
                               or three samples."
                .to_owned(),
            Self::Profile => format!(
                "What a node draws: {} or a TOML file. Empty for the first.",
                Profile::names().join(", ")
            ),
        }
    }
}

fn channel_list(shared: &Shared) -> String {
    let nodes = shared.snapshot.nodes.iter();
    let channels = nodes.flat_map(|node| &node.entry.channels);
    names::listed(channels.map(|channel| channel.name.as_str()).unique())
}

fn read(answers: Answers) -> Result<RunSettings> {
    // The help of the commands shows a time in quotes.
    let given = |name| Some(answers.text(name).trim_matches('"')).filter(|text| !text.is_empty());
    let models = answers.text("models").split([',', ' ']);
    let models = models.filter(|name| !name.is_empty()).map(|name| {
        name.parse::<Kind>()
            .wrap_err_with(|| format!("there is no model `{name}`"))
    });
    let delay = given("max delay").map(parse_delay).transpose();
    Ok(RunSettings {
        models: models.try_collect()?,
        channels: answers.list("channels"),
        span: SpanArgs {
            from: given("from").map(str::to_owned),
            to: given("to").map(str::to_owned),
        },
        max_delay: delay.wrap_err("max delay")?,
        profile: given("profile").map(str::to_owned),
    })
}
