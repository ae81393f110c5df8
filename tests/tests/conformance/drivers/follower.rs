//! The follower that `channels.rs` describes.

use std::io::{self, Read, Write};
use std::path::PathBuf;
use std::task::{Context, Poll, Waker};
use std::time::{Duration, UNIX_EPOCH};
use std::{env, fs};

use datac_loader::hotfix::{
    FileBytes, Files, HostedStore, PublicKey, Request, Response, Store, StoreFile, Subscription, Transport,
    Update,
};
use datac_loader::{Build, Database, PackSet};

struct Http(String);

impl Transport for Http {
    fn fetch(&mut self, request: Request<'_>) -> io::Result<Response> {
        let (mut stream, mut answer) = (std::net::TcpStream::connect(&self.0)?, Vec::new());
        let validator = request.validator.unwrap_or("none");
        stream.write_all(
            format!("GET /live/{} HTTP/1.0\r\nIf-None-Match: {validator}\r\n\r\n", request.path).as_bytes(),
        )?;
        stream.read_to_end(&mut answer)?;
        let text = String::from_utf8_lossy(&answer);
        let validator = text.lines().find_map(|line| Some(line.strip_prefix("ETag: ")?.to_owned()));
        Ok(match &text[9..12] {
            "200" => {
                Response::Found { bytes: answer[text.find("\r\n\r\n").unwrap() + 4..].into(), validator }
            }
            "304" => Response::NotModified,
            _ => Response::NotFound,
        })
    }
}

struct OwnFiles {
    folder: PathBuf,
    writes_left: usize,
}

impl OwnFiles {
    fn writable(&mut self, name: &str) -> io::Result<PathBuf> {
        self.writes_left = self.writes_left.checked_sub(1).ok_or(io::Error::other("the disk is full"))?;
        Ok(self.folder.join(name))
    }
}

impl Files for OwnFiles {
    type Error = io::Error;

    async fn read(&mut self, file: &StoreFile) -> io::Result<Option<FileBytes>> {
        let folder = if let StoreFile::Shipped(_) = file { "v0".as_ref() } else { self.folder.as_path() };
        Ok(fs::read(folder.join(file.name())).ok().map(|bytes| Box::new(bytes) as FileBytes))
    }

    async fn replace(&mut self, name: &str, bytes: &[u8]) -> io::Result<()> {
        fs::write(self.writable(name)?, bytes)
    }

    async fn remove(&mut self, name: &str) -> io::Result<()> {
        fs::remove_file(self.writable(name)?)
    }

    async fn list(&mut self) -> io::Result<Vec<String>> {
        fs::read_dir(&self.folder)?.map(|entry| Ok(entry?.file_name().to_string_lossy().into())).collect()
    }
}

fn wait<T>(work: impl Future<Output = T>) -> T {
    let Poll::Ready(result) = std::pin::pin!(work).poll(&mut Context::from_waker(Waker::noop())) else {
        panic!()
    };
    result
}

fn print_data(database: &Database<'_>, set: PackSet<'_>) {
    let value =
        |table, key: &str, field| database.table(table).unwrap().get(key).unwrap().field(field).unwrap();
    let (damage, title) = (value("weapons", "rifle", "damage"), value("maps", "dunes", "title"));
    println!(
        "{} {} {:016x}",
        damage.as_i64().unwrap(),
        title.as_str().unwrap(),
        set.gameplay_hash().unwrap()
    );
}

fn print_update(update: Result<Update, impl std::fmt::Display>) {
    match update {
        Ok(Update { version, newest, changed, .. }) => {
            println!("version {version} of {}{}", newest.unwrap(), if changed { ", changed" } else { "" })
        }
        Err(error) => println!("{error}"),
    }
}

fn main() {
    let arguments: Vec<String> = env::args().skip(1).collect();
    let keys =
        ["daily.pub", "spare.pub"].map(|file| PublicKey::parse(&fs::read_to_string(file).unwrap()).unwrap());
    let (live, now) =
        (Subscription::new("live", &keys, arguments[2].as_bytes()), arguments[3].parse().unwrap());
    let mut http = Http(format!("127.0.0.1:{}", arguments[1]));
    let Some(writes) = arguments.get(4) else {
        let in_french = |store: &Store| {
            let mut build = store.build().unwrap();
            build.set_locale(Some("fr")).unwrap();
            build
        };
        let print = |build: &Build| print_data(&build.database(), build.set());
        let mut store = Store::open(&arguments[0], "v0").unwrap();
        let running_match = in_french(&store);
        print(&running_match);
        print_update(store.update(&live, &mut http, Some(UNIX_EPOCH + Duration::from_secs(now))));
        return [&in_french(&store), &running_match].into_iter().for_each(print);
    };
    let files = &mut OwnFiles { folder: arguments[0].clone().into(), writes_left: writes.parse().unwrap() };
    let print = |store: &HostedStore, files: &mut OwnFiles| {
        let wanted = store.set().packs().filter(|entry| matches!(entry.locale(), None | Some("fr")));
        let packs: Vec<FileBytes> = wanted.map(|entry| wait(store.read(files, entry)).unwrap()).collect();
        let mut database = Database::open((*packs[0]).as_ref()).unwrap();
        packs[1..].iter().for_each(|pack| database.mount((**pack).as_ref()).unwrap());
        print_data(&database, store.set());
    };
    let mut store = wait(HostedStore::open(files)).unwrap();
    let running_match = store.clone();
    print(&running_match, files);
    print_update(wait(store.update(
        &live,
        files,
        async |request: Request<'_>| http.fetch(request),
        Some(now),
    )));
    print(&store, files);
    print(&running_match, files);
}
