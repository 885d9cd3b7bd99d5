//! What is wired where.
//!
//! GPIO 9 and 2 must be high at reset, 11-17 carry the flash, and 18 and 19 are USB.

use embedded_hal::digital::{InputPin, OutputPin};
use esp_hal::Blocking;
use esp_hal::analog::adc::{Adc, AdcCalBasic, AdcPin};
use esp_hal::gpio::{DriveMode, Flex, Input, Output, OutputConfig, Pin};
use esp_hal::i2c::master::I2c;
use esp_hal::peripherals::{ADC1, GPIO0, GPIO1, USB_DEVICE};
use esp_hal::time::{Duration, Instant};
use tacit_net::station::Chip;
use tacit_sensors::{Supply, Wiring};

use crate::light_sleep;

/// The converter gives 12 bits, and a reading has 10.
const SURPLUS_ADC_BITS: u32 = 2;

/// A computer sends a start-of-frame every millisecond.
const USB_FRAME_WAIT_US: u32 = 2_500;

/// The factory's zero point. The converter clips before software could take the bias off.
type Calibration = AdcCalBasic<ADC1<'static>>;

pub struct Pins {
    pub adc: Adc<'static, ADC1<'static>, Blocking>,
    pub a0: AdcPin<GPIO0<'static>, ADC1<'static>, Calibration>,
    pub a1: AdcPin<GPIO1<'static>, ADC1<'static>, Calibration>,
    pub one_wire: Flex<'static>,
    pub dht: Flex<'static>,
    pub i2c: I2c<'static, Blocking>,
    pub dht_supply: Output<'static>,
    pub led: Output<'static>,
    pub d10: Input<'static>,
    pub may_sleep: bool,
}

/// A macro, so that it moves only its own fields out of the peripherals.
macro_rules! take {
    ($chip:ident) => {{
        use esp_hal::analog::adc::{Adc, AdcConfig, Attenuation};
        use esp_hal::gpio::{Input, InputConfig, Level, Output, OutputConfig, Pull};
        use esp_hal::i2c::master::{Config, I2c};

        let mut analog = AdcConfig::new();
        let i2c = I2c::new($chip.I2C0, Config::default()).expect("100 kHz is in range");
        $crate::pins::Pins {
            a0: analog.enable_pin_with_cal($chip.GPIO0, Attenuation::_11dB),
            a1: analog.enable_pin_with_cal($chip.GPIO1, Attenuation::_11dB),
            adc: Adc::new($chip.ADC1, analog),
            one_wire: $crate::pins::open_drain($chip.GPIO3),
            dht: $crate::pins::open_drain($chip.GPIO4),
            i2c: i2c.with_sda($chip.GPIO5).with_scl($chip.GPIO6),
            dht_supply: Output::new($chip.GPIO7, Level::Low, OutputConfig::default()),
            led: Output::new($chip.GPIO8, Level::High, OutputConfig::default()),
            d10: Input::new($chip.GPIO10, InputConfig::default().with_pull(Pull::Up)),
            may_sleep: false,
        }
    }};
}
pub(crate) use take;

/// With no pull-up of the chip's, which would feed a sensor that is off.
pub fn open_drain(pin: impl Pin + 'static) -> Flex<'static> {
    let mut line = Flex::new(pin);
    line.apply_output_config(&OutputConfig::default().with_drive_mode(DriveMode::OpenDrain));
    line.set_high();
    line.set_output_enable(true);
    line.set_input_enable(true);
    line
}

impl Wiring for Pins {
    const ANALOG_PINS: u8 = 0b11;
    const DIGITAL_PINS: u16 = 1 << 10;

    fn one_wire(&mut self) -> &mut (impl InputPin + OutputPin) {
        &mut self.one_wire
    }

    fn dht(&mut self) -> &mut (impl InputPin + OutputPin) {
        &mut self.dht
    }

    fn i2c(&mut self) -> &mut impl embedded_hal::i2c::I2c {
        &mut self.i2c
    }

    /// The other sensors stay on 3.3 V: idle, they draw less than the sleeping chip.
    fn power(&mut self, supply: Supply, on: bool) {
        if supply == Supply::Dht22 {
            self.dht_supply.set_level(on.into());
        }
    }

    fn analog(&mut self, input: u8) -> Option<i16> {
        let conversion = match input {
            0 => nb::block!(self.adc.read_oneshot(&mut self.a0)),
            _ => nb::block!(self.adc.read_oneshot(&mut self.a1)),
        };
        Some((conversion.ok()? >> SURPLUS_ADC_BITS).cast_signed())
    }

    /// There is only one.
    fn digital(&mut self, _pin: u8) -> bool {
        self.d10.is_high()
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
    /// GPIO 8 must not be pulled low at reset, so its LED hangs from 3.3 V.
    fn led(&mut self, on: bool) {
        self.led.set_level((!on).into());
    }

    fn is_plugged_in(&mut self) -> bool {
        let usb = USB_DEVICE::regs();
        usb.int_clr().write(|clear| clear.sof().clear_bit_by_one());
        esp_hal::rom::ets_delay_us(USB_FRAME_WAIT_US);
        usb.int_raw().read().sof().bit_is_set()
    }

    fn allow_light_sleep(&mut self, is_allowed: bool) {
        self.may_sleep = is_allowed;
    }

    fn random(&mut self) -> u32 {
        esp_hal::rng::Rng::new().random()
    }
}
