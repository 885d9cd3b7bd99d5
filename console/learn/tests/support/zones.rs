//! Zone models that are simple enough to reason about.

use tacit_learn::fusion::{Combination, Decider, Member, Shown, ZoneModel};
use tacit_learn::{Fitted, Input, Model, Plane, SavedModel, Scheme};
use tacit_node::shewhart;
use tacit_protocol::Scale;
use tacit_protocol::program::ProgramKind;
use tacit_recording::Encoding;
use tacit_recording::time::Length;

/// How far a member's light may move before it transmits.
const BAND: f64 = 30.0;

/// Each member's share of the threshold.
const LEVEL: f64 = 100.0;

#[allow(dead_code, reason = "stand-ins have encodings of their own")]
pub fn two_lights(scheme: Scheme, period: Length) -> ZoneModel {
    let whole_units = Scale {
        step: 1,
        exponent: 0,
        offset: 0,
    };
    two_lights_in(Encoding::new(1, whole_units), scheme, period)
}

/// The second class holds where the mean light of `a` and `b` is over 100. `a` can tell that alone,
/// and `b` cannot. `c` is idle.
pub fn two_lights_in(encoding: Encoding, scheme: Scheme, period: Length) -> ZoneModel {
    let decider = |members: &[usize], macro_f1| Decider {
        members: members.to_vec(),
        combination: match scheme {
            Scheme::Fused => Combination::Sum,
            _ => mean_over(encoding.reading(LEVEL), members.len()),
        },
        macro_f1: Some(macro_f1),
        mae: None,
    };
    ZoneModel {
        scheme,
        model: "lda".to_owned(),
        classes: vec!["free".to_owned(), "in use".to_owned()],
        number: None,
        period,
        members: ["a", "b"]
            .map(|node| member(node, encoding, scheme, period))
            .into(),
        idle: vec!["c".to_owned()],
        clock: Vec::new(),
        deciders: vec![decider(&[0, 1], 0.95), decider(&[0], 0.8)],
        hold: Length::ZERO,
    }
}

fn mean_over(level: i16, members: usize) -> Combination {
    let plane = |weight: f64| Plane {
        weights: vec![weight / members as f64; members],
        bias: -weight * f64::from(level),
    };
    Combination::Model(Model::Plain(Fitted::Linear(vec![plane(0.0), plane(1.0)])))
}

fn member(node: &str, encoding: Encoding, scheme: Scheme, period: Length) -> Member {
    let light = Input {
        holds: None,
        name: "light".to_owned(),
        unit: String::new(),
        encoding,
    };
    let reading = Shown {
        reading: true,
        traces: Vec::new(),
    };
    Member {
        node: node.to_owned(),
        program: SavedModel {
            scheme,
            period,
            program: program(encoding, scheme),
            inputs: vec![light],
            ..SavedModel::full()
        },
        shown: Vec::from_iter((scheme != Scheme::Fused).then_some(reading)),
    }
}

fn program(encoding: Encoding, scheme: Scheme) -> Vec<u8> {
    let band = (BAND / encoding.resolution()) as u16;
    let mut program = Vec::new();
    match scheme {
        Scheme::Fused => {
            program.extend(ProgramKind::Part.header_2());
            // Planes for two classes, one channel and a dead band. The first class leads by
            // `LEVEL - light`.
            program.extend([0x02, 1, 0, 4, encoding.id, 0, 0]);
            program.extend(band.to_le_bytes());
            program.extend([0, 0]);
            program.extend(i32::from(encoding.reading(LEVEL)).to_le_bytes());
            program.extend((-1_i16).to_le_bytes());
        }
        Scheme::Shewhart => {
            program.extend(ProgramKind::Shewhart.header());
            program.extend(shewhart::entry(encoding.id, band));
        }
        _ => program.extend(ProgramKind::Full.header()),
    }
    program
}
