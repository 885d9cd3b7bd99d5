//! What a user types to the running board.

use clap::{Parser, value_parser};
use tacit_board::{Board, Health, Sensor};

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
        #[arg(value_parser = free_pin)]
        pin: u8,
        #[arg(value_parser = value_parser!(u8).range(..2))]
        level: u8,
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

fn free_pin(text: &str) -> Result<u8, String> {
    let pins: Vec<u8> = (0..16)
        .filter(|pin| tacit_sensors::atmega::DIGITAL_PINS >> pin & 1 != 0)
        .collect();
    text.parse()
        .ok()
        .filter(|pin| pins.contains(pin))
        .ok_or_else(|| format!("the free pins are {pins:?}"))
}

/// False after `quit`.
pub fn obey(line: &str, board: &mut Board) -> bool {
    let room = &mut board.room;
    match Command::try_parse_from(line.split_whitespace()) {
        Err(_) if line.trim().is_empty() => {}
        Err(advice) => println!("{advice}"),
        Ok(Command::Enter) => room.set_occupied(true),
        Ok(Command::Leave) => room.set_occupied(false),
        Ok(Command::Temperature { celsius }) => room.celsius = celsius,
        Ok(Command::Humidity { percent }) => room.humidity_percent = percent,
        Ok(Command::Light { lux }) => room.lux = lux,
        Ok(Command::Analog { input, reading }) => room.analog[usize::from(input)] = reading,
        Ok(Command::Digital { pin, level }) => room.set_digital(pin, level == 1),
        Ok(Command::Unplug { sensor }) => room.set_health(sensor, Health::Unplugged),
        Ok(Command::Short { sensor }) => room.set_health(sensor, Health::Shorted),
        Ok(Command::Plug { sensor }) => room.set_health(sensor, Health::Sound),
        Ok(Command::Reset) => board.press_reset(),
        Ok(Command::Power) => board.cycle_power(),
        Ok(Command::Hang) => board.hang(true),
        Ok(Command::Meter) => show_meter(board),
        Ok(Command::Quit) => return false,
    }
    true
}

fn show_meter(board: &mut Board) {
    let meter = board.take_meter();
    let times = [
        ("running", meter.running()),
        ("idle", meter.idle()),
        ("powered down", meter.powered_down()),
        ("radio awake", meter.radio_awake()),
        ("DS18B20 on", meter.powered(Sensor::Ds18b20)),
        ("DHT22 on", meter.powered(Sensor::Dht22)),
        ("BH1750 on", meter.powered(Sensor::Bh1750)),
        ("LED lit", meter.led_lit()),
    ];
    times
        .iter()
        .for_each(|(name, time)| println!("{name:<12} {:>10.3} s", time.as_secs_f64()));
}
