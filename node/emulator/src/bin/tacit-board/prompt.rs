//! What a user types to the running board.

use std::ops::ControlFlow;
use std::time::Duration;

use clap::{Parser, value_parser};
use tacit_board::{Board, Health, Interrupts, Meter, Pulse, Sensor};
use tacit_sensors::atmega;

#[derive(Parser)]
#[command(multicall = true, help_template = "{subcommands}")]
enum Command {
    /// Someone comes in
    Enter,
    /// The room is empty again
    Leave,
    /// Set the temperature, in °C
    #[command(allow_negative_numbers = true)]
    Temperature { celsius: f64 },
    /// Set the relative humidity, in percent
    Humidity { percent: f64 },
    /// Set the light, in lux
    Light { lux: f64 },
    /// Set an analog input, from 0 to 1023
    Analog {
        #[arg(value_parser = value_parser!(u8).range(..8))]
        input: u8,
        #[arg(value_parser = value_parser!(u16).range(..1_024))]
        reading: u16,
    },
    /// Set a digital pin to 0 or 1
    Digital {
        #[arg(value_parser = parse_free_pin)]
        pin: u8,
        #[arg(value_parser = value_parser!(u8).range(..2))]
        level: u8,
    },
    /// Raise a digital pin for some milliseconds, as a contact that bounces
    Pulse {
        #[arg(value_parser = parse_free_pin)]
        pin: u8,
        #[arg(default_value_t = 50, value_parser = value_parser!(u32).range(5..))]
        ms: u32,
    },
    /// Set the chip's supply, from 1.8 to 5.5 V
    Supply {
        #[arg(value_name = "VOLTS", value_parser = parse_supply)]
        millivolts: u16,
    },
    /// Set how strongly the coordinator hears the XBee, from -102 to -26 dBm
    #[command(allow_negative_numbers = true)]
    Signal {
        #[arg(value_parser = value_parser!(i8).range(-102..=-26))]
        dbm: i8,
    },
    /// Take away the ds18b20, dht22 or bh1750
    Unplug { sensor: Sensor },
    /// Short a sensor's data line to ground
    Short { sensor: Sensor },
    /// Put a sensor back in order
    Plug { sensor: Sensor },
    /// Press the reset button
    Reset,
    /// Cut the power, and bring it back
    Power,
    /// Send the firmware into an endless loop
    Hang,
    /// Show where the time has gone since the last `meter`
    Meter,
    /// Stop the board
    Quit,
}

#[derive(Debug, thiserror::Error)]
#[error("the free pins are {free_pins:?}")]
struct NotAFreePin {
    free_pins: Vec<u8>,
}

fn parse_free_pin(text: &str) -> Result<u8, NotAFreePin> {
    let free_pins: Vec<u8> = (0..16)
        .filter(|pin| atmega::DIGITAL_PINS & (1 << pin) != 0)
        .collect();
    match text.parse() {
        Ok(pin) if free_pins.contains(&pin) => Ok(pin),
        _ => Err(NotAFreePin { free_pins }),
    }
}

#[derive(Debug, thiserror::Error)]
#[error("the chip runs on 1.8 to 5.5 V")]
struct NotASupply;

fn parse_supply(text: &str) -> Result<u16, NotASupply> {
    match text.parse::<f64>() {
        Ok(volts @ 1.8..=5.5) => Ok((volts * 1e3).round() as u16),
        _ => Err(NotASupply),
    }
}

/// Breaks at `quit`.
pub fn obey(line: &str, board: &mut Board) -> ControlFlow<()> {
    match Command::try_parse_from(line.split_whitespace()) {
        Ok(command) => execute(command, board)?,
        Err(_) if line.trim().is_empty() => {}
        Err(advice) => println!("{advice}"),
    }
    ControlFlow::Continue(())
}

fn execute(command: Command, board: &mut Board) -> ControlFlow<()> {
    let room = &mut board.room;
    match command {
        Command::Enter => room.set_occupied(true),
        Command::Leave => room.set_occupied(false),
        Command::Temperature { celsius } => room.celsius = celsius,
        Command::Humidity { percent } => room.humidity_percent = percent,
        Command::Light { lux } => room.lux = lux,
        Command::Analog { input, reading } => room.analog[usize::from(input)] = reading,
        Command::Digital { pin, level } => room.set_digital(pin, level == 1),
        Command::Pulse { pin, ms } => board.pulse(Pulse {
            pin,
            after: Duration::ZERO,
            length: Duration::from_millis(ms.into()),
            bounces: 5,
        }),
        Command::Supply { millivolts } => board.supply_mv = millivolts,
        Command::Signal { dbm } => match &mut board.xbee {
            Some(pair) => pair.signal_dbm = dbm,
            None => println!("This board has no XBee. Start it with --xbee 2."),
        },
        Command::Unplug { sensor } => room.set_health(sensor, Health::Unplugged),
        Command::Short { sensor } => room.set_health(sensor, Health::Shorted),
        Command::Plug { sensor } => room.set_health(sensor, Health::Working),
        Command::Reset => board.press_reset(),
        Command::Power => board.cycle_power(),
        Command::Hang => board.hang(Interrupts::On),
        Command::Meter => print_meter(&board.take_meter()),
        Command::Quit => return ControlFlow::Break(()),
    }
    ControlFlow::Continue(())
}

fn print_meter(meter: &Meter) {
    print_time("running", meter.running());
    print_time("idle", meter.idle());
    print_time("powered down", meter.powered_down());
    print_time("radio awake", meter.radio_awake());
    for sensor in Sensor::ALL {
        print_time(&format!("{} on", sensor.name()), meter.powered(sensor));
    }
    print_time("LED lit", meter.led_lit());
}

fn print_time(name: &str, time: Duration) {
    println!("{name:<12} {:>10.3} s", time.as_secs_f64());
}
