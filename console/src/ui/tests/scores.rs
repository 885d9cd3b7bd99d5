//! Made-up results of a training and of a study, which no change to the trainers can move.

use tacit_learn::Scheme;
use tacit_learn::features::{Clock, Features, Senses};
use tacit_learn::score::{Confusion, Expected};
use tacit_protocol::Label;
use tacit_study::{Baseline, Cost, OffRoutine, Outlook, Score, Traffic};

use crate::ui::results::{Advice, NodeResults, ScoredModel, StudyResults, StudyRow};

const EMPTY: Label = Label(0);
const OCCUPIED: Label = Label(1);

const SENTENCE: &str = "Run svm, settled, on temperature, humidity and light: its F1 on later \
                        days is 0.984, as good as any.";
const NOTE: &str = "3 rows lacked a reading and were left out.";
const FEATURES: Features = Features {
    senses: Senses::Trends,
    clock: Clock::TimeOfDay,
};

pub fn node_results() -> NodeResults {
    let mut models = vec![
        model("lda", Scheme::Settled, 22, 64),
        model("gnb", Scheme::Settled, 30, 210),
        model("svm", Scheme::Settled, 18, 20),
        model("tree", Scheme::Settled, 26, 44),
    ];
    let recommended = 2;
    models[recommended].is_recommended = true;
    NodeResults {
        classes: classes(),
        rows: 2_880,
        models,
        selected: recommended,
        advice: advice(),
        ..NodeResults::default()
    }
}

pub fn study_results() -> StudyResults {
    let mut models = [
        model("settled lda", Scheme::Settled, 60, 90),
        model("settled svm", Scheme::Settled, 75, 20),
        model("full forest", Scheme::Full, 11_520, 8),
        model("on-change svm", Scheme::OnChange, 310, 50),
        model("debounced svm", Scheme::Debounced, 95, 70),
        model("shewhart 2 tree", Scheme::Shewhart, 1_400, 120),
        model("shewhart 4 gnb", Scheme::Shewhart, 120, 900),
    ];
    let recommended = 1;
    models[recommended].is_recommended = true;
    for model in &mut models[..3] {
        model.is_best_trade_off = true;
    }
    for model in &mut models {
        model.paper_packets = Some(model.packets() + 7);
    }
    let rows = models.into_iter().enumerate();
    StudyResults {
        rows: rows
            .map(|(index, model)| StudyRow {
                index,
                model,
                stands_out: true,
            })
            .collect(),
        selected: recommended,
        classes: classes(),
        summary: String::new(),
        advice: advice(),
    }
}

fn advice() -> Advice {
    Advice {
        number: None,
        sentence: SENTENCE.to_owned(),
        expected: Some(expected(0.984)),
        days_needed: 0,
        baselines: vec![
            baseline("commonest class", 0.41),
            baseline("timetable", 0.83),
        ],
        notes: vec![NOTE.to_owned()],
    }
}

fn baseline(name: &str, macro_f1: f64) -> Baseline {
    Baseline {
        name: name.to_owned(),
        macro_f1,
        accuracy: 0.5 + macro_f1 / 2.0,
        off_routine: Some(OffRoutine {
            days: 2,
            accuracy: 0.6,
        }),
        f1_over_starts: None,
        packets: None,
    }
}

fn expected(macro_f1: f64) -> Expected {
    Expected {
        macro_f1,
        low: macro_f1 - 0.05,
        high: macro_f1 + 0.005,
        is_rough: false,
    }
}

fn classes() -> Vec<String> {
    vec!["empty".to_owned(), "occupied".to_owned()]
}

fn model(title: &str, scheme: Scheme, packets: usize, errors: u64) -> ScoredModel {
    ScoredModel {
        errors: None,
        title: title.to_owned(),
        scheme,
        reads: "all 3".to_owned(),
        features: FEATURES,
        behaviour: None,
        score: Some(score(errors)),
        cost: cost(packets, 28 + 9 * title.len()),
        paper_packets: None,
        is_recommended: false,
        is_best_trade_off: false,
    }
}

fn score(errors: u64) -> Score {
    let mut confusion = Confusion::new(2);
    confusion.add(EMPTY, EMPTY, 2_000 - errors);
    confusion.add(EMPTY, OCCUPIED, errors);
    confusion.add(OCCUPIED, EMPTY, errors / 2);
    confusion.add(OCCUPIED, OCCUPIED, 880 - errors / 2);
    let forward_f1 = confusion.macro_f1() - 0.004;
    Score {
        accuracy: confusion.accuracy(),
        macro_f1: confusion.macro_f1(),
        macro_f1_by_day: Some(confusion.macro_f1() - 0.002),
        accuracy_by_day: None,
        events: 16,
        missed_events: errors as usize / 100,
        false_changes: 2,
        median_delay_s: Some(60.0),
        worst_delay_s: Some(300.0),
        outlook: Some(Outlook {
            risks: Default::default(),
            features: FEATURES,
            macro_f1: forward_f1,
            f1_over_starts: None,
            accuracy: confusion.accuracy() - 0.003,
            expected: Some(expected(forward_f1)),
            off_routine: Some(OffRoutine {
                days: 2,
                accuracy: confusion.accuracy() - 0.02,
            }),
        }),
        confusion,
    }
}

fn cost(packets: usize, model_bytes: usize) -> Cost {
    let mut traffic = Traffic::default();
    traffic.packets = packets;
    Cost {
        traffic,
        packets_with_heartbeats: packets + 50,
        packets_with_acknowledgements: 2 * packets + 100,
        ideal_packets: 16,
        model_bytes,
        fits: vec!["atmega328p".into(), "esp32-c3".into()],
        battery_days: 570.0,
        current_ua: 88.0,
    }
}
