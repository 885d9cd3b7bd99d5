//! Faults in a replayed recording, as the commands tell of them.

use serde_json::Value;

use crate::common::{Process, Scratch, assert_contains, words};
use crate::office::{self, Moment, moments, with};

/// A lab that has collected three labelled days, and a replay that waits for a model.
struct Replay {
    sim: Process,
    collector: Process,
    scratch: Scratch,
}

impl Replay {
    fn paused(first: &str, later: &str, options: &str) -> Self {
        let scratch = Scratch::new();
        scratch.write("first.csv", first);
        scratch.write("later.csv", later);
        let line = format!("first.csv --then later.csv {options}");
        let mut sim = scratch.sim("port", &words(&line));
        let collector = scratch.collect(&["--serial", "port"]);
        sim.wait_to_print("Paused");
        Self {
            sim,
            collector,
            scratch,
        }
    }

    fn before(later: &[Moment], options: &str) -> Self {
        Self::paused(&first_days(), &office::csv(later), options)
    }

    fn finish_with(&mut self, training: &str) {
        self.scratch.run(&words(training));
        self.finish();
    }

    fn finish(&mut self) {
        self.scratch.run(&["upload"]);
        self.sim.wait_to_print("Finished");
    }

    fn health(&self) -> Vec<Value> {
        let report = self.scratch.json(&["report"]);
        report["health"].as_array().unwrap().clone()
    }

    /// Which must have been raised on the first day of the fault.
    #[track_caller]
    fn only_alert(&self, kind: &str) -> Value {
        let health = self.health();
        assert_eq!(health.len(), 1, "{health:#?}");
        assert_eq!(health[0]["kind"], kind, "{health:#?}");
        assert_contains(health[0]["time"].as_str().unwrap(), "2026-03-05");
        health[0].clone()
    }

    fn exit_code(&self, line: &str) -> Option<i32> {
        let output = self.scratch.command(&words(line)).output();
        output.unwrap().status.code()
    }
}

const TRAIN: &str = "train --model lda --scheme on-change --features light";

fn first_days() -> String {
    office::csv(&moments(0..3, None))
}

fn dimmed() -> Vec<Moment> {
    with(moments(3..5, None), |moment| moment.light *= 0.4)
}

#[test]
fn a_changed_lamp_is_told_everywhere_outlasts_the_collector_and_ends_with_a_new_model() {
    let mut replay = Replay::before(&dimmed(), "");
    replay.finish_with(TRAIN);
    let alert = replay.only_alert("drift");
    assert_eq!(alert["channel"], "light");
    assert!(alert["until"].is_null());
    let detail = alert["detail"].as_str().unwrap();
    assert_contains(detail, "since 5 Mar");

    let scratch = &replay.scratch;
    assert_contains(&scratch.run(&["report", "--out", "page"]), detail);
    assert_contains(&scratch.read("page/deployment.html"), "light has drifted");
    assert_eq!(replay.exit_code("status"), Some(0));
    assert_eq!(replay.exit_code("status --check"), Some(3));

    scratch.run(&["stop"]);
    assert_contains(&scratch.run(&["status"]), detail);
    replay.collector = scratch.collect(&["--serial", "port"]);
    scratch.wait_until("the node", |now| now.nodes[0].running.is_some());
    assert_eq!(scratch.json(&["status"])["health"][0]["kind"], "drift");

    scratch.run(&words(TRAIN));
    scratch.run(&["upload"]);
    scratch.wait_until("the alert to end", |now| now.health.is_empty());
    assert!(replay.health()[0]["until"].is_string());
}

#[test]
fn a_weekend_and_a_gap_in_the_recording_need_nobody() {
    let later = [moments(4..7, None), moments(8..9, None)].concat();
    let mut replay = Replay::before(&later, "");
    replay.finish_with(TRAIN);
    assert_eq!(replay.health(), Vec::<Value>::new());
    assert_eq!(replay.exit_code("status --check"), Some(0));

    replay.scratch.run(&["stop"]);
    assert_eq!(replay.exit_code("status --check"), Some(3));
}

