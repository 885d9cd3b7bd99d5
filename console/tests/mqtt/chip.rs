//! An ESP32's surroundings on the host: NOR flash, a light on A0, a pseudo-terminal for USB, and real TCP.

use std::convert::Infallible;
use std::io;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicI16, AtomicUsize};
use std::sync::{Arc, Mutex};
use std::time::Duration;

use embedded_hal::digital::{self, InputPin, OutputPin};
use embedded_hal::i2c::{self, I2c};
use embedded_io_adapters::tokio_1::FromTokio;
use embedded_io_async::{Read, Write};
use embedded_storage::nor_flash::{
    ErrorType, MultiwriteNorFlash, NorFlash, NorFlashErrorKind, ReadNorFlash,
};
use serialport::{SerialPort, TTYPort};
use tacit_net::station::{self, Chip, FLASH_BYTES, Kept, Network, Slots};
use tacit_protocol::uplink::ResetCause;
use tacit_sensors::{Supply, Wiring};

/// Writing only clears bits. Once `budget` steps are spent, the power is off, and the last step is half done.
#[derive(Clone)]
pub struct Flash {
    pub bytes: Arc<Mutex<Vec<u8>>>,
    pub budget: Arc<AtomicUsize>,
}

impl Flash {
    pub fn holding(bytes: Vec<u8>, budget: usize) -> Self {
        Self {
            bytes: Arc::new(Mutex::new(bytes)),
            budget: Arc::new(budget.into()),
        }
    }

    pub fn erased() -> Self {
        Self::holding(vec![0xFF; FLASH_BYTES as usize], usize::MAX)
    }

    fn step(
        &self,
        start: u32,
        length: usize,
        change: impl Fn(usize, u8) -> u8,
    ) -> Result<(), NorFlashErrorKind> {
        let left = self
            .budget
            .load(Relaxed)
            .checked_sub(1)
            .ok_or(NorFlashErrorKind::Other)?;
        self.budget.store(left, Relaxed);
        // From the end, so that half an erase reaches a header's generation before its length.
        let untouched = if left == 0 { (length / 2).min(6) } else { 0 };
        let mut bytes = self.bytes.lock().unwrap();
        let touched = bytes[start as usize..][..length]
            .iter_mut()
            .enumerate()
            .skip(untouched);
        touched
            .take(if left == 0 { 1 } else { length })
            .for_each(|(at, byte)| *byte = change(at, *byte));
        Ok(())
    }
}

impl ErrorType for Flash {
    type Error = NorFlashErrorKind;
}

impl ReadNorFlash for Flash {
    const READ_SIZE: usize = 1;

    fn read(&mut self, offset: u32, bytes: &mut [u8]) -> Result<(), Self::Error> {
        bytes.copy_from_slice(&self.bytes.lock().unwrap()[offset as usize..][..bytes.len()]);
        Ok(())
    }

    fn capacity(&self) -> usize {
        FLASH_BYTES as usize
    }
}

impl NorFlash for Flash {
    const WRITE_SIZE: usize = 4;
    const ERASE_SIZE: usize = 4_096;

    fn erase(&mut self, from: u32, to: u32) -> Result<(), Self::Error> {
        embedded_storage::nor_flash::check_erase(self, from, to).unwrap();
        self.step(from, (to - from) as usize, |_, _| 0xFF)
    }

    fn write(&mut self, offset: u32, bytes: &[u8]) -> Result<(), Self::Error> {
        embedded_storage::nor_flash::check_write(self, offset, bytes.len()).unwrap();
        self.step(offset, bytes.len(), |at, old| old & bytes[at])
    }
}

impl MultiwriteNorFlash for Flash {}

#[derive(Default)]
pub struct LabContext {
    pub light: AtomicI16,
    pub is_on_battery: AtomicBool,
    pub is_cut: AtomicBool,
    pub joins: AtomicUsize,
    pub sleeps: AtomicUsize,
}

/// Pulled-up lines with nothing on them.
struct Empty;

