//! Channels over HTTP: behind a real nginx, and behind hosts that misbehave. All are on loopback.

use std::io::{self, BufRead, BufReader, Read, Write};
use std::net::{SocketAddr, TcpListener, TcpStream};
use std::process::{Child, Command};
use std::thread;
use std::time::{Duration, Instant};

use datac_tests::{Game, Run, datac, repository, tool};

use super::studio::{Studio, says};

const PATIENCE: Duration = Duration::from_secs(60);

struct Nginx {
    process: Child,
    address: SocketAddr,
}

impl Nginx {
    /// Serves the studio's folder with the rules that the runbook gives.
    fn start(studio: &Studio) -> Option<Self> {
        let program = tool("nginx")?;
        let address = TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap();
        let runbook = std::fs::read_to_string(repository().join("docs/hotfixes.md")).unwrap();
        let rules = runbook.split("```nginx").nth(1).unwrap().split("```").next().unwrap();
        let scratch =
            ["client_body", "proxy", "fastcgi", "uwsgi", "scgi"].map(|kind| format!("{kind}_temp_path tmp;"));
        let config = format!(
            "daemon off; master_process off; pid nginx.pid; events {{}}
            http {{ access_log access.log; {} server {{ listen {address}; root .; {rules} }} }}",
            scratch.concat()
        );
        studio.write("nginx.conf", config);
        let process = Command::new(program)
            .args(["-e", "stderr", "-c", "nginx.conf", "-p"])
            .arg(studio.path(""))
            .spawn();
        let nginx = Self { process: process.unwrap(), address };
        wait_until(|| TcpStream::connect(address).is_ok());
        Some(nginx)
    }

    fn head(&self, path: &str) -> String {
        let (mut stream, mut answer) = (TcpStream::connect(self.address).unwrap(), String::new());
        stream.write_all(format!("HEAD /{path} HTTP/1.0\r\n\r\n").as_bytes()).unwrap();
        stream.read_to_string(&mut answer).unwrap();
        answer
    }
}

impl Drop for Nginx {
    fn drop(&mut self) {
        let _ = self.process.kill();
        let _ = self.process.wait();
    }
}

#[track_caller]
fn wait_until(holds: impl Fn() -> bool) {
    let start = Instant::now();
    while !holds() {
        assert!(start.elapsed() < PATIENCE, "it never happened");
        thread::sleep(Duration::from_millis(20));
    }
}

fn pull_from(studio: &Studio, address: SocketAddr, timeout: &str) -> Run {
    let mut command = datac();
    command.args([
        "hotfix",
        "pull",
        "--base",
        "v0",
        "--pub",
        "daily.pub",
        "--store",
        "store",
        "--timeout",
        timeout,
    ]);
    command.args(["--channel", &format!("http://{address}/live/")]).current_dir(studio.path(""));
    // The request must stay on loopback, whatever proxy the machine has.
    for variable in ["ALL_PROXY", "HTTPS_PROXY", "HTTP_PROXY"] {
        command.env_remove(variable).env_remove(variable.to_lowercase());
    }
    let output = command.output().unwrap();
    let text = |bytes| String::from_utf8(bytes).unwrap();
    Run { code: output.status.code().unwrap(), stdout: text(output.stdout), stderr: text(output.stderr) }
}

#[test]
fn a_running_game_sees_a_hotfix_and_then_its_rollback() {
    let studio = Studio::new();
    let Some(nginx) = Nginx::start(&studio) else { return };
    studio.publish("v0", "").exits(0);

    let mut program = Command::new(env!("CARGO_BIN_EXE_live-game-under-test"));
    program.args(["v0", "store", &nginx.address.to_string(), "live", "daily.pub"]);
    let game = Game::start(program.args(["weapons", "rifle", "damage"]).current_dir(studio.path("")));

    assert_eq!(game.next_line(), "version 0: damage is 30");
    wait_until(|| studio.text("access.log").contains("GET /live/index HTTP/1.0\" 304"));
    studio.edit("weapons.csv", "rifle,", "axe,Axe,12\nrifle,");
    studio.with_damage("v1", 9000);
    studio.publish("v1", "").exits(0);
    assert_eq!(game.next_line(), "version 1: damage is 9000; the running match keeps 30");
    studio.hotfix("rollback --channel live --to 0 --key daily").exits(0);
    assert_eq!(game.next_line(), "version 2: damage is 30; the running match keeps 30");

    game.quit();
    assert_eq!(studio.text("access.log").matches("GET /live/patches/").count(), 1);
}

#[test]
fn pull_asks_nginx_only_for_what_has_changed() {
    let studio = Studio::new();
    let Some(nginx) = Nginx::start(&studio) else { return };
    says(pull_from(&studio, nginx.address, "60s"), 2, "not a channel");
    for version in 1..=3 {
        studio.with_damage("new", 30 + version);
        studio.publish("new", "").exits(0);
        says(pull_from(&studio, nginx.address, "60s"), 0, &format!("now at version {version}"));
        says(pull_from(&studio, nginx.address, "60s"), 0, "up to date");
    }
    assert_eq!(studio.damage("store"), 33);
    wait_until(|| studio.text("access.log").matches("GET /live/index HTTP/1.1\" 304").count() == 3);

    let patch = studio.files("live/patches").into_keys().next().unwrap();
    assert!(nginx.head("live/index").contains("max-age=60\r"));
    assert!(nginx.head(&format!("live/patches/{patch}")).contains("immutable"));
    assert!(!nginx.head("live/patches/absent.patch").contains("immutable"));
    assert!(nginx.head("live/private/lock").starts_with("HTTP/1.1 404"));
}

/// A host that answers one request.
fn host(answer: impl FnOnce(&mut TcpStream) -> io::Result<()> + Send + 'static) -> SocketAddr {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let address = listener.local_addr().unwrap();
    thread::spawn(move || {
        let (mut stream, _) = listener.accept()?;
        BufReader::new(&stream).lines().map_while(Result::ok).find(String::is_empty);
        answer(&mut stream)
    });
    address
}

#[test]
fn a_host_that_stalls_floods_or_fails_costs_nothing() {
    let studio = Studio::new();
    studio.with_damage("v1", 35);
    studio.publish("v1", "").exits(0);
    studio.pull("store", "").exits(0);
    let before = studio.files("store");

    let stalls = host(|stream| {
        stream.write_all(b"HTTP/1.1 200 OK\r\nContent-Length: 300\r\n\r\nDATAC")?;
        stream.read_exact(&mut [0])
    });
    says(pull_from(&studio, stalls, "1s"), 2, "timeout");
    let floods =
        host(|stream| io::copy(&mut b"HTTP/1.1 200 OK\r\n\r\n".chain(io::repeat(0)), stream).map(drop));
    says(pull_from(&studio, floods, "60s"), 1, "larger than allowed");
    let fails = host(|stream| stream.write_all(b"HTTP/1.1 503 Service Unavailable\r\n\r\n"));
    says(pull_from(&studio, fails, "60s"), 2, "503");
    let hotel = host(|stream| stream.write_all(b"HTTP/1.1 200 OK\r\n\r\n<html>Please sign in</html>"));
    says(pull_from(&studio, hotel, "60s"), 1, "refused");
    assert!(studio.files("store") == before);
}