#[test]
fn a_model_with_no_note_of_its_training_is_judged_by_the_samples_before_it() {
    let dark = with(moments(3..4, None), |moment| moment.light = 0.0);
    let mut replay = Replay::before(&dark, "");
    replay.scratch.run(&words(TRAIN));
    std::fs::remove_dir_all(replay.scratch.path("lab/models/learned")).unwrap();
    replay.finish();
    assert_eq!(replay.only_alert("drift")["channel"], "light");
}

#[test]
fn a_model_file_brings_what_it_learned_to_a_lab_that_never_saw_that() {
    // A stand-in's scale follows from its extremes, and must be the model's.
    let mut extremes = moments(0..3, None);
    let brightest = extremes.iter().map(|moment| moment.light).reduce(f64::max);
    extremes.drain(..extremes.len() - 6);
    extremes[0].light = brightest.unwrap();
    let mut replay = Replay::paused(&office::csv(&extremes), &office::csv(&dimmed()), "");
    let scratch = &replay.scratch;
    scratch.write("own.csv", &first_days());
    scratch.run(&words(&format!("{TRAIN} own.csv --save own.json")));
    scratch.run(&words("upload --model own.json"));
    replay.sim.wait_to_print("Finished");
    replay.only_alert("drift");
}

#[test]
fn a_node_without_history_still_shows_a_working_day_on_which_nobody_came() {
    let mut replay = Replay::before(&moments(3..5, Some(3)), "");
    replay.scratch.run(&words("node set node --history off"));
    replay.finish_with(TRAIN);
    let alert = replay.only_alert("implausible");
    assert_contains(alert["until"].as_str().unwrap(), "2026-03-06");
    assert_contains(&replay.scratch.run(&["status"]), "Drift would go unnoticed");
}

#[test]
fn the_only_node_is_missed_while_its_power_is_off() {
    let mut replay = Replay::before(&moments(3..4, None), "--kill node=74h..80h");
    replay.finish_with(TRAIN);
    assert!(replay.only_alert("stale")["until"].is_string());
}

#[test]
fn a_model_of_a_number_is_watched() {
    let counted = |moments: &[Moment]| {
        let rows = moments.iter().map(|moment| {
            let time = moment.time.timestamp();
            format!("{time},{},{}\n", moment.light, moment.people)
        });
        format!("time,light,label\n{}", String::from_iter(rows))
    };
    let mut replay = Replay::paused(&counted(&moments(0..3, None)), &counted(&dimmed()), "");
    let zone = replay.scratch.snapshot().zones[0].name.clone();
    replay.scratch.run(&["zone", "set", &zone, "--count"]);
    replay.finish_with("train --model ridge");
    assert_eq!(replay.only_alert("drift")["channel"], "light");
}

#[test]
fn of_a_zone_s_nodes_the_one_whose_lamp_changed_is_named() {
    // Each desk has a lamp, and the second is lit only when two are in.
    let two_desks = |moments: &[Moment], gain: f64| {
        let rows = moments.iter().map(|moment| {
            let (time, noise) = (moment.time.timestamp(), moment.temperature - 20.0);
            let first = noise + if moment.people > 0 { 300.0 } else { 0.0 };
            let second = gain * (noise + if moment.people > 1 { 300.0 } else { 0.0 });
            format!("{time},{first:.1},{second:.1},{}\n", moment.people)
        });
        format!("time,S1_light,S2_light,label\n{}", String::from_iter(rows))
    };
    let first = two_desks(&moments(0..3, None), 1.0);
    let later = two_desks(&moments(3..4, None), 0.4);
    for scheme in ["fused", "shewhart", "full"] {
        let mut replay = Replay::paused(&first, &later, "");
        replay.finish_with(&format!("train --model lda --scheme {scheme}"));
        assert_eq!(replay.only_alert("drift")["node"], "S2");
    }
}

#[test]
fn a_clustering_s_own_flag_is_the_one_alert_and_gets_a_channel() {
    let heated = with(moments(5..6, None), |moment| moment.temperature += 9.0);
    let mut replay = Replay::before(&[moments(3..5, None), heated].concat(), "");
    replay.finish_with("cluster -k 3 --store");
    let health = replay.health();
    assert_eq!(health.len(), 1, "{health:#?}");
    assert_eq!(health[0]["kind"], "drift");
    assert_eq!(health[0]["channel"], "temperature");
}
