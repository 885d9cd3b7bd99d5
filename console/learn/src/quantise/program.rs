//! Puts a classifier's program together, and takes it apart. `tacit_node::model` has the format.

use tacit_node::model::{Kernel, Model};
use tacit_node::settle::{Rule, Trace};
use tacit_protocol::CLOCK_CHANNEL;
use tacit_protocol::program::{self, FORMAT_2, HEADER_BYTES, ProgramKind};

use super::QuantiseError;

/// What each family's encoder makes.
pub struct Encoded {
    pub kernel: Kernel,
    pub parameters: Vec<u8>,
}

pub struct Parts<'a> {
    pub kernel: Kernel,
    pub classes: u8,
    /// Of the channels.
    pub ids: &'a [u8],
    pub traces: &'a [u8],
    pub rule: &'a Rule,
    pub parameters: &'a [u8],
}

impl Parts<'_> {
    pub fn assemble(&self) -> Vec<u8> {
        // A node takes the bytes that a rule lacks for zeros.
        let mut rule = self.rule.to_bytes().to_vec();
        while rule.last() == Some(&0) {
            rule.pop();
        }

        let mut program = self.header().to_vec();
        program.push((self.kernel as u8) << 4 | self.classes);
        program.push(self.ids.len() as u8);
        program.push((self.traces.len() / Trace::BYTES) as u8);
        program.push(rule.len() as u8);
        program.extend(self.ids);
        program.extend(self.traces);
        program.extend(rule);
        program.extend(self.parameters);
        program
    }

    /// The oldest format that holds the model, so that as many nodes as possible take it.
    fn header(&self) -> [u8; HEADER_BYTES] {
        if any_lasts(self.traces) || self.ids.ends_with(&[CLOCK_CHANNEL]) {
            ProgramKind::Classifier.header_2()
        } else {
            ProgramKind::Classifier.header()
        }
    }
}

/// Checks a program as a node would.
pub fn parse(program: &[u8]) -> Result<Model<'_>, QuantiseError> {
    program::split(program)
        .filter(|&(kind, _)| kind.has_kernel())
        .and_then(|(_, body)| Model::parse(body))
        .ok_or(QuantiseError::NotAClassifier)
}

/// Whether it is a classifier whose last channel is the clock.
pub fn reads_clock(program: &[u8]) -> bool {
    program.starts_with(&[FORMAT_2])
        && parse(program).is_ok_and(|model| model.channels().ends_with(&[CLOCK_CHANNEL]))
}

/// Whether it is a classifier with an average that outlasts a short pause.
pub fn has_lasting_trace(program: &[u8]) -> bool {
    parse(program).is_ok_and(|model| any_lasts(model.traces()))
}

fn any_lasts(traces: &[u8]) -> bool {
    traces_from_bytes(traces).any(|trace| trace.form.is_lasting())
}

/// The same model under another rule.
pub fn with_rule(program: &[u8], rule: &Rule) -> Result<Vec<u8>, QuantiseError> {
    let model = parse(program)?;
    let parts = Parts {
        kernel: model.kernel(),
        classes: model.classes(),
        ids: model.channels(),
        traces: model.traces(),
        rule,
        parameters: model.parameters(),
    };
    Ok(parts.assemble())
}

/// The same model as a part of a larger one, whose `rule` is a [dead band](Rule::dead_band).
pub fn as_part(program: &[u8], rule: &Rule) -> Result<Vec<u8>, QuantiseError> {
    let mut part = with_rule(program, rule)?;
    part[..HEADER_BYTES].copy_from_slice(&ProgramKind::Part.header_2());
    Ok(part)
}

/// The same model with margins up to eight times as large, and how many times. A [number's
/// range](crate::NumberScale) then fills the 16 bits of a margin, so the kernel's saturation cuts a
/// number to its range, and what wanders below "nobody" is not worth a packet.
pub fn magnified(program: &[u8]) -> Result<(Vec<u8>, f64), QuantiseError> {
    const MOST_DOUBLINGS: u8 = 3;

    let model = parse(program)?;
    let mut magnified = program.to_vec();
    let parameters = &mut magnified[program.len() - model.parameters().len()..];
    let factor = match (model.kernel(), parameters) {
        (Kernel::Planes | Kernel::Pairs, [extra_bits, ..]) => {
            let doublings = MOST_DOUBLINGS.min(*extra_bits);
            *extra_bits -= doublings;
            f64::from(1 << doublings)
        }
        (Kernel::Trees, [low, high, ..]) => {
            let gain = i16::from_le_bytes([*low, *high]);
            let larger = gain.saturating_mul(1 << MOST_DOUBLINGS);
            [*low, *high] = larger.to_le_bytes();
            f64::from(larger) / f64::from(gain)
        }
        _ => 1.0,
    };
    Ok((magnified, factor))
}

pub fn traces_to_bytes(traces: &[Trace]) -> Vec<u8> {
    traces.iter().flat_map(|trace| trace.to_bytes()).collect()
}

pub fn traces_from_bytes(bytes: &[u8]) -> impl Iterator<Item = Trace> {
    let (traces, _) = bytes.as_chunks();
    traces.iter().copied().map(Trace::from_bytes)
}
