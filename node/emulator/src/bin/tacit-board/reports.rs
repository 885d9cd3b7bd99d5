//! What `--measure` and `--costs` print.

use std::process::ExitCode;

use tacit_board::{Costs, Image, workout};

/// Prints the image's flash and RAM, and fails if either is over its budget.
pub fn check_budgets(image: &Image) -> ExitCode {
    let flash = image.flash_bytes;
    let statics = image.static_bytes;
    let stack = workout::peak_stack_bytes(image);
    let ram = statics + stack;
    println!(
        "flash {flash} of {} B, RAM {ram} of {} B ({statics} static, {stack} stack)",
        Image::FLASH_BUDGET,
        Image::RAM_BUDGET
    );

    if flash > Image::FLASH_BUDGET || ram > Image::RAM_BUDGET {
        eprintln!(
            "error: the image is over its budget. \
             `avr-nm --size-sort -C` lists its largest parts"
        );
        return ExitCode::FAILURE;
    }
    ExitCode::SUCCESS
}

pub fn print_costs(image: &Image) {
    let costs = Costs::of(image);
    let mhz = image.mhz;
    println!("mhz,part,figure,value");
    println!("{mhz},chip,awake_ms,{:.2}", costs.awake_ms);
    println!("{mhz},chip,wake_ups,{:.1}", costs.wake_ups);
    println!("{mhz},history,awake_ms,{:.2}", costs.history_ms);
    println!("{mhz},history,move_ms,{:.2}", costs.history_move_ms);
    for sensor_costs in costs.sensors {
        let part = sensor_costs.sensor.name();
        println!("{mhz},{part},awake_ms,{:.2}", sensor_costs.awake_ms);
        println!("{mhz},{part},powered_ms,{:.0}", sensor_costs.powered_ms);
    }
    println!("{mhz},radio,ms_per_packet,{:.0}", costs.radio_ms_per_packet);
}
