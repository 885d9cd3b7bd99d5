//! The ESP32-C3, on its own USB port.
//!
//! GPIO 9 and 2 must be high at reset, 11-17 carry the flash, and 18 and 19 are USB.

use embedded_io_async::{Read, Write};
use esp_hal::analog::adc::AdcCalBasic;
use esp_hal::gpio::Level;
use esp_hal::peripherals::{ADC1, GPIO0, GPIO1, RTC_TIMER, USB_DEVICE};
use esp_hal::rtc_cntl::SocResetReason;
use esp_hal::usb::usb_serial_jtag::UsbSerialJtag;
use tacit_net::station::UsbPort;
use tacit_protocol::uplink::{BoardKind, ResetCause};

pub const KIND: BoardKind = BoardKind::Esp32c3;

/// The numbers in the channels' names.
pub const ANALOG_INPUTS: [u8; 2] = [0, 1];
pub const DIGITAL_PIN: u8 = 10;

/// Only GPIO 0-5 can end a deep sleep, and none is free. These are the analog inputs too.
pub const PULSE_PINS: [u8; 2] = [0, 1];

pub type FirstAnalog = GPIO0<'static>;
pub type SecondAnalog = GPIO1<'static>;

/// GPIO 8 must not be pulled low at reset, so its LED hangs from 3.3 V.
pub const LED_ON: Level = Level::Low;

/// The factory's zero point. The converter clips before software could take the bias off.
pub type Calibration = AdcCalBasic<ADC1<'static>>;

/// The converter gives 12 bits.
pub const ANALOG_FULL_SCALE: u32 = 4_096;

/// A computer sends a start-of-frame every millisecond.
const USB_FRAME_WAIT_US: u32 = 2_500;

/// A macro, so that it moves only its own fields out of the peripherals.
macro_rules! take_pins {
    ($peripherals:ident) => {
        $crate::pins::Pinout {
            first_analog: $peripherals.GPIO0,
            second_analog: $peripherals.GPIO1,
            one_wire: $peripherals.GPIO3.into(),
            dht: $peripherals.GPIO4.into(),
            sda: $peripherals.GPIO5.into(),
            scl: $peripherals.GPIO6.into(),
            dht_supply: $peripherals.GPIO7.into(),
            led: $peripherals.GPIO8.into(),
            digital: $peripherals.GPIO10.into(),
        }
    };
}

macro_rules! take_usb {
    ($peripherals:ident) => {
        $crate::chip::open_usb($peripherals.USB_DEVICE)
    };
}
pub(crate) use {take_pins, take_usb};

pub fn open_usb(device: USB_DEVICE<'static>) -> (impl Read, impl Write) {
    UsbSerialJtag::new(device).into_async().split()
}

pub fn usb_port() -> UsbPort {
    let usb = USB_DEVICE::regs();
    usb.int_clr().write(|clear| clear.sof().clear_bit_by_one());
    esp_hal::rom::ets_delay_us(USB_FRAME_WAIT_US);
    if usb.int_raw().read().sof().bit_is_set() {
        UsbPort::Plugged
    } else {
        UsbPort::Unplugged
    }
}

/// The chip reports its reset pin as power-on.
pub fn reset_cause(reason: SocResetReason) -> ResetCause {
    match reason {
        SocResetReason::ChipPowerOn => ResetCause::PowerOn,
        SocResetReason::CoreUsbUart | SocResetReason::CoreUsbJtag => ResetCause::Pin,
        SocResetReason::SysBrownOut | SocResetReason::CorePwrGlitch => ResetCause::BrownOut,
        _ => ResetCause::Hang,
    }
}

/// The high and low words of the RTC timer, when it was last read.
pub fn latched_rtc_ticks() -> (u32, u32) {
    let timer = RTC_TIMER::regs();
    (
        timer.time_high0().read().bits(),
        timer.time_low0().read().bits(),
    )
}
