//! A game that follows a hotfix channel while it runs, and prints one value whenever its data changes.
//!
//! ```text
//! cargo run -p datac-loader --features std,hotfix --example live_game -- \
//!     out/client store 127.0.0.1:8080 production daily.pub weapons rifle damage
//! ```
//!
//! It reads `http://127.0.0.1:8080/production/`, and ends when its standard input does.

use std::error::Error;
use std::io::{self, Read, Write};
use std::net::TcpStream;
use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::{Duration, SystemTime};
use std::{env, fs, thread};

use datac_loader::hotfix::{PublicKey, Request, Response, Store, Subscription, Transport};
use datac_loader::{Build, Handle};

/// A real game polls about once a minute.
const POLL_EVERY: Duration = Duration::from_millis(100);
const MAX_HEADERS: usize = 16 << 10;

fn main() -> Result<(), Box<dyn Error>> {
    let arguments: Vec<String> = env::args().skip(1).collect();
    let [base, store, host, channel, key, table, row, field] = &arguments[..] else {
        return Err("usage: live_game BUILD STORE HOST:PORT CHANNEL KEY.pub TABLE KEY FIELD".into());
    };
    // A real game compiles its keys in, so that nobody can swap them on the disk.
    let keys = [PublicKey::parse(&fs::read_to_string(key)?).ok_or("not a public key")?];
    let subscription = Subscription::new(channel, &keys, b"player one");
    let mut http = Http { host, channel };

    let mut screen = io::stdout();
    let mut store = Store::open(store, base)?;
    let running_match = store.build()?;
    let handle = running_match.database().table(table).and_then(|table| table.get(&**row)?.handle());
    let handle = handle.ok_or("no such row")?;
    let read = |build: &Build| number(build, table, handle, field).ok_or("no such number");
    writeln!(screen, "version {}: {field} is {}", store.version(), read(&running_match)?)?;

    let (quit, has_quit) = mpsc::channel();
    thread::spawn(move || quit.send(io::copy(&mut io::stdin(), &mut io::sink())));
    while let Err(RecvTimeoutError::Timeout) = has_quit.recv_timeout(POLL_EVERY) {
        match store.update(&subscription, &mut http, Some(SystemTime::now())) {
            Ok(update) if update.changed => {
                let (new, old) = (read(&store.build()?)?, read(&running_match)?);
                writeln!(
                    screen,
                    "version {}: {field} is {new}; the running match keeps {old}",
                    update.version
                )?;
            }
            Ok(_) => {}
            Err(error) => eprintln!("playing on with version {}: {error}", store.version()),
        }
    }
    Ok(())
}

fn number(build: &Build, table: &str, handle: Handle, field: &str) -> Option<f64> {
    build.database().table(table)?.resolve(handle)?.field(field)?.as_f64()
}

/// Just enough HTTP for a static host. A real game uses its engine's client, over HTTPS.
struct Http<'a> {
    host: &'a str,
    channel: &'a str,
}

impl Transport for Http<'_> {
    fn fetch(&mut self, request: Request<'_>) -> io::Result<Response> {
        let mut stream = TcpStream::connect(self.host)?;
        stream.set_read_timeout(Some(Duration::from_secs(10)))?;
        let condition = request.validator.map_or(String::new(), |tag| format!("If-None-Match: {tag}\r\n"));
        let Self { host, channel } = self;
        let get = format!("GET /{channel}/{} HTTP/1.0\r\nHost: {host}\r\n{condition}\r\n", request.path);
        stream.write_all(get.as_bytes())?;
        let mut head = Vec::new();
        stream.take((MAX_HEADERS + request.max_size) as u64).read_to_end(&mut head)?;

        let end = head.windows(4).position(|window| window == b"\r\n\r\n");
        let bytes = head.split_off(end.ok_or(io::ErrorKind::InvalidData)? + 4);
        let head = String::from_utf8_lossy(&head);
        let validator = head.lines().find_map(|line| line.strip_prefix("ETag: ")).map(str::to_owned);
        match head.split(' ').nth(1).unwrap_or_default() {
            "200" => Ok(Response::Found { bytes, validator }),
            "304" => Ok(Response::NotModified),
            "404" => Ok(Response::NotFound),
            status => Err(io::Error::other(format!("the host answers {status}"))),
        }
    }
}
