//! Requests from other processes: a token, then one line of JSON each way, on loopback.

use std::io::{self, BufRead, BufReader, Read, Write};
use std::net::{Ipv4Addr, TcpListener, TcpStream};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{self, SyncSender};
use std::thread;
use std::time::Duration;

use color_eyre::eyre::{Result, WrapErr, eyre};

use super::lock::Endpoint;
use crate::collector::{Input, Reply};

const TOKEN_BYTES: usize = 24;
const GREETING_TIMEOUT: Duration = Duration::from_secs(5);

/// An import with a million changes of label fits.
const MAX_REQUEST_BYTES: u64 = 128 << 20;

/// Listens until it is dropped.
pub struct Server {
    pub endpoint: Endpoint,
    is_closed: Arc<AtomicBool>,
}

pub fn start(inputs: SyncSender<Input>) -> Result<Server> {
    let listener =
        TcpListener::bind((Ipv4Addr::LOCALHOST, 0)).wrap_err("cannot listen on loopback")?;
    let mut token = [0; TOKEN_BYTES];
    getrandom::fill(&mut token).map_err(|error| eyre!(error))?;
    let endpoint = Endpoint {
        process: std::process::id(),
        port: listener.local_addr()?.port(),
        token: hex::encode(token),
    };
    let token = endpoint.token.clone();
    let is_closed = Arc::new(AtomicBool::new(false));
    let server = Server {
        endpoint,
        is_closed: Arc::clone(&is_closed),
    };
    let listen = move || accept_clients(&listener, &token, &inputs, &is_closed);
    thread::Builder::new().name("server".into()).spawn(listen)?;
    Ok(server)
}

fn accept_clients(
    listener: &TcpListener,
    token: &str,
    inputs: &SyncSender<Input>,
    is_closed: &AtomicBool,
) {
    for stream in listener.incoming() {
        if is_closed.load(Ordering::Relaxed) {
            return;
        }
        let Ok(stream) = stream else { continue };
        let token = token.to_owned();
        let inputs = inputs.clone();
        // A client that is turned away or leaves is nobody else's concern.
        let _ = thread::Builder::new()
            .name("client".into())
            .spawn(move || serve(stream, &token, &inputs));
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        self.is_closed.store(true, Ordering::Relaxed);
        // Wakes the listening thread.
        let _ = TcpStream::connect((Ipv4Addr::LOCALHOST, self.endpoint.port));
    }
}

fn serve(mut stream: TcpStream, token: &str, inputs: &SyncSender<Input>) -> io::Result<()> {
    stream.set_nodelay(true)?;
    if !offers_token(&mut stream, token)? {
        return Ok(());
    }
    let mut reader = BufReader::new(stream.try_clone()?);
    loop {
        let mut line = String::new();
        reader
            .by_ref()
            .take(MAX_REQUEST_BYTES)
            .read_line(&mut line)?;
        if line.is_empty() {
            return Ok(());
        }
        let Some(reply) = ask_collector(&line, inputs) else {
            return Ok(());
        };
        stream.write_all((serde_json::to_string(&reply)? + "\n").as_bytes())?;
    }
}

fn offers_token(stream: &mut TcpStream, token: &str) -> io::Result<bool> {
    let mut offered = [0; 2 * TOKEN_BYTES];
    stream.set_read_timeout(Some(GREETING_TIMEOUT))?;
    stream.read_exact(&mut offered)?;
    stream.set_read_timeout(None)?;
    // Every byte is compared, so that the time taken says nothing.
    let pairs = offered.iter().zip(token.bytes());
    let differing_bits = pairs.fold(0, |bits, (offered, right)| bits | (offered ^ right));
    Ok(differing_bits == 0)
}

/// `None` if the collector has stopped.
fn ask_collector(json: &str, inputs: &SyncSender<Input>) -> Option<Result<Reply, String>> {
    let request = match serde_json::from_str(json) {
        Ok(request) => request,
        Err(error) => {
            return Some(Err(format!(
                "the collector is another version of Tacit ({error}). \
                 Run `tacit stop`, and start it again"
            )));
        }
    };
    let (reply_to, reply) = mpsc::channel();
    inputs.send(Input::Request { request, reply_to }).ok()?;
    reply.recv().ok()
}
