//! Loads a model from flash as a node loads one from its EEPROM, and prints `@cycles:label` in hex
//! for each row.
//!
//! The job lies at `JOB_ADDRESS`: `length u16 | kind u8 | body | rows u16 | readings i16`. With a
//! length of 0, it checks the arithmetic's assembly instead, and prints `@trials:faults`.

#![no_std]
#![no_main]
#![feature(asm_experimental_arch)]

mod arithmetic;
mod chip;

use core::hint::black_box;

use tacit_node::Inference;
use tacit_node::model::Classifier;
use tacit_protocol::program::ProgramKind;
use tacit_protocol::{Label, MAX_CHANNELS};

use crate::chip::Flash;

const JOB_ADDRESS: u16 = 0x4000;

/// More than an EEPROM slot holds, for the peers' forests.
type Model = Classifier<1_100>;

#[inline(never)]
fn classify(model: &mut Model, readings: &[i16]) -> Label {
    model.step(readings).answer.label
}

#[inline(never)]
fn do_nothing(_: &mut Model, _: &[i16]) -> Label {
    Label(0)
}

#[inline(never)]
fn time(
    call: fn(&mut Model, &[i16]) -> Label,
    model: &mut Model,
    readings: &[i16],
) -> (u32, Label) {
    chip::restart_timer();
    let label = call(model, readings);
    (chip::cycles(), label)
}

#[unsafe(no_mangle)]
extern "C" fn main() -> ! {
    static mut MODEL: Model = Model::EMPTY;
    // SAFETY: `main` runs once, and nothing else names the static.
    let model = unsafe { &mut *black_box(&raw mut MODEL) };

    let mut job = Flash::starting_at(JOB_ADDRESS);
    match job.word() {
        0 => arithmetic::check(),
        length => time_rows(model, length.into(), &mut job),
    }
    chip::halt()
}

/// Prints nothing if the model is refused.
fn time_rows(model: &mut Model, length: usize, job: &mut Flash) {
    let Some(kind) = ProgramKind::from_code(job.byte()) else {
        return;
    };
    let read_body = |body: &mut [u8]| body.fill_with(|| job.byte());
    if model.load(kind, length, read_body).is_err() {
        return;
    }

    let mut readings = [0; MAX_CHANNELS];
    let readings = &mut readings[..model.channels().len()];
    let rows = job.word();
    for _ in 0..rows {
        readings.fill_with(|| job.word().cast_signed());
        let (idle_cycles, _) = time(black_box(do_nothing), model, readings);
        let (busy_cycles, Label(label)) = time(black_box(classify), model, readings);
        chip::report(busy_cycles - idle_cycles, label.into());
    }
}

#[panic_handler]
fn panic(_: &core::panic::PanicInfo) -> ! {
    chip::halt()
}
