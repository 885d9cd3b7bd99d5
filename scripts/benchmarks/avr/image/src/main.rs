//! Loads a model from flash as a node loads one from its EEPROM, and prints `@cycles:label` in hex for each row.
//!
//! The job lies at `JOB`: `length u16 | body | rows u16 | readings i16`. With a length of 0, it checks the
//! arithmetic's assembly instead, and prints `@trials:faults`.

#![no_std]
#![no_main]
#![feature(asm_experimental_arch)]

mod arithmetic;
mod chip;

use core::hint::black_box;

use chip::Flash;
use tacit_node::Inference;
use tacit_node::model::Classifier;
use tacit_protocol::MAX_CHANNELS;
use tacit_protocol::program::ProgramKind;

const JOB: u16 = 0x4000;

/// More than an EEPROM slot holds, for the peers' forests.
type Loaded = Classifier<1_100>;

#[inline(never)]
fn classify(model: &mut Loaded, readings: &[i16]) -> u8 {
    model.step(readings).answer.label.0
}

#[inline(never)]
fn do_nothing(_: &mut Loaded, _: &[i16]) -> u8 {
    0
}

#[inline(never)]
fn time(call: fn(&mut Loaded, &[i16]) -> u8, model: &mut Loaded, readings: &[i16]) -> (u32, u8) {
    chip::restart_timer();
    let label = call(model, readings);
    (chip::cycles(), label)
}

#[unsafe(no_mangle)]
extern "C" fn main() -> ! {
    static mut MODEL: Loaded = Loaded::EMPTY;
    // SAFETY: `main` runs once, and nothing else names the static.
    let model = unsafe { &mut *black_box(&raw mut MODEL) };
    let mut job = Flash(JOB);
    let length = job.word().into();
    if length == 0 {
        arithmetic::check();
    } else if model
        .load(ProgramKind::Classifier, length, |body| {
            body.fill_with(|| job.byte())
        })
        .is_ok()
    {
        let mut readings = [0; MAX_CHANNELS];
        let readings = &mut readings[..model.channels().len()];
        for _ in 0..job.word() {
            readings.fill_with(|| job.word().cast_signed());
            let (idle, _) = time(black_box(do_nothing), model, readings);
            let (busy, label) = time(black_box(classify), model, readings);
            chip::report(busy - idle, label.into());
        }
    }
    chip::halt()
}

#[panic_handler]
fn panic(_: &core::panic::PanicInfo) -> ! {
    chip::halt()
}
