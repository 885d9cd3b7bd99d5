//! Requests from other processes: a token, then one line of JSON each way, on loopback.

use std::io::{self, BufRead, BufReader, Read, Write};
use std::net::{Ipv4Addr, TcpListener, TcpStream};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{self, SyncSender};
use std::thread;
use std::time::Duration;

use color_eyre::eyre::{Result, WrapErr, eyre};

use super::Input;
use super::claim::Endpoint;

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
    let (token, is_closed) = (endpoint.token.clone(), Arc::new(AtomicBool::new(false)));
    let server = Server {
        endpoint,
        is_closed: Arc::clone(&is_closed),
    };
    thread::Builder::new()
        .name("server".into())
        .spawn(move || {
            for stream in listener
                .incoming()
                .take_while(|_| !is_closed.load(Ordering::Relaxed))
                .flatten()
            {
                let (token, inputs) = (token.clone(), inputs.clone());
                // A client that is turned away or leaves is nobody else's concern.
                let _ = thread::Builder::new()
                    .name("client".into())
                    .spawn(move || serve(stream, &token, &inputs));
            }
        })?;
    Ok(server)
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
    stream.set_read_timeout(Some(GREETING_TIMEOUT))?;
    let mut offered = [0; 2 * TOKEN_BYTES];
    stream.read_exact(&mut offered)?;
    // Every byte is compared, so that the time taken says nothing.
    if offered
        .iter()
        .zip(token.bytes())
        .fold(0, |difference, (a, b)| difference | (a ^ b))
        != 0
    {
        return Ok(());
    }
    stream.set_read_timeout(None)?;
    let mut reader = BufReader::new(stream.try_clone()?);
    loop {
        let mut line = String::new();
        if reader
            .by_ref()
            .take(MAX_REQUEST_BYTES)
            .read_line(&mut line)?
            == 0
        {
            return Ok(());
        }
        let reply = match serde_json::from_str(&line) {
            Ok(request) => {
                let (answer, reply) = mpsc::channel();
                let reply = inputs
                    .send(Input::Request {
                        request,
                        reply_to: answer,
                    })
                    .ok()
                    .and_then(|()| reply.recv().ok());
                let Some(reply) = reply else { return Ok(()) };
                reply
            }
            Err(error) => Err(format!(
                "the collector is another version of Tacit ({error}). Run `tacit stop`, and start it again"
            )),
        };
        stream.write_all((serde_json::to_string(&reply)? + "\n").as_bytes())?;
    }
}
