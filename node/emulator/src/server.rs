//! A board in real time, with its ports on pseudo-terminals.

use std::io::{ErrorKind, Read, Write};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::thread::{self, JoinHandle};
use std::time::{Duration, Instant};

use serialport::{SerialPort, TTYPort};

use crate::{Board, Error, Port};

const STEP: Duration = Duration::from_millis(5);

/// On a busy machine the board runs slow, rather than race to catch up while the console cannot answer.
const LONGEST_STEP: Duration = Duration::from_millis(20);

pub struct Server {
    board: Arc<Mutex<Board>>,
    paths: [String; 2],
    is_stopping: Arc<AtomicBool>,
    thread: Option<JoinHandle<()>>,
}

impl Server {
    /// Runs `board` at `speed` times real time, until this is dropped.
    pub fn start(board: Board, speed: f64) -> Result<Self, Error> {
        let mut terminals = [
            Terminal::open(Port::Usb)?,
            Terminal::open(Port::Coordinator)?,
        ];
        let paths = terminals.each_ref().map(|terminal| terminal.path.clone());
        let (board, is_stopping) = (
            Arc::new(Mutex::new(board)),
            Arc::new(AtomicBool::new(false)),
        );
        let (shared, must_stop) = (board.clone(), is_stopping.clone());
        let thread = thread::spawn(move || {
            let mut then = Instant::now();
            while !must_stop.load(Ordering::Relaxed) {
                thread::sleep(STEP);
                let elapsed = std::mem::replace(&mut then, Instant::now()).elapsed();
                let board = &mut *lock(&shared);
                terminals
                    .iter_mut()
                    .for_each(|terminal| terminal.pass_input(board));
                board.run_for(elapsed.min(LONGEST_STEP).mul_f64(speed));
                terminals
                    .iter_mut()
                    .for_each(|terminal| terminal.pass_output(board));
            }
        });
        Ok(Self {
            board,
            paths,
            is_stopping,
            thread: Some(thread),
        })
    }

    pub fn path(&self, port: Port) -> &str {
        &self.paths[port as usize]
    }

    /// The board stands still while this is held.
    pub fn board(&self) -> MutexGuard<'_, Board> {
        lock(&self.board)
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        self.is_stopping.store(true, Ordering::Relaxed);
        self.thread.take().map(JoinHandle::join);
    }
}

fn lock(board: &Mutex<Board>) -> MutexGuard<'_, Board> {
    board.lock().unwrap_or_else(PoisonError::into_inner)
}

struct Terminal {
    port: Port,
    path: String,
    master: TTYPort,
    is_open: bool,
}

impl Terminal {
    fn open(port: Port) -> Result<Self, Error> {
        let (mut master, slave) = TTYPort::pair()?;
        master.set_timeout(Duration::ZERO)?;
        Ok(Self {
            port,
            path: slave.name().unwrap_or_default(),
            master,
            is_open: false,
        })
    }

    fn pass_input(&mut self, board: &mut Board) {
        let mut bytes = [0; 256];
        let read = self.master.read(&mut bytes);
        let is_open = read
            .as_ref()
            .err()
            .is_none_or(|error| error.kind() == ErrorKind::TimedOut);
        // Opening an Arduino's port resets it.
        if !std::mem::replace(&mut self.is_open, is_open) && is_open && self.port == Port::Usb {
            board.press_reset();
        }
        board.write(self.port, &bytes[..read.unwrap_or(0)]);
    }

    fn pass_output(&mut self, board: &mut Board) {
        let bytes = board.read(self.port);
        if self.is_open {
            // Like a wire, it does not wait for a reader.
            let _ = self.master.write_all(&bytes);
        }
    }
}
