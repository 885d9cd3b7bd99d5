//! A board in real time, with its ports on pseudo-terminals.

use std::io::{ErrorKind, Read, Write};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::thread::{self, JoinHandle};
use std::time::{Duration, Instant};

use serialport::{SerialPort, TTYPort};

use crate::{Board, Error, Port};

const STEP: Duration = Duration::from_millis(5);

/// On a busy machine the board runs slow, rather than race to catch up while the console cannot
/// answer.
const LONGEST_STEP: Duration = Duration::from_millis(20);

pub struct Server {
    shared: Arc<Shared>,
    usb_path: String,
    coordinator_path: String,
    thread: Option<JoinHandle<()>>,
}

impl Server {
    /// Runs `board` at `speed` times real time, until this is dropped.
    pub fn start(board: Board, speed: f64) -> Result<Self, Error> {
        let usb = Terminal::open(Port::Usb)?;
        let coordinator = Terminal::open(Port::Coordinator)?;
        let shared = Arc::new(Shared {
            board: Mutex::new(board),
            is_stopping: AtomicBool::new(false),
        });
        Ok(Self {
            shared: Arc::clone(&shared),
            usb_path: usb.path.clone(),
            coordinator_path: coordinator.path.clone(),
            thread: Some(thread::spawn(move || {
                keep_running(&shared, [usb, coordinator], speed);
            })),
        })
    }

    pub fn path(&self, port: Port) -> &str {
        match port {
            Port::Usb => &self.usb_path,
            Port::Coordinator => &self.coordinator_path,
        }
    }

    /// The board stands still while this is held.
    pub fn board(&self) -> MutexGuard<'_, Board> {
        self.shared.lock_board()
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        self.shared.is_stopping.store(true, Ordering::Relaxed);
        if let Some(thread) = self.thread.take() {
            let _ = thread.join();
        }
    }
}

struct Shared {
    board: Mutex<Board>,
    is_stopping: AtomicBool,
}

impl Shared {
    fn lock_board(&self) -> MutexGuard<'_, Board> {
        self.board.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

fn keep_running(shared: &Shared, mut terminals: [Terminal; 2], speed: f64) {
    let mut last_step = Instant::now();
    while !shared.is_stopping.load(Ordering::Relaxed) {
        thread::sleep(STEP);
        let elapsed = last_step.elapsed().min(LONGEST_STEP);
        last_step = Instant::now();

        let mut board = shared.lock_board();
        for terminal in &mut terminals {
            terminal.pass_input(&mut board);
        }
        board.run_for(elapsed.mul_f64(speed));
        for terminal in &mut terminals {
            terminal.pass_output(&mut board);
        }
    }
}

struct Terminal {
    port: Port,
    path: String,
    master: TTYPort,
    /// Whether a program has `path` open.
    is_in_use: bool,
}

impl Terminal {
    fn open(port: Port) -> Result<Self, Error> {
        let (mut master, slave) = TTYPort::pair()?;
        master.set_timeout(Duration::ZERO)?;
        Ok(Self {
            port,
            path: slave.name().unwrap_or_default(),
            master,
            is_in_use: false,
        })
    }

    fn pass_input(&mut self, board: &mut Board) {
        let mut buffer = [0; 256];
        let length = match self.master.read(&mut buffer) {
            Ok(length) => length,
            Err(error) if error.kind() == ErrorKind::TimedOut => 0,
            Err(_) => {
                self.is_in_use = false;
                return;
            }
        };

        // Opening an Arduino's port resets it.
        if !self.is_in_use && self.port == Port::Usb {
            board.press_reset();
        }
        self.is_in_use = true;
        board.write(self.port, &buffer[..length]);
    }

    fn pass_output(&mut self, board: &mut Board) {
        let bytes = board.read(self.port);
        if self.is_in_use {
            // Like a wire, it does not wait for a reader.
            let _ = self.master.write_all(&bytes);
        }
    }
}
