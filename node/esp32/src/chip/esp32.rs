//! The original ESP32, behind a board's USB-to-UART bridge.
//!
//! GPIO 0, 2, 5, 12 and 15 are read at reset, 6-11 carry the flash, a WROVER's memory takes 16 and
//! 17, and 34-39 are only inputs. Wi-Fi takes the second converter.

use embedded_io_async::{Read, Write};
use esp_hal::analog::adc::AdcCalLine;
use esp_hal::gpio::Level;
use esp_hal::peripherals::{ADC1, GPIO1, GPIO3, GPIO34, GPIO35, RTC_TIMER, UART0};
use esp_hal::rtc_cntl::SocResetReason;
use esp_hal::uart::{Config, Uart};
use tacit_net::station::UsbPort;
use tacit_protocol::frame::BAUD;
use tacit_protocol::uplink::{BoardKind, ResetCause};

pub const KIND: BoardKind = BoardKind::Esp32;

/// The numbers in the channels' names. The analog ones are those of the first converter's inputs.
pub const ANALOG_INPUTS: [u8; 2] = [6, 7];
pub const DIGITAL_PIN: u8 = 13;

/// Only RTC pins can end a deep sleep.
pub const PULSE_PINS: [u8; 2] = [25, 26];

pub type FirstAnalog = GPIO34<'static>;
pub type SecondAnalog = GPIO35<'static>;

/// Many boards have an LED from GPIO 2 to ground, and flashing needs that pin low.
pub const LED_ON: Level = Level::High;

/// The reference voltage differs by a tenth between chips. This gives millivolts.
pub type Calibration = AdcCalLine<ADC1<'static>>;
pub const ANALOG_FULL_SCALE: u32 = 3_300;

/// A macro, so that it moves only its own fields out of the peripherals.
macro_rules! take_pins {
    ($peripherals:ident) => {
        $crate::pins::Pinout {
            first_analog: $peripherals.GPIO34,
            second_analog: $peripherals.GPIO35,
            one_wire: $peripherals.GPIO18.into(),
            dht: $peripherals.GPIO4.into(),
            sda: $peripherals.GPIO21.into(),
            scl: $peripherals.GPIO22.into(),
            dht_supply: $peripherals.GPIO19.into(),
            led: $peripherals.GPIO2.into(),
            digital: $peripherals.GPIO13.into(),
        }
    };
}

macro_rules! take_usb {
    ($peripherals:ident) => {
        $crate::chip::open_usb($peripherals.UART0, $peripherals.GPIO3, $peripherals.GPIO1)
    };
}
pub(crate) use {take_pins, take_usb};

pub fn open_usb(
    uart: UART0<'static>,
    rx: GPIO3<'static>,
    tx: GPIO1<'static>,
) -> (impl Read, impl Write) {
    let uart = Uart::new(uart, Config::default().with_baudrate(BAUD));
    let uart = uart.expect("the rate is in range");
    uart.with_rx(rx).with_tx(tx).into_async().split()
}

pub fn usb_port() -> UsbPort {
    UsbPort::Unknown
}

/// The chip reports its reset pin as power-on.
pub fn reset_cause(reason: SocResetReason) -> ResetCause {
    match reason {
        SocResetReason::ChipPowerOn => ResetCause::PowerOn,
        SocResetReason::SysBrownOut => ResetCause::BrownOut,
        _ => ResetCause::Hang,
    }
}

/// The high and low words of the RTC timer, when it was last read.
pub fn latched_rtc_ticks() -> (u32, u32) {
    let timer = RTC_TIMER::regs();
    (timer.time1().read().bits(), timer.time0().read().bits())
}
