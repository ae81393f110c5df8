//! `hotfix upload`, to a real S3 server on loopback.

use std::net::SocketAddr;
use std::process::{Command, Stdio};

use datac_tests::{Run, tool};
use serde_json::json;

use super::servers::{Server, free_address, get, wait_until};
use super::studio::{Studio, says};
use super::targets::{build, pulled, studio};

/// Anyone may read and list. The key `studio` may do all, and a bucket is made by its first write.
fn seaweed(studio: &Studio) -> Option<Server> {
    let (mut command, address) = (Command::new(tool("weed")?), free_address());
    let keys = json!([{"accessKey": "studio", "secretKey": "hush"}]);
    let identities = json!({"identities": [
        {"name": "anonymous", "actions": ["Read", "List"]},
        {"name": "studio", "credentials": keys, "actions": ["Admin", "Read", "Write", "List"]},
    ]});
    studio.write("weed/s3.json", identities.to_string());
    command.args("server -s3 -dir=. -s3.config=s3.json -ip=127.0.0.1 -ip.bind=127.0.0.1".split(' '));
    command.args(
        "-master.telemetry=false -master.volumeSizeLimitMB=8 -volume.max=32 -s3.port.iceberg=0".split(' '),
    );
    command.args([
        "-s3.localSocket=s3.sock",
        "-filer.localSocket=filer.sock",
        &format!("-s3.port={}", address.port()),
    ]);
    for port in
        "master.port volume.port filer.port master.port.grpc volume.port.grpc filer.port.grpc s3.port.grpc"
            .split(' ')
    {
        command.arg(format!("-{port}={}", free_address().port()));
    }
    command.env_clear().current_dir(studio.path("weed")).stdout(Stdio::null()).stderr(Stdio::null());
    Some(Server::start(&mut command, address))
}

fn upload(studio: &Studio, address: SocketAddr, arguments: &str, secret: &str) -> Run {
    let endpoint = format!("http://{address}");
    let variables = [
        ("AWS_ENDPOINT_URL", &*endpoint),
        ("AWS_ACCESS_KEY_ID", "studio"),
        ("AWS_SECRET_ACCESS_KEY", secret),
    ];
    studio.hotfix_with(&format!("upload --to s3://game/data/live {arguments}"), &variables)
}

#[test]
fn games_follow_what_is_uploaded_and_a_newer_index_stays() {
    let studio = studio();
    let Some(server) = seaweed(&studio) else { return };
    let (send, channels) = (
        |arguments| upload(&studio, server.address, arguments, "hush"),
        format!("http://{}/game/data/live/*", server.address),
    );
    for (out, damage) in [("v1", 35), ("v2", 40), ("v3", 45)] {
        build(&studio, out, damage, 1);
    }
    studio.publish("v1", "").exits(0);
    // It listens before it can store anything.
    wait_until(|| send("--channel live").code == 0);
    assert_eq!(pulled(&studio, &channels, 1), [35; 3]);
    says(send("--channel live"), 0, "server: sent 0 patch files");

    let (listing, patch) =
        (get(server.address, "game"), studio.files("live/pc/patches").into_keys().next().unwrap());
    assert!(listing.contains(&patch) && listing.matches("<Key>").count() == 6, "{listing}");
    assert!(get(server.address, "game/data/live/pc/index").contains("max-age=60\r"));
    assert!(get(server.address, &format!("game/data/live/pc/patches/{patch}")).contains("immutable"));

    studio.copy("live", "laptop");
    studio.hotfix("amend --channel live --target server --key spare").exits(0);
    send("--channel live").exits(0);
    says(send("--channel laptop"), 1, "is newer");
    studio.hotfix("publish --channel laptop --base v0 --build v3 --key daily").exits(0);
    studio.hotfix("amend --channel laptop --key daily").exits(0);
    let before = get(server.address, "game").matches("<Key>").count();
    says(send("--channel laptop"), 1, "server: the bucket's `data/live/server/index` has changes");
    assert_eq!(get(server.address, "game").matches("<Key>").count(), before);
    send("--channel laptop --overwrite").exits(0);
    std::fs::remove_dir_all(studio.path("stores")).unwrap();
    assert_eq!(pulled(&studio, &channels, 2), [45; 3]);

    let refused = upload(&studio, server.address, "--channel laptop", "wrong-hush").exits(2).stderr;
    assert!(
        refused.contains("SignatureDoesNotMatch") && !refused.contains("hush") && !refused.contains("X-Amz"),
        "{refused}"
    );
}

#[test]
fn upload_guesses_no_endpoint_and_no_keys() {
    let studio = studio();
    says(studio.hotfix("upload --channel live --to s3://game"), 2, "--endpoint");
    says(
        studio.hotfix(&format!("upload --channel live --to s3://game --endpoint http://{}", free_address())),
        2,
        "AWS_ACCESS_KEY_ID",
    );
    says(studio.hotfix("upload --channel live --to game/live"), 2, "s3://");
}
