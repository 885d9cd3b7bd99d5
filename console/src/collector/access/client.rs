//! Reaching a lab's collector, or doing without one.

use std::io::{self, BufRead, BufReader, Write};
use std::net::{Ipv4Addr, TcpStream};
use std::path::Path;
use std::time::{Duration, Instant};

use color_eyre::eyre::{Result, WrapErr, bail, ensure, eyre};
use tacit_lab::Lab;

use super::lock::{self, Endpoint, Holder, LabLock, PATIENCE, POLL};
use crate::collector::{Collector, Done, Overheard, Reply, Request, Snapshot, clock};

/// A collector that is paused or busy does not hold up a reader for longer.
const READER_PATIENCE: Duration = Duration::from_secs(3);

/// Opens a lab whose files hold all that its collector has heard so far, at times that are
/// right as far as can be known. What cannot be written, as on a full disk, does not keep it shut.
pub fn open_up_to_date(folder: &Path) -> Result<Lab> {
    if let Some(endpoint) = lock::find_collector(folder) {
        if let Ok(mut client) = Client::connect(&endpoint, READER_PATIENCE) {
            let _ = client.request(Request::WriteFiles);
        }
    } else if (clock::is_disputed(folder) || tacit_lab::has_unfinished_correction(folder))
        && let Ok(mut session) = Session::open(folder)
    {
        let _ = session.request(Request::WriteFiles);
    }
    Ok(Lab::open(folder)?)
}

/// A connection to a running collector.
pub struct Client(BufReader<TcpStream>);

impl Client {
    /// `None` if nothing collects in this lab.
    pub fn attach(folder: &Path) -> Result<Option<Self>> {
        Ok(match reach(folder)? {
            Reached::Collector(client) => Some(client),
            Reached::Lock(_) => None,
        })
    }

    fn connect(endpoint: &Endpoint, patience: Duration) -> io::Result<Self> {
        let mut stream = TcpStream::connect((Ipv4Addr::LOCALHOST, endpoint.port))?;
        stream.set_nodelay(true)?;
        stream.set_read_timeout(Some(patience))?;
        stream.write_all(endpoint.token.as_bytes())?;
        Ok(Self(BufReader::new(stream)))
    }

    fn exchange(&mut self, request: &Request) -> Result<Reply> {
        let request = serde_json::to_string(request)? + "\n";
        let mut reply = String::new();
        let sent = self.0.get_mut().write_all(request.as_bytes());
        let is_answered =
            sent.is_ok() && self.0.read_line(&mut reply).is_ok() && reply.ends_with('\n');
        ensure!(
            is_answered,
            "the collector has stopped. Start it again with `tacit run`"
        );

        let reply: Result<Reply, String> = serde_json::from_str(&reply).wrap_err(
            "the collector is another version of Tacit. Run `tacit stop`, and start it again",
        )?;
        reply.map_err(|refusal| eyre!(refusal))
    }

    pub fn request(&mut self, request: Request) -> Result<Done> {
        self.exchange(&request)?.into_done()
    }

    pub fn snapshot(&mut self) -> Result<Snapshot> {
        self.exchange(&Request::Snapshot)?.into_snapshot()
    }

    /// `None` if it runs no link of that name.
    pub fn overhear(&mut self, link: &str) -> Result<Option<Box<Overheard>>> {
        match self.exchange(&Request::Overhear(link.to_owned()))? {
            Reply::Overheard(overheard) => Ok(overheard),
            _ => bail!("the collector said nothing of {link}"),
        }
    }

    /// Returns once the collector has saved everything and let go of the lab.
    pub fn stop(mut self, folder: &Path) -> Result<()> {
        // It may be gone before its reply is out, so an error is a refusal only if it stays.
        let refusal = self.request(Request::Stop).err();
        let start = Instant::now();
        while let Holder::Collector(_) = lock::find_holder(folder)? {
            let has_refused = refusal.is_some() && self.snapshot().is_ok();
            if has_refused || start.elapsed() > PATIENCE {
                let unexplained = || eyre!("the collector has not stopped. See `tacit status`");
                return Err(refusal.unwrap_or_else(unexplained));
            }
            std::thread::sleep(POLL);
        }
        Ok(())
    }
}

enum Reached {
    Collector(Client),
    Lock(LabLock),
}

fn reach(folder: &Path) -> Result<Reached> {
    let start = Instant::now();
    loop {
        let endpoint = match lock::find_holder(folder)? {
            Holder::Us(lock) => return Ok(Reached::Lock(lock)),
            Holder::Collector(endpoint) => endpoint,
        };
        match Client::connect(&endpoint, PATIENCE) {
            Ok(client) => return Ok(Reached::Collector(client)),
            // It is stopping, or a killed one's address is about to be removed.
            Err(_) if start.elapsed() < PATIENCE => std::thread::sleep(POLL),
            Err(error) => bail!(
                "the lab's collector, process {}, does not answer ({error})",
                endpoint.process
            ),
        }
    }
}

/// A way to change a lab: through its collector, or under its lock if it has none.
pub enum Session {
    Attached(Client),
    Alone(Box<Collector>),
}

impl Session {
    pub fn open(folder: &Path) -> Result<Self> {
        Ok(match reach(folder)? {
            Reached::Collector(client) => Self::Attached(client),
            Reached::Lock(lock) => Self::Alone(Box::new(Collector::with_lock(folder, lock)?)),
        })
    }

    fn exchange(&mut self, request: Request) -> Result<Reply> {
        match self {
            Self::Attached(client) => client.exchange(&request),
            Self::Alone(collector) => collector.answer(request),
        }
    }

    pub fn request(&mut self, request: Request) -> Result<Done> {
        self.exchange(request)?.into_done()
    }

    pub fn snapshot(&mut self) -> Result<Snapshot> {
        self.exchange(Request::Snapshot)?.into_snapshot()
    }
}
