//! Sleep, which skips ahead to the next of simavr's timers.

use std::ffi::CStr;

use simavr_ffi as sim;

use super::Chip;

type Timer = sim::avr_cycle_timer_slot_t;

impl Chip {
    /// Idles until a peripheral acts, for at most `max_cycles`. Gives how many passed.
    pub fn idle(&mut self, max_cycles: u64) -> u64 {
        let cycles = match self.timers().next() {
            Some(soonest) => self.cycles_until(&soonest).min(max_cycles),
            None => max_cycles,
        };
        self.avr_mut().cycle += cycles;
        self.run_peripherals();
        cycles
    }

    /// Like [`Self::idle`], but only the watchdog runs, at `watchdog_rate` times its nominal
    /// frequency.
    ///
    /// simavr itself would keep every clock going. So its time stands still here, and the
    /// watchdog's timer is brought nearer instead.
    pub fn power_down(&mut self, max_cycles: u64, watchdog_rate: f64) -> u64 {
        let Some(watchdog) = self.watchdog_timer() else {
            return max_cycles;
        };
        let remaining = self.cycles_until(&watchdog);
        let counted = (max_cycles as f64 * watchdog_rate).round() as u64;
        self.reschedule(&watchdog, remaining.saturating_sub(counted));
        self.run_peripherals();

        let cycles_until_alarm = (remaining as f64 / watchdog_rate) as u64;
        max_cycles.min(cycles_until_alarm)
    }

    /// Soonest first.
    fn timers(&self) -> impl Iterator<Item = Timer> {
        // SAFETY: the list lies inside the simulator, and ends in null.
        let follow = |link: *mut Timer| unsafe { link.as_ref().copied() };
        let first = follow(self.avr().cycle_timers.timer);
        std::iter::successors(first, move |timer| follow(timer.next))
    }

    fn cycles_until(&self, timer: &Timer) -> u64 {
        timer.when.saturating_sub(self.avr().cycle)
    }

    fn reschedule(&mut self, timer: &Timer, cycles: u64) {
        // SAFETY: moves one of simavr's own timers.
        unsafe { sim::avr_cycle_timer_register(self.avr, cycles, timer.timer, timer.param) };
    }

    fn watchdog_timer(&self) -> Option<Timer> {
        let mut peripheral = self.avr().io_port;
        // SAFETY: every peripheral has a name, and this chip has a watchdog among them.
        unsafe {
            while CStr::from_ptr((*peripheral).kind) != c"watchdog" {
                peripheral = (*peripheral).next;
            }
        }
        self.timers()
            .filter(|timer| timer.param == peripheral.cast())
            .last()
    }
}
