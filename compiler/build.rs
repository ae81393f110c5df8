#[expect(clippy::disallowed_macros, reason = "it is how a build script talks to Cargo")]
fn main() {
    println!("cargo::rerun-if-changed=embedded");
}
