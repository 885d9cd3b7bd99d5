//! A training, for people.

use std::fmt::Display;

use color_eyre::eyre::Result;
use tacit_lab::Lab;
use tacit_study::report::{candidate_grid, captions, choice_grid, confusion_grid, zone_grid};
use tacit_study::{Cost, NodeTraining, Options, Score, ZoneTraining, text};

use super::saved::SavedFile;
use crate::cli::retrain::print_contest;
use crate::joining;
use crate::workflow::Experiment;
use crate::workflow::train::Trained;

pub fn print(trained: &Trained, experiment: &Experiment, saved: Option<&SavedFile>) -> Result<()> {
    print_training(trained, &experiment.options);
    for contest in &trained.contests {
        print_contest(contest, &experiment.recording.time_zone);
    }
    // Whoever has saved a file need not hear why no lab keeps the models.
    if trained.home.is_ok() || saved.is_none() {
        print_stored(trained)?;
    }
    if let Some(saved) = saved {
        saved.print();
    }
    Ok(())
}

fn print_training(trained: &Trained, options: &Options) {
    let nodes = &trained.training.nodes;
    for node in nodes {
        // Of nodes that work together, what each would do alone is only a line of the table below.
        if !trained.is_up_to_zone(&node.name) {
            print_node(node, trained.chosen(node));
        }
    }

    if trained.training.simulated {
        print_line!("The data are simulated. {}", options.conditions());
    } else {
        print_line!("{}", options.conditions());
    }
    if nodes.len() > 1 {
        let choices = nodes.iter().map(|node| (node, trained.chosen(node)));
        if trained.training.zones.is_empty() {
            print_line!("\n{}", choice_grid(choices));
        } else {
            print_line!(
                "\nEach node by itself (--json has all their models):\n{}",
                choice_grid(choices)
            );
        }
    }
    for zone in &trained.training.zones {
        print_zone(zone, trained.chosen_for_zone(zone));
    }
}

fn print_stored(trained: &Trained) -> Result<()> {
    for zone in &trained.held_back {
        print_line!("So {zone} keeps its model. Name a --model to store one all the same.");
    }
    match &trained.home {
        Err(reason) => print_line!("Nothing was stored: {reason}."),
        Ok(_) if trained.stored.is_empty() => print_line!("Nothing was stored."),
        Ok(home) => {
            let models = text::counted(trained.stored.len(), "model");
            print_line!("Stored {models}. Send with `tacit upload`.");
            if let Some(way) = joining::way_to_upload(&Lab::open(home.lab.folder())?.roster.nodes) {
                print_line!("{way}");
            }
        }
    }
    Ok(())
}

fn print_node(node: &NodeTraining, chosen_index: Option<usize>) {
    if !node.candidates.is_empty() {
        print_line!("{}: {} rows", node.name, text::count(node.rows));
        print_line!("{}", candidate_grid(node, chosen_index));
        print_line!("{}\n", captions::of_candidates(node).join("\n"));
    }
    let chosen = chosen_index.map(|index| &node.candidates[index]);
    if let Some(candidate) = chosen
        && let Some(score) = &candidate.score
    {
        print_details(&candidate.model, score, &candidate.cost, &node.classes);
    }
    let behaviour = chosen.and_then(|candidate| candidate.behaviour.as_ref());
    print_conclusion(&node.notes, &node.sentence, behaviour);
}

fn print_zone(zone: &ZoneTraining, chosen_index: Option<usize>) {
    if !zone.candidates.is_empty() {
        let nodes = text::counted(zone.nodes.len(), "node");
        print_line!("{}: {nodes}, {} rows", zone.name, text::count(zone.rows));
        print_line!("{}", zone_grid(zone, chosen_index));
        print_line!("{}\n", captions::of_zone(zone).join("\n"));
    }
    let chosen = chosen_index.map(|index| &zone.candidates[index]);
    if let Some(candidate) = chosen
        && let Some(score) = &candidate.score
    {
        print_details(candidate, score, &candidate.cost, &zone.classes);
    }
    let behaviour = chosen.and_then(|candidate| candidate.behaviour.as_ref());
    print_conclusion(&zone.notes, &zone.sentence, behaviour);
}

/// What the table of all models has no room for.
fn print_details(name: &dyn Display, score: &Score, cost: &Cost, classes: &[String]) {
    print_line!("Where {name} errs, {}:", captions::confusion(score));
    print_line!("{}", confusion_grid(&score.confusion, classes));
    print_line!(
        "Its accuracy is {}, its median delay {}, and with heartbeats it sends {}.",
        text::score(Some(score.deciding_accuracy())),
        text::delay(score.median_delay_s),
        text::counted(cost.packets_with_heartbeats, "packet")
    );
}

fn print_conclusion(notes: &[String], sentence: &str, behaviour: Option<impl Display>) {
    for note in notes {
        print_line!("{note}");
    }
    print_line!("{sentence}");
    if let Some(behaviour) = behaviour {
        print_line!("{behaviour}");
    }
    print_line!();
}
