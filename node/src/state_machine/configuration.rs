//! Booting, and taking up new settings.

use tacit_protocol::uplink::ResetCause;
use tacit_protocol::wire::{Reader, Wire};
use tacit_protocol::{Packet, Settings, packet};

use super::Node;
use crate::board::Board;
use crate::inference::Inference;
use crate::store::{Area, Record, SETTINGS_BYTES};

/// The stored record is `format u8 | boot count u16 | settings`.
const SETTINGS_FORMAT: u8 = 1;

impl<I: Inference> Node<I> {
    /// Sets where boots are counted from if nothing is stored. A stand-in's memory is new on every
    /// run, and this keeps its runs apart.
    pub fn count_boots_from(&mut self, count: u16) {
        self.boot_count = count;
    }

    /// Starts [`Self::OFF`] from what the board has stored. A board with nothing stored takes
    /// `factory`.
    pub fn boot(&mut self, board: &mut impl Board, reset: ResetCause, factory: &Settings) {
        self.reset_cause = reset;
        self.settings = *factory;
        self.load_settings(board);
        self.boot_count = self.boot_count.wrapping_add(1);
        self.program.load_stored(board);
        if let Some(plan) = &board.kept_plan() {
            self.recorder.adopt(plan);
        }
        self.adopt_settings(board);
    }

    /// Stores the settings and the boot count, and lists the channels that they give.
    pub(super) fn adopt_settings(&mut self, board: &mut impl Board) {
        self.store_settings(board);
        board.configure(&self.settings);
        self.list_channels(board);
        self.start_afresh(board);
    }

    fn load_settings(&mut self, board: &mut impl Board) {
        let Some(record) = Record::current(board, Area::Settings) else {
            return;
        };
        let mut bytes = [0; SETTINGS_BYTES as usize];
        record.read(board, 0, &mut bytes);

        let input = &mut Reader::new(&bytes);
        if u8::take(input) == SETTINGS_FORMAT {
            self.boot_count = u16::take(input);
            self.settings = Settings::take(input);
        }
    }

    #[inline(never)]
    fn store_settings(&self, board: &mut impl Board) {
        let mut bytes = Packet::new();
        SETTINGS_FORMAT.put(&mut bytes);
        self.boot_count.put(&mut bytes);
        self.settings.put(&mut bytes);

        let mut record = Record::next(board, Area::Settings);
        record.append(board, &bytes);
        record.commit(board);
    }

    #[inline(never)]
    fn list_channels(&mut self, board: &impl Board) {
        self.channel_ids.clear();
        self.layout = 0;
        while let Some(channel) = &board.channel(self.channel_ids.len() as u8)
            && self.channel_ids.push(channel.id).is_ok()
        {
            self.layout = self.layout.rotate_left(1) ^ packet::digest(channel);
        }
    }
}
