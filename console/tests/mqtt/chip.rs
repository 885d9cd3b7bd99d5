//! An ESP32's surroundings on the host: a light on A0, a pseudo-terminal for USB, and real TCP.

use std::convert::Infallible;
use std::io;
use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicI8, AtomicI16, AtomicU16, AtomicUsize};
use std::thread::{self, JoinHandle};
use std::time::{Duration, Instant};

use embedded_hal::digital::{self, InputPin, OutputPin};
use embedded_hal::i2c::{self, I2c};
use embedded_io_adapters::tokio_1::FromTokio;
use embedded_io_async::{Read, Write};
use serialport::{SerialPort, TTYPort};
use tacit_net::station::{self, Chip, Kept, Network, SignalMeter, Slots, Start, UsbPort};
use tacit_protocol::uplink::{BoardKind, ResetCause};
use tacit_sensors::{Supply, Wiring};

use crate::flash::Flash;

pub const SSID: &str = "Lab";
pub const WIFI_PASSWORD: &str = "wifi-secret";

/// The loopback address, under a name that `tacit provision` takes for another machine.
pub const BROKER_HOST: &str = "broker.test";

/// What a test sets around the chip, and what it counts.
#[derive(Default)]
pub struct Bench {
    pub light: AtomicI16,
    pub battery_pin_mv: AtomicU16,
    pub signal_dbm: AtomicI8,
    pub is_on_battery: AtomicBool,
    pub joins: AtomicUsize,
    pub sleeps: AtomicUsize,
    is_power_cut: AtomicBool,
}

impl Bench {
    /// Runs the firmware on a thread, which ends after [`Self::cut_power`].
    pub fn power_on(self: &Arc<Self>, flash: &Flash, usb: &TTYPort) -> JoinHandle<()> {
        self.is_power_cut.store(false, Relaxed);
        let bench = Arc::clone(self);
        let flash = flash.clone();
        let usb = usb.try_clone_native().unwrap();
        thread::spawn(move || {
            let runtime = tokio::runtime::Builder::new_current_thread()
                .enable_all()
                .build()
                .unwrap();
            runtime.block_on(async {
                tokio::select! {
                    () = bench.wake_and_sleep(&flash, &usb) => {}
                    () = bench.power_cut() => {}
                }
            });
        })
    }

    pub fn cut_power(&self) {
        self.is_power_cut.store(true, Relaxed);
    }

    async fn power_cut(&self) {
        while !self.is_power_cut.load(Relaxed) {
            tokio::time::sleep(Duration::from_millis(20)).await;
        }
    }

    /// Only `Kept` and the flash live through a sleep.
    async fn wake_and_sleep(self: &Arc<Self>, flash: &Flash, usb: &TTYPort) {
        let mut kept = Kept::OFF;
        let mut start = Start::Reset(ResetCause::PowerOn);
        loop {
            let sleep_ms = station::run(
                &mut kept,
                start,
                &mut Host::on(self),
                &mut Slots::new(flash.clone(), 0),
                &mut Host::on(self),
                (Usb::on(usb), Usb::on(usb)),
            )
            .await;
            self.sleeps.fetch_add(1, Relaxed);
            let stopped = Instant::now();
            tokio::time::sleep(Duration::from_millis(sleep_ms.into())).await;
            let after_ms = stopped.elapsed().as_millis() as u32;
            start = Start::Wake { after_ms };
        }
    }
}

/// Pulled-up lines with nothing on them.
struct IdleLines;

impl digital::ErrorType for IdleLines {
    type Error = Infallible;
}

impl InputPin for IdleLines {
    fn is_high(&mut self) -> Result<bool, Infallible> {
        Ok(true)
    }

    fn is_low(&mut self) -> Result<bool, Infallible> {
        Ok(false)
    }
}

impl OutputPin for IdleLines {
    fn set_low(&mut self) -> Result<(), Infallible> {
        Ok(())
    }

