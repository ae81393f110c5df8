//! Builds the sample game's packs and Rust code, so that a mistake in the data fails `cargo build`.

fn main() {
    let out = std::env::var_os("OUT_DIR").expect("cargo sets OUT_DIR");
    match datac::Compiler::new("../source-data").out(out).target("windows").build() {
        Ok(built) => built.print_cargo_instructions(),
        Err(error) => {
            eprintln!("{error}");
            std::process::exit(1);
        }
    }
}
