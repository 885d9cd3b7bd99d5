//! Models for two nodes with a light sensor each, made by hand so that their answers are known.

use jiff::Timestamp;
use jiff::tz::TimeZone;
use tacit_lab::{StoredZoneModel, Zone};
use tacit_learn::fusion::{Combination, Decider, Member, Shown, ZoneModel};
use tacit_learn::quantise::{as_part, quantise};
use tacit_learn::{Fitted, Input, Model, Plane, SavedModel, Scheme};
use tacit_node::settle::Rule;
use tacit_node::{Inference, shewhart};
use tacit_protocol::Scale;
use tacit_protocol::program::ProgramKind;
use tacit_recording::Encoding;
use tacit_recording::time::{LabTime, Length};

pub const PERIOD: Length = Length::minutes(1);
pub const DARK: i16 = 100;
pub const BRIGHT: i16 = 500;
const THRESHOLD: f64 = 300.0;

/// A zone is one of the last two only if a part reaches a model that it is not of.
pub const CLASSES: [&str; 4] = ["empty", "occupied", "mixed-up", "mixed-down"];
pub const MEMBERS: [&str; 2] = ["door", "window"];
pub const IDLE: &str = "shelf";

/// What the zone is said to score with both members, and with the window alone. The door alone can
/// tell nothing.
const WHOLE_F1: f64 = 0.9;
const WINDOW_F1: f64 = 0.7;

pub fn light() -> Input {
    let whole_units = Scale {
        step: 1,
        exponent: 0,
        offset: 0,
    };
    Input {
        holds: None,
        name: "light".into(),
        unit: "lx".into(),
        encoding: Encoding::new(1, whole_units),
    }
}

fn plane(weights: &[f64], bias: f64) -> Plane {
    Plane {
        weights: weights.to_vec(),
        bias,
    }
}

fn reading_light(scheme: Scheme, program: Vec<u8>) -> SavedModel {
    SavedModel {
        scheme,
        program,
        period: PERIOD,
        inputs: vec![light()],
        classes: CLASSES.map(String::from).to_vec(),
        ..SavedModel::full()
    }
}

/// Its lead for `mixed-up` is `tag`, and for `mixed-down` the opposite, both less a little.
fn classifier_bytes(tag: f64) -> Vec<u8> {
    let planes = vec![
        plane(&[0.0], 0.0),
        plane(&[0.01], -0.01 * THRESHOLD),
        plane(&[0.0], tag - 1.0),
        plane(&[0.0], -tag - 1.0),
    ];
    let ids = [light().encoding.id];
    let rows = [DARK, BRIGHT];
    quantise(&Fitted::Linear(planes), &ids, &[], &Rule::ON_CHANGE, &rows).unwrap()
}

/// A node's own model, whose label goes into a vote.
pub fn classifier() -> SavedModel {
    reading_light(Scheme::OnChange, classifier_bytes(0.0))
}

fn part(tag: f64) -> SavedModel {
    let program = as_part(&classifier_bytes(tag), &Rule::dead_band(10, 0)).unwrap();
    reading_light(Scheme::Fused, program)
}

pub fn part_at(model: &SavedModel, light: i16) -> Vec<i16> {
    let mut runner = model.runner(&TimeZone::UTC).unwrap();
    runner.step(LabTime(0), &[light]);
    runner.inference().part().unwrap().to_vec()
}

/// The members' tags cancel out. Those of two models with opposite `tag`s do not.
pub fn fused(tag: f64) -> StoredZoneModel {
    let programs = [part(tag), part(-tag)];
    let own = part_at(&programs[1], DARK);
    let far = f64::from(own[1].abs());
    let window_alone = vec![
        plane(&[0.0, 0.0, 0.0], 0.0),
        plane(&[1.0, 0.0, 0.0], 0.0),
        plane(&[0.0, 1.0, 0.0], -f64::from(own[1]) - far / 2.0),
        plane(&[0.0, 0.0, 1.0], -f64::from(own[2]) - far / 2.0),
    ];
    zone_model(&format!("z{tag}"), programs, Combination::Sum, window_alone)
}

/// A linear model at the sink, over `full` or `shewhart`.
pub fn at_sink(scheme: Scheme) -> StoredZoneModel {
    let mut program = scheme.program_kind().header().to_vec();
    if scheme.program_kind() == ProgramKind::Shewhart {
        program.extend(shewhart::entry(light().encoding.id, 50));
    }
    let both = vec![plane(&[0.0, 0.0], 0.0), plane(&[0.5, 0.5], -THRESHOLD)];
    let both = Combination::Model(Model::Plain(Fitted::Linear(both)));
    let window_alone = vec![plane(&[0.0], 0.0), plane(&[1.0], -THRESHOLD)];
    let member = reading_light(scheme, program);
    zone_model(scheme.name(), [member.clone(), member], both, window_alone)
}

fn zone_model(
    id: &str,
    programs: [SavedModel; 2],
    both: Combination,
    window_alone: Vec<Plane>,
) -> StoredZoneModel {
    let scheme = programs[0].scheme;
    let reading = Shown {
        reading: true,
        traces: Vec::new(),
    };
    let shown = Vec::from_iter((scheme != Scheme::Fused).then_some(reading));
    let members = MEMBERS.into_iter().zip(programs);
    let members = members.map(|(node, program)| Member {
        node: node.into(),
        program,
        shown: shown.clone(),
    });
    let deciders = vec![
        Decider {
            members: vec![0, 1],
            combination: both,
            macro_f1: Some(WHOLE_F1),
            mae: None,
        },
        Decider {
            members: vec![1],
            combination: Combination::Model(Model::Plain(Fitted::Linear(window_alone))),
            macro_f1: Some(WINDOW_F1),
            mae: None,
        },
    ];
    StoredZoneModel {
        id: id.into(),
        created: Timestamp::UNIX_EPOCH,
        tacit: String::new(),
        about: serde_json::Value::Null,
        zone: Zone::DEFAULT_NAME.into(),
        zone_model: ZoneModel {
            number: None,
            scheme,
            model: "lda".into(),
            classes: CLASSES.map(String::from).to_vec(),
            period: PERIOD,
            members: members.collect(),
            idle: vec![IDLE.into()],
            clock: Vec::new(),
            deciders,
            hold: Length::ZERO,
        },
    }
}