    fn set_high(&mut self) -> Result<(), Infallible> {
        Ok(())
    }
}

impl i2c::ErrorType for IdleLines {
    type Error = i2c::ErrorKind;
}

impl I2c for IdleLines {
    fn transaction(
        &mut self,
        _address: u8,
        _operations: &mut [i2c::Operation],
    ) -> Result<(), Self::Error> {
        Err(i2c::ErrorKind::Other)
    }
}

/// The chip, its pins and its Wi-Fi.
struct Host {
    bench: Arc<Bench>,
    lines: IdleLines,
}

impl Host {
    fn on(bench: &Arc<Bench>) -> Self {
        Self {
            bench: Arc::clone(bench),
            lines: IdleLines,
        }
    }
}

impl Wiring for Host {
    const ANALOG_PINS: u8 = 1;
    const DIGITAL_PINS: u16 = 0;

    fn one_wire(&mut self) -> &mut (impl InputPin + OutputPin) {
        &mut self.lines
    }

    fn dht(&mut self) -> &mut (impl InputPin + OutputPin) {
        &mut self.lines
    }

    fn i2c(&mut self) -> &mut impl I2c {
        &mut self.lines
    }

    fn power(&mut self, _supply: Supply, _on: bool) {}

    fn analog(&mut self, _input: u8) -> Option<i16> {
        Some(self.bench.light.load(Relaxed))
    }

    fn pulse_input_left(&mut self, _input: u8, _is_high: bool) -> bool {
        false
    }

    fn ignore_pulse_input(&mut self, _input: u8) {}

    fn digital(&mut self, _pin: u8) -> bool {
        false
    }

    fn delay_us(&mut self, _us: u16) {}

    fn pause_ms(&mut self, _ms: u16) {}

    fn now_ms(&mut self) -> u32 {
        embassy_time::Instant::now().as_millis() as u32
    }

    fn uninterrupted<R>(&mut self, work: impl FnOnce(&mut Self) -> R) -> R {
        work(self)
    }
}

impl Chip for Host {
    const KIND: BoardKind = BoardKind::Esp32c3;

    fn led(&mut self, _on: bool) {}

    fn usb_port(&mut self) -> UsbPort {
        if self.bench.is_on_battery.load(Relaxed) {
            UsbPort::Unplugged
        } else {
            UsbPort::Plugged
        }
    }

    fn allow_light_sleep(&mut self, _is_allowed: bool) {}

    fn battery_pin_mv(&mut self) -> Option<u16> {
        Some(self.bench.battery_pin_mv.load(Relaxed))
    }

    /// The worst that a generator could do.
    fn random(&mut self) -> u32 {
        0
    }
}

impl Network for Host {
    async fn join(&mut self, ssid: &str, password: &str) -> bool {
        self.bench.joins.fetch_add(1, Relaxed);
        ssid == SSID && password == WIFI_PASSWORD
    }

    async fn connect(
        &mut self,
        host: &str,
        port: u16,
    ) -> Option<(impl Read + Write, impl SignalMeter)> {
        assert_eq!(host, BROKER_HOST);
        let socket = tokio::net::TcpStream::connect(("127.0.0.1", port)).await;
        let meter = || Some(self.bench.signal_dbm.load(Relaxed));
        Some((FromTokio::new(socket.ok()?), meter))
    }
}

struct Usb(TTYPort);

impl Usb {
    fn on(port: &TTYPort) -> Self {
        Self(port.try_clone_native().unwrap())
    }
}

impl embedded_io_async::ErrorType for Usb {
    type Error = io::Error;
}

impl Read for Usb {
    async fn read(&mut self, bytes: &mut [u8]) -> io::Result<usize> {
        while self.0.bytes_to_read()? == 0 {
            embassy_time::Timer::after_millis(10).await;
        }
        io::Read::read(&mut self.0, bytes)
    }
}

impl Write for Usb {
    async fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        io::Write::write(&mut self.0, bytes)
    }

    async fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}
