//! Choosing and configuring the method.

use color_eyre::eyre::Result;
use tacit_learn::cluster::{Config, Forgetting, Method, Scaling, Seeding};

use super::Settings;
use crate::ui::app::App;
use crate::ui::dialog::{Answers, Field, Form};

impl App {
    pub fn open_cluster_form(&mut self) {
        let Settings { config, channels } = &self.clusters.settings;
        let half_life = match config.forgetting {
            Forgetting::OnNodes => String::new(),
            Forgetting::Off => "off".to_owned(),
            Forgetting::HalfLife(length) => length.to_string(),
        };
        let method_help = "summary: weighted points stand for the whole stream. window: Cérin and Sow's last W points.";
        let fields = vec![
            Field::choice("method", config.method, Method::ALL, method_help),
            Field::text("k", config.k, "How many clusters."),
            Field::text(
                "channels",
                channels.join(", "),
                "The channels to cluster, between commas. Empty for all.",
            ),
            Field::choice(
                "scaling",
                config.scaling,
                Scaling::ALL,
                "raw suits only channels of one unit.",
            ),
            Field::text(
                "half-life",
                half_life,
                "summary: how fast it forgets, as in 7d, or off. Empty for 30d on the node.",
            ),
            Field::text("W", config.window, "window: the points that it holds."),
            Field::text(
                "p",
                config.evict,
                "window: the points that each round replaces.",
            ),
            Field::choice(
                "seeding",
                config.seeding,
                Seeding::ALL,
                "window: how the first centres are drawn.",
            ),
            Field::switch(
                "fresh centres",
                config.fresh,
                "window: seed every round anew.",
            ),
        ];
        Form::new("Clustering", fields, |app, answers| {
            app.clusters.settings = settings(answers)?;
            Ok(None)
        })
        .open(self);
    }
}

fn settings(answers: &Answers) -> Result<Settings> {
    let has_half_life = !answers.text("half-life").is_empty();
    let config = Config {
        method: answers.parse("method")?,
        k: answers.count("k")?,
        scaling: answers.parse("scaling")?,
        forgetting: if has_half_life {
            answers.parse("half-life")?
        } else {
            Forgetting::OnNodes
        },
        window: answers.count("W")?,
        evict: answers.count("p")?,
        seeding: answers.parse("seeding")?,
        fresh: answers.is_on("fresh centres"),
        ..Config::default()
    };
    Ok(Settings {
        config,
        channels: answers.list("channels"),
    })
}
