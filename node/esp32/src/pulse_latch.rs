//! Latches the first change of a pulse input: awake, in light sleep and in deep sleep.
//!
//! It listens for a level, since no edge can end a sleep. esp-hal's own interrupt handler then turns
//! that interrupt off and leaves its status set, which is the latch.

use esp_hal::gpio::{AnyPin, Event, Input, InputConfig, Level, WakeupConfig};

pub struct PulseLatch {
    gpio: u8,
    /// The pin, and what it listens for.
    watch: Option<(Input<'static>, Event)>,
    /// The pulse that ended the deep sleep may be over before the chip has started.
    ended_deep_sleep: bool,
}

impl PulseLatch {
    /// Call it before the first light sleep, which overwrites the cause of the wake.
    pub fn new(gpio: u8) -> Self {
        Self {
            gpio,
            watch: None,
            ended_deep_sleep: input(gpio).caused_wakeup(),
        }
    }

    /// See [`tacit_sensors::Wiring::pulse_input_left`].
    pub fn has_left(&mut self, level: Level) -> bool {
        let (pin, _) = self.watch.get_or_insert_with(|| {
            let event = match level {
                Level::Low => Event::HighLevel,
                Level::High => Event::LowLevel,
            };
            let mut pin = input(self.gpio);
            pin.clear_interrupt();
            pin.listen(event);
            (pin, event)
        });
        let has_left = self.ended_deep_sleep || pin.is_interrupt_set() || pin.level() != level;
        if has_left {
            self.ignore();
        }
        has_left
    }

    pub fn ignore(&mut self) {
        self.ended_deep_sleep = false;
        if let Some((mut pin, _)) = self.watch.take() {
            pin.unlisten();
        }
    }

    /// Only now, since on the original ESP32 it would take the pin from the latch in light sleep.
    pub fn watch_in_deep_sleep(&mut self) {
        if let Some((pin, event)) = &mut self.watch {
            let config = WakeupConfig::default().with_low_power_path(true);
            pin.apply_wakeup_config(&config)
                .expect("the pulse pins can end a deep sleep");
            // If it has just changed, this ends the sleep at once.
            pin.listen(*event);
        }
    }
}

/// With no pull-up of the chip's, which would draw 70 µA through a closed contact.
fn input(gpio: u8) -> Input<'static> {
    // SAFETY: nothing drives a pulse pin. The converter may share it, and only reads it too.
    Input::new(unsafe { AnyPin::steal(gpio) }, InputConfig::default())
}
