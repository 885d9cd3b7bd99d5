//! A binary plane under a rule takes a short cut, which must give the labels of the long way.

use fastrand::Rng;
use tacit_node::Inference;
use tacit_node::model::planes::GRADED;
use tacit_node::model::{Classifier, Model};
use tacit_node::settle::{Evidence, Memory, Rule, Trace};
use tacit_protocol::program::ProgramKind;
use tacit_protocol::{Label, MAX_FEATURES};

const CHANNELS: usize = 3;

/// Small as often as large.
fn any_size(random: &mut Rng, most_bits: u32) -> i16 {
    random.i16(..) >> random.u32(16 - most_bits..16)
}

fn any_body(random: &mut Rng) -> Vec<u8> {
    let traces = random.u8(..3);
    let mut body = vec![0x12, CHANNELS as u8, traces, Rule::BYTES as u8, 1, 2, 3];
    for source in 0..traces {
        let any = Trace::from_bytes(random.u32(..).to_le_bytes());
        body.extend(Trace { source, ..any }.to_bytes());
    }
    let rule = Rule {
        patience: random.u16(..20),
        threshold: any_size(random, 12).unsigned_abs(),
        ..Rule::from_bytes(&std::array::from_fn(|_| random.u8(..)))
    };
    body.extend(rule.to_bytes());

    let extra_bits = random.u8(..16);
    let grading = if random.bool() { GRADED } else { 0 };
    body.extend([extra_bits, grading | random.u8(..12)]);
    body.extend(i32::from(any_size(random, 16)).to_le_bytes());
    for _ in 0..CHANNELS + usize::from(traces) {
        body.extend(any_size(random, 14).to_le_bytes());
    }
    body
}

#[test]
fn it_gives_the_labels_of_a_verdict_and_its_evidence() {
    let mut random = Rng::with_seed(1);
    let mut overruled = 0;
    for _ in 0..1000 {
        let body = any_body(&mut random);
        let mut node = Classifier::<64>::EMPTY;
        let fill = |memory: &mut [u8]| memory.copy_from_slice(&body);
        node.load(ProgramKind::Classifier, body.len(), fill)
            .unwrap();

        let model = Model::parse(&body).unwrap();
        let mut memory = Memory::EMPTY;
        let mut evidence = Evidence::EMPTY;
        let mut features = [0; MAX_FEATURES];
        for _ in 0..200 {
            if random.u8(..50) == 0 {
                node.resume();
                memory.resume();
                evidence.restart();
            }
            features[random.usize(..CHANNELS)] = any_size(&mut random, 16);
            memory.step(model.traces(), CHANNELS, &mut features);
            let verdict = model.judge(&features);
            let margin = |rival, held| verdict.margin(rival, held);
            let label = evidence.step(&model.rule(), 2, verdict.winner(), margin);

            let step = node.step(&features[..CHANNELS]);
            assert_eq!(step.answer.label, Label(label), "{body:02x?}");
            overruled += usize::from(label != verdict.winner());
        }
    }
    assert!(
        overruled > 10_000,
        "the rules decided only {overruled} labels"
    );
}