impl digital::ErrorType for Empty {
    type Error = Infallible;
}

impl InputPin for Empty {
    fn is_high(&mut self) -> Result<bool, Infallible> {
        Ok(true)
    }

    fn is_low(&mut self) -> Result<bool, Infallible> {
        Ok(false)
    }
}

impl OutputPin for Empty {
    fn set_low(&mut self) -> Result<(), Infallible> {
        Ok(())
    }

    fn set_high(&mut self) -> Result<(), Infallible> {
        Ok(())
    }
}

impl i2c::ErrorType for Empty {
    type Error = i2c::ErrorKind;
}

impl I2c for Empty {
    fn transaction(
        &mut self,
        _address: u8,
        _operations: &mut [i2c::Operation],
    ) -> Result<(), Self::Error> {
        Err(i2c::ErrorKind::Other)
    }
}

struct Host(Arc<LabContext>, Empty);

impl Wiring for Host {
    const ANALOG_PINS: u8 = 1;
    const DIGITAL_PINS: u16 = 0;

    fn one_wire(&mut self) -> &mut (impl InputPin + OutputPin) {
        &mut self.1
    }

    fn dht(&mut self) -> &mut (impl InputPin + OutputPin) {
        &mut self.1
    }

    fn i2c(&mut self) -> &mut impl I2c {
        &mut self.1
    }

    fn power(&mut self, _supply: Supply, _on: bool) {}

    fn analog(&mut self, _input: u8) -> Option<i16> {
        Some(self.0.light.load(Relaxed))
    }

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
    fn led(&mut self, _on: bool) {}

    fn is_plugged_in(&mut self) -> bool {
        !self.0.is_on_battery.load(Relaxed)
    }

    /// The worst that a generator could do.
    fn random(&mut self) -> u32 {
        0
    }
}

impl Network for Host {
    async fn join(&mut self, ssid: &str, password: &str) -> bool {
        self.0.joins.fetch_add(1, Relaxed);
        (ssid, password) == ("Lab", "wifi-secret")
    }

    async fn connect(&mut self, host: &str, port: u16) -> Option<impl Read + Write> {
        assert_eq!(host, "broker.test");
        tokio::net::TcpStream::connect(("127.0.0.1", port))
            .await
            .ok()
            .map(FromTokio::new)
    }
}

struct Usb(TTYPort);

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

/// From power-on until `is_cut`. Only `Kept` and the flash live through a sleep.
pub fn power_on(
    world: &Arc<LabContext>,
    flash: &Flash,
    usb: &TTYPort,
) -> std::thread::JoinHandle<()> {
    let (world, flash, usb) = (
        Arc::clone(world),
        flash.clone(),
        usb.try_clone_native().unwrap(),
    );
    world.is_cut.store(false, Relaxed);
    let life = async move || {
        let (mut kept, mut reset) = (Kept::OFF, Some(ResetCause::PowerOn));
        let wakes = async {
            loop {
                let [mut chip, mut network] = [(); 2].map(|()| Host(Arc::clone(&world), Empty));
                let usb = [(); 2]
                    .map(|()| Usb(usb.try_clone_native().unwrap()))
                    .into();
                let mut slots = Slots::new(flash.clone(), 0);
                let ms = station::run(
                    &mut kept,
                    reset.take(),
                    &mut chip,
                    &mut slots,
                    &mut network,
                    usb,
                )
                .await;
                world.sleeps.fetch_add(1, Relaxed);
                tokio::time::sleep(Duration::from_millis(ms.into())).await;
            }
        };
        let cut = async {
            while !world.is_cut.load(Relaxed) {
                tokio::time::sleep(Duration::from_millis(20)).await;
            }
        };
        tokio::select! { () = wakes => {}, () = cut => {} }
    };
    std::thread::spawn(move || {
        tokio::runtime::Builder::new_current_thread()
            .enable_all()
            .build()
            .unwrap()
            .block_on(life())
    })
}
