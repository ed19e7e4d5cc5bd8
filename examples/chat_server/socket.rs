//! Carrying lines between a socket and its chart.

use std::sync::Arc;
use std::time::Duration;

use tokio::io::{AsyncBufReadExt, AsyncReadExt, AsyncWriteExt, BufReader, BufWriter};
use tokio::net::TcpStream;
use tokio::net::tcp::{ReadHalf, WriteHalf};
use tokio::sync::{OwnedSemaphorePermit, Semaphore};
use tokio::time::{Instant, timeout_at};
use xactor::prelude::*;
use xactor::{BoxError, Handle, Outlet};

use crate::actors::{Connection, Heard, HungUp, Join, Joined, Line, Msg, Room};

/// A client that sends a longer line, in bytes, is dropped.
const LINE_LIMIT: usize = 4096;

/// The bytes of lines that some client has yet to be sent. Past this, talkers wait.
pub const IN_FLIGHT: usize = 1 << 20;

/// What a line counts for beside its text, so that empty ones are bounded too.
const OVERHEAD: usize = 64;

/// A client that holds a line up for longer is dropped, so talkers never wait for long.
const LAG_LIMIT: Duration = Duration::from_secs(2);

const JOIN_LIMIT: Duration = Duration::from_secs(30);

/// A line's share of [`IN_FLIGHT`], until the last client has been sent it.
pub struct Transit {
    deadline: Instant,
    _share: OwnedSemaphorePermit,
}

#[derive(Clone)]
pub struct Server {
    pub host: Handle<Msg>,
    pub room: ActorRef<Room>,
    pub idle: Duration,
    pub in_flight: Arc<Semaphore>,
}

impl Server {
    pub async fn serve(self, mut client: TcpStream) -> Result<(), BoxError> {
        let outlet = self.host.call(|host| host.outlet(IN_FLIGHT / OVERHEAD)).await?;
        let Joined =
            self.host.ask(self.room, Join { output: outlet.address() }, JOIN_LIMIT).await?;
        let chart = Connection { room: self.room, output: outlet.address(), idle: self.idle };
        let connection = self.host.spawn(|| Machine::new(chart)).await?;
        let (input, output) = client.split();
        let ended = tokio::select! {
            read = self.read_lines(input, connection) => read,
            written = write_lines(output, &outlet) => written,
            _ = self.host.wait(connection) => Ok(()),
        };
        if let Err(error) = ended {
            eprintln!("dropped the client of actor {connection}: {error}");
        }
        Ok(self.host.send(connection, HungUp).await?)
    }

    async fn read_lines(
        &self,
        input: ReadHalf<'_>,
        connection: ActorRef<Connection>,
    ) -> Result<(), BoxError> {
        let (mut input, mut bytes) = (BufReader::new(input), Vec::new());
        while (&mut input).take(LINE_LIMIT as u64 + 2).read_until(b'\n', &mut bytes).await? > 0 {
            let line = bytes
                .strip_suffix(b"\n")
                .map_or(&bytes[..], |line| line.strip_suffix(b"\r").unwrap_or(line));
            if line.len() > LINE_LIMIT {
                return Err(format!("a line is longer than {LINE_LIMIT} bytes").into());
            }
            let text = String::from_utf8_lossy(line).into_owned();
            let share =
                self.in_flight.clone().acquire_many_owned((text.len() + OVERHEAD) as u32).await?;
            let transit = Transit { deadline: Instant::now() + LAG_LIMIT, _share: share };
            self.host.send(connection, Heard { text, transit }).await?;
            bytes.clear();
        }
        Ok(())
    }
}

async fn write_lines(output: WriteHalf<'_>, outlet: &Outlet<Msg>) -> Result<(), BoxError> {
    let mut output = BufWriter::new(output);
    let mut next = outlet.recv().await;
    while let Some(Msg::Line(Line(line))) = next {
        let (text, Transit { deadline, .. }) = &*line;
        next = outlet.try_recv();
        let is_last = next.is_none();
        let write = async {
            output.write_all(text.as_bytes()).await?;
            if is_last { output.flush().await } else { Ok(()) }
        };
        timeout_at(*deadline, write).await.map_err(|_| "it has stopped reading")??;
        drop(line);
        if is_last {
            next = outlet.recv().await;
        }
    }
    Ok(())
}
