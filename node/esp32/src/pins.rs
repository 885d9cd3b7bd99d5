//! The sensors' lines and the LED, as the drivers use them.

use embedded_hal::digital::{InputPin, OutputPin};
use esp_hal::Blocking;
use esp_hal::analog::adc::{Adc, AdcCalLine, AdcConfig, AdcPin, Attenuation};
use esp_hal::gpio::{
    AnyPin, DriveMode, Flex, Input, InputConfig, Level, Output, OutputConfig, Pull,
};
use esp_hal::i2c::master::{Config, I2c};
use esp_hal::peripherals::{ADC1, I2C0};
use esp_hal::time::{Duration, Instant};
use tacit_net::station::{Chip, UsbPort};
use tacit_protocol::uplink::BoardKind;
use tacit_sensors::{Supply, Wiring};

use crate::pulse_latch::PulseLatch;
use crate::{chip, light_sleep};

/// A reading has 10 bits.
const ANALOG_STEPS: u32 = 1_024;

/// What is wired where. Each chip's file fills it in.
pub struct Pinout {
    pub first_analog: chip::FirstAnalog,
    pub second_analog: chip::SecondAnalog,
    pub one_wire: AnyPin<'static>,
    pub dht: AnyPin<'static>,
    pub sda: AnyPin<'static>,
    pub scl: AnyPin<'static>,
    pub dht_supply: AnyPin<'static>,
    pub led: AnyPin<'static>,
    pub digital: AnyPin<'static>,
}

type Analog<P> = AdcPin<P, ADC1<'static>, chip::Calibration>;

pub struct Pins {
    adc: Adc<'static, ADC1<'static>, Blocking>,
    first_analog: Analog<chip::FirstAnalog>,
    second_analog: Analog<chip::SecondAnalog>,
    /// The second analog pin again, in millivolts. The C3 has no other to spare.
    battery: AdcPin<chip::SecondAnalog, ADC1<'static>, AdcCalLine<ADC1<'static>>>,
    one_wire: Flex<'static>,
    dht: Flex<'static>,
    i2c: I2c<'static, Blocking>,
    dht_supply: Output<'static>,
    led: Output<'static>,
    digital: Input<'static>,
    pulses: [PulseLatch; 2],
    may_sleep: bool,
}

impl Pins {
    pub fn new(pinout: Pinout, adc: ADC1<'static>, i2c: I2C0<'static>) -> Self {
        // Before the converter takes its pins, which on a C3 are the same.
        let pulses = chip::PULSE_PINS.map(PulseLatch::new);
        let mut analog = AdcConfig::new();
        let i2c = I2c::new(i2c, Config::default()).expect("100 kHz is in range");
        // SAFETY: both only name an input of the converter, with the same attenuation.
        let battery = unsafe { pinout.second_analog.clone_unchecked() };
        Self {
            battery: analog.enable_pin_with_cal(battery, Attenuation::_11dB),
            first_analog: analog.enable_pin_with_cal(pinout.first_analog, Attenuation::_11dB),
            second_analog: analog.enable_pin_with_cal(pinout.second_analog, Attenuation::_11dB),
            adc: Adc::new(adc, analog),
            one_wire: open_drain(pinout.one_wire),
            dht: open_drain(pinout.dht),
            i2c: i2c.with_sda(pinout.sda).with_scl(pinout.scl),
            dht_supply: Output::new(pinout.dht_supply, Level::Low, OutputConfig::default()),
            led: Output::new(pinout.led, !chip::LED_ON, OutputConfig::default()),
            digital: Input::new(pinout.digital, InputConfig::default().with_pull(Pull::Up)),
            pulses,
            may_sleep: false,
        }
    }

    pub fn let_pulses_end_deep_sleep(&mut self) {
        for latch in &mut self.pulses {
            latch.watch_in_deep_sleep();
        }
    }
}

/// With no pull-up of the chip's, which would feed a sensor that is off.
fn open_drain(pin: AnyPin<'static>) -> Flex<'static> {
    let mut line = Flex::new(pin);
    line.apply_output_config(&OutputConfig::default().with_drive_mode(DriveMode::OpenDrain));
    line.set_high();
    line.set_output_enable(true);
    line.set_input_enable(true);
    line
}

impl Wiring for Pins {
    const ANALOG_PINS: u8 = (1 << chip::ANALOG_INPUTS[0]) | (1 << chip::ANALOG_INPUTS[1]);
    const DIGITAL_PINS: u16 = 1 << chip::DIGITAL_PIN;

    fn one_wire(&mut self) -> &mut (impl InputPin + OutputPin) {
        &mut self.one_wire
    }

    fn dht(&mut self) -> &mut (impl InputPin + OutputPin) {
        &mut self.dht
    }

    fn i2c(&mut self) -> &mut impl embedded_hal::i2c::I2c {
        &mut self.i2c
    }

    /// The other sensors stay on 3.3 V: an SCD4x must, and the rest draw less than the sleeping chip.
    fn power(&mut self, supply: Supply, on: bool) {
        if supply == Supply::Dht22 {
            self.dht_supply.set_level(on.into());
        }
    }

    fn analog(&mut self, input: u8) -> Option<i16> {
        let conversion = if input == chip::ANALOG_INPUTS[0] {
            nb::block!(self.adc.read_oneshot(&mut self.first_analog))
        } else {
            nb::block!(self.adc.read_oneshot(&mut self.second_analog))
        };
        let steps = u32::from(conversion.ok()?) * ANALOG_STEPS / chip::ANALOG_FULL_SCALE;
        Some(steps.min(ANALOG_STEPS - 1) as i16)
    }

    /// There is only one.
    fn digital(&mut self, _pin: u8) -> bool {
        self.digital.is_high()
    }

    fn pulse_input_left(&mut self, input: u8, is_high: bool) -> bool {
        self.pulses[usize::from(input)].has_left(is_high.into())
    }

    fn ignore_pulse_input(&mut self, input: u8) {
        self.pulses[usize::from(input)].ignore();
    }

    fn delay_us(&mut self, us: u16) {
        esp_hal::rom::ets_delay_us(us.into());
    }

    fn pause_ms(&mut self, ms: u16) {
        // Wi-Fi's own threads run meanwhile.
        let wait = || esp_rtos::CurrentThreadHandle::get().delay(Duration::from_millis(ms.into()));
        if self.may_sleep {
            light_sleep::during(wait);
        } else {
            wait();
        }
    }

    fn now_ms(&mut self) -> u32 {
        Instant::now().duration_since_epoch().as_millis() as u32
    }

    fn uninterrupted<R>(&mut self, work: impl FnOnce(&mut Self) -> R) -> R {
        critical_section::with(|_| work(self))
    }
}

impl Chip for Pins {
    const KIND: BoardKind = chip::KIND;

    fn led(&mut self, on: bool) {
        self.led
            .set_level(if on { chip::LED_ON } else { !chip::LED_ON });
    }

    fn usb_port(&mut self) -> UsbPort {
        chip::usb_port()
    }

    fn allow_light_sleep(&mut self, is_allowed: bool) {
        self.may_sleep = is_allowed;
    }

    fn battery_pin_mv(&mut self) -> Option<u16> {
        nb::block!(self.adc.read_oneshot(&mut self.battery)).ok()
    }

    fn random(&mut self) -> u32 {
        esp_hal::rng::Rng::new().random()
    }
}
