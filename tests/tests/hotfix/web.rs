//! Channels over HTTP: behind a real nginx, and behind hosts that misbehave. All are on loopback.

use std::io::{self, BufRead, BufReader, Read, Write};
use std::net::{SocketAddr, TcpListener, TcpStream};
use std::process::Command;
use std::thread;

use datac_tests::{Game, Run, tool};

use super::servers::{get, nginx_with, wait_until};
use super::studio::{Studio, says};

fn pull_from(studio: &Studio, address: SocketAddr, timeout: &str) -> Run {
    pull_with(studio, &format!("http://{address}/live/ --timeout {timeout}"), &[])
}

fn pull_with(studio: &Studio, channel: &str, variables: &[(&str, &str)]) -> Run {
    studio
        .hotfix_with(&format!("pull --base v0 --pub daily.pub --store store --channel {channel}"), variables)
}

#[test]
fn a_running_game_sees_a_hotfix_and_then_its_rollback() {
    let studio = Studio::new();
    let Some(nginx) = nginx_with(&studio, "") else { return };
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
    let Some(nginx) = nginx_with(&studio, "") else { return };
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
    assert!(get(nginx.address, "live/index").contains("max-age=60\r"));
    assert!(get(nginx.address, &format!("live/patches/{patch}")).contains("immutable"));
    assert!(!get(nginx.address, "live/patches/absent.patch").contains("immutable"));
    assert!(get(nginx.address, "live/private/lock").starts_with("HTTP/1.1 404"));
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

#[test]
fn pull_trusts_the_certificates_that_the_system_does() {
    let (studio, Some(openssl)) = (Studio::new(), tool("openssl")) else { return };
    let request = "req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -days 2";
    let leaf =
        "-CA ca.pem -CAkey ca.key -addext subjectAltName=IP:127.0.0.1 -addext basicConstraints=CA:FALSE";
    for (name, more) in [("ca", ""), ("other", ""), ("host", leaf)] {
        let arguments = format!("{request} -subj /CN={name} -keyout {name}.key -out {name}.pem {more}");
        let made =
            Command::new(&openssl).args(arguments.split_whitespace()).current_dir(studio.path("")).output();
        assert!(made.as_ref().unwrap().status.success(), "{made:?}");
    }
    let Some(nginx) = nginx_with(&studio, "ssl; ssl_certificate host.pem; ssl_certificate_key host.key")
    else {
        return;
    };
    studio.publish("v0", "").exits(0);
    let pull =
        |roots| pull_with(&studio, &format!("https://{}/live", nginx.address), &[("SSL_CERT_FILE", roots)]);
    says(pull("other.pem"), 2, "UnknownIssuer");
    says(pull("ca.pem"), 0, "up to date");
}

#[test]
fn a_signed_address_keeps_its_query_and_no_message_gives_a_secret_away() {
    let studio = Studio::new();
    let Some(nginx) = nginx_with(&studio, "; if ($arg_sig != hush) { return 403; } index none") else {
        return;
    };
    studio.with_damage("v1", 35);
    studio.publish("v1", "").exits(0);
    let pull = |query: &str| {
        pull_with(&studio, &format!("http://ann:hush@{}/live/?v=1&sig={query}", nginx.address), &[])
    };
    let refused = pull("hush-expired").exits(2).stderr;
    assert!(
        refused.contains("missing") && refused.contains("/live/") && !refused.contains("hush"),
        "{refused}"
    );
    assert!(!pull_with(&studio, "http://ann:hush/x@127.0.0.1:x/", &[]).exits(2).stderr.contains("hush"));

    studio.copy("live/patches", "kept");
    std::fs::remove_dir_all(studio.path("live/patches")).unwrap();
    says(pull("hush"), 2, "has no `patches/");
    studio.copy("kept", "live/patches");
    says(pull("hush"), 0, "now at version 1");
}

#[test]
fn a_proxy_serves_only_the_addresses_that_it_is_named_for() {
    let studio = Studio::new();
    let Some(nginx) = nginx_with(&studio, "") else { return };
    studio.publish("v0", "").exits(0);
    for (names, exempt, is_used) in [
        (&["HTTPS_PROXY", "https_proxy", "HTTP_PROXY"][..], "", false),
        (&["http_proxy"], "", true),
        (&["ALL_PROXY"], "elsewhere.test", true),
        (&["http_proxy"], "127.0.0.0/8", false),
    ] {
        let proxy = host(|stream| stream.write_all(b"HTTP/1.1 418 No\r\n\r\n")).to_string();
        let variables: Vec<_> =
            names.iter().map(|&name| (name, &*proxy)).chain([("NO_PROXY", exempt)]).collect();
        let run = pull_with(&studio, &format!("http://{}/live", nginx.address), &variables);
        says(run, if is_used { 2 } else { 0 }, if is_used { "418" } else { "up to date" });
    }
}
