//! Choosing and configuring the method.

use color_eyre::eyre::Result;
use tacit_learn::cluster::{ClusterOptions, Forgetting, Method, Scaling, Seeding};

use crate::ui::action::{Action, ClustersAction};
use crate::ui::command::Command;
use crate::ui::dialogs::{Answers, Field, Form, Submission};
use crate::ui::results::ClusterSettings;

pub fn open(settings: &ClusterSettings) -> Command {
    Command::open(Form::new("Clustering", fields(settings), |answers, _| {
        let configure = ClustersAction::Configure(Box::new(read_settings(answers)?));
        Ok(Submission::Do(Action::Clusters(configure)))
    }))
}

fn fields(settings: &ClusterSettings) -> Vec<Field> {
    let ClusterSettings { options, channels } = settings;
    let half_life = match options.forgetting {
        Forgetting::OnNodes => String::new(),
        Forgetting::Off => "off".to_owned(),
        Forgetting::HalfLife(length) => length.to_string(),
    };
    vec![
        Field::choice("method", options.method, Method::ALL).help(
            "summary: weighted points stand for the whole stream. window: Cérin and Sow's last W \
             points.",
        ),
        Field::text("k", options.k).help("How many clusters."),
        Field::text("channels", channels.join(", "))
            .help("The channels to cluster, between commas. Empty for all."),
        Field::choice("scaling", options.scaling, Scaling::ALL)
            .help("raw suits only channels of one unit."),
        Field::text("half-life", half_life)
            .help("summary: how fast it forgets, as in 7d, or off. Empty for 30d on the node."),
        Field::text("W", options.window).help("window: the points that it holds."),
        Field::text("p", options.evict).help("window: the points that each round replaces."),
        Field::choice("seeding", options.seeding, Seeding::ALL)
            .help("window: how the first centres are drawn."),
        Field::switch("fresh centres", options.fresh).help("window: seed every round anew."),
    ]
}

fn read_settings(answers: Answers) -> Result<ClusterSettings> {
    let options = ClusterOptions {
        method: answers.parse("method")?,
        k: answers.whole_number("k")?,
        scaling: answers.parse("scaling")?,
        forgetting: match answers.text("half-life") {
            "" => Forgetting::OnNodes,
            _ => answers.parse("half-life")?,
        },
        window: answers.whole_number("W")?,
        evict: answers.whole_number("p")?,
        seeding: answers.parse("seeding")?,
        fresh: answers.is_on("fresh centres"),
        ..ClusterOptions::default()
    };
    Ok(ClusterSettings {
        options,
        channels: answers.list("channels"),
    })
}
