//! Real servers that a test starts on loopback.

use std::io::{Read, Write};
use std::net::{SocketAddr, TcpListener, TcpStream};
use std::process::{Child, Command};
use std::time::{Duration, Instant};

use datac_tests::tool;

use super::studio::Studio;

const PATIENCE: Duration = Duration::from_secs(90);

pub struct Server {
    process: Child,
    pub address: SocketAddr,
}

impl Server {
    pub fn start(command: &mut Command, address: SocketAddr) -> Self {
        let server = Self { process: command.spawn().unwrap(), address };
        wait_until(|| TcpStream::connect(address).is_ok());
        server
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        let _ = self.process.kill();
        let _ = self.process.wait();
    }
}

/// Serves the studio's folder with the rules that the runbook gives. `options` follow the address.
pub fn nginx_with(studio: &Studio, options: &str) -> Option<Server> {
    let (program, address) = (tool("nginx")?, free_address());
    let runbook = std::fs::read_to_string(datac_tests::repository().join("docs/hotfixes.md")).unwrap();
    let rules = runbook.split("```nginx").nth(1).unwrap().split("```").next().unwrap();
    let scratch =
        ["client_body", "proxy", "fastcgi", "uwsgi", "scgi"].map(|kind| format!("{kind}_temp_path tmp;"));
    let config = format!(
        "daemon off; master_process off; pid nginx.pid; events {{}}
        http {{ access_log access.log; {} server {{ listen {address} {options}; root .; {rules} }} }}",
        scratch.concat()
    );
    studio.write("nginx.conf", config);
    let mut command = Command::new(program);
    Some(Server::start(
        command.args(["-e", "stderr", "-c", "nginx.conf", "-p"]).arg(studio.path("")),
        address,
    ))
}

pub fn free_address() -> SocketAddr {
    TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap()
}

/// The whole answer, with its headers.
pub fn get(address: SocketAddr, path: &str) -> String {
    let (mut stream, mut answer) = (TcpStream::connect(address).unwrap(), Vec::new());
    stream.write_all(format!("GET /{path} HTTP/1.0\r\n\r\n").as_bytes()).unwrap();
    stream.read_to_end(&mut answer).unwrap();
    String::from_utf8_lossy(&answer).into_owned()
}

#[track_caller]
pub fn wait_until(holds: impl Fn() -> bool) {
    let start = Instant::now();
    while !holds() {
        assert!(start.elapsed() < PATIENCE, "it never happened");
        std::thread::sleep(Duration::from_millis(20));
    }
}
