//! Tacit on an ESP32: starting, sleeping and the watchdog.
//!
//! What the node does is in `tacit_net::station`.
//!
//! Nothing here has run on a chip, so keep it thin: logic belongs in `tacit-net`, where the host
//! tests it. `scripts/firmware lint-esp32` checks the original ESP32 with an Arm target in the
//! place of Xtensa, which does not show that it links or fits in memory.

#![no_std]
#![no_main]

extern crate alloc;

mod chip;
mod light_sleep;
mod pins;
mod pulse_latch;
mod sleep_clock;
mod wifi;

use core::mem::MaybeUninit;

use embassy_executor::Spawner;
use embassy_futures::select::{Either, select};
use embassy_time::Timer;
use esp_hal::clock::CpuClock;
use esp_hal::rtc_cntl::sleep::{LowPower, RtcSleepConfig};
use esp_hal::rtc_cntl::{Rtc, Rwdt, RwdtStage, SocResetReason};
use esp_hal::time::{Duration, Instant};
use esp_hal::timer::timg::TimerGroup;
use esp_hal::{ram, system};
use esp_storage::FlashStorage;
use tacit_net::station::{self, Kept, Slots, Start};
use tacit_protocol::uplink::ResetCause;

esp_bootloader_esp_idf::esp_app_desc!();

/// Past the image, so that flashing keeps it, and within the smallest module's 2 MB.
const STORE_ADDRESS: u32 = 0x20_0000 - station::FLASH_BYTES;

/// Several times the slowest sensor's reading, during which nothing else runs.
const WATCHDOG_TIMEOUT: Duration = Duration::from_secs(30);
const WATCHDOG_FEED_S: u64 = 5;

/// `sleep_deep` panics if its alarm is too near.
const SHORTEST_SLEEP: Duration = Duration::from_millis(20);

// The heap is for Wi-Fi. Its larger part is RAM that the boot loader has finished with.
const RECLAIMED_HEAP_BYTES: usize = 64 * 1_024;
const HEAP_BYTES: usize = 36 * 1_024;

/// Nothing loads or clears this section on a wake from deep sleep.
#[unsafe(link_section = ".rtc_fast.persistent")]
static mut KEPT: MaybeUninit<Kept> = MaybeUninit::uninit();

#[esp_rtos::main]
async fn main(spawner: Spawner) -> ! {
    let peripherals = esp_hal::init(esp_hal::Config::default().with_cpu_clock(CpuClock::max()));
    // `init` has turned the watchdog off. A quiet wake ends before `feed_watchdog` is first polled.
    let mut rtc = Rtc::new(peripherals.RTC_TIMER);
    rtc.rwdt.set_timeout(RwdtStage::Stage0, WATCHDOG_TIMEOUT);
    rtc.rwdt.enable();

    esp_alloc::heap_allocator!(#[ram(reclaimed)] size: RECLAIMED_HEAP_BYTES);
    esp_alloc::heap_allocator!(size: HEAP_BYTES);
    // SAFETY: light sleep happens only within `station::run`, and deep sleep only after it.
    let idle_hook = light_sleep::idle_hook(unsafe { peripherals.LPWR.clone_unchecked() });
    let timer = TimerGroup::new(peripherals.TIMG0).timer0;
    esp_rtos::start_with_idle_hook(timer, peripherals.FROM_CPU_INTR0, idle_hook);

    let reset = reset_cause();
    // SAFETY: this is the only reference. Deep sleep is entered nowhere but below, by this same
    // image and with `KEPT` whole, so it is sound on a wake. After any other reset it is written
    // first.
    let kept = unsafe {
        let kept = (&raw mut KEPT).cast::<Kept>();
        if reset.is_some() {
            kept.write(Kept::OFF);
        }
        &mut *kept
    };

    let pinout = chip::take_pins!(peripherals);
    let mut pins = pins::Pins::new(pinout, peripherals.ADC1, peripherals.I2C0);
    let mut slots = Slots::new(FlashStorage::new(peripherals.FLASH), STORE_ADDRESS);
    let usb = chip::take_usb!(peripherals);
    let mut wifi = wifi::Wifi::new(peripherals.WIFI, spawner);

    let start = match reset {
        Some(cause) => Start::Reset(cause),
        None => Start::Wake {
            after_ms: sleep_clock::ms_since_mark(&rtc),
        },
    };
    let Either::First(sleep_ms) = select(
        station::run(kept, start, &mut pins, &mut slots, &mut wifi, usb),
        feed_watchdog(&mut rtc.rwdt),
    )
    .await;

    sleep_clock::mark(&rtc);
    let alarm = Instant::now() + Duration::from_millis(sleep_ms.into());
    // Dropping the controller turns the radio off.
    drop(wifi);
    pins.let_pulses_end_deep_sleep();
    rtc.rwdt.disable();
    sleep_until(alarm, LowPower::new(peripherals.LPWR))
}

/// `None` on a wake from deep sleep.
fn reset_cause() -> Option<ResetCause> {
    match system::reset_reason() {
        Some(SocResetReason::CoreDeepSleep) => None,
        Some(reason) => Some(chip::reset_cause(reason)),
        None => Some(ResetCause::PowerOn),
    }
}

async fn feed_watchdog(watchdog: &mut Rwdt) -> ! {
    loop {
        watchdog.feed();
        Timer::after_secs(WATCHDOG_FEED_S).await;
    }
}

/// Waking is a reset, so this does not return.
fn sleep_until(alarm: Instant, mut power: LowPower) -> ! {
    let mut config = RtcSleepConfig::deep();
    // `KEPT` is in this memory, so it must not be powered down.
    config.set_rtc_fastmem_pd_en(false);
    critical_section::with(|_| {
        let earliest = Instant::now() + SHORTEST_SLEEP;
        power.set_wakeup_deadline(alarm.max(earliest));
        power.sleep_deep(config)
    })
}

#[panic_handler]
fn panic(_info: &core::panic::PanicInfo) -> ! {
    system::software_reset()
}
