//! A game that reloads while `datac build --watch` runs, and prints one number whenever its data changes.
//!
//! ```text
//! cargo run -p datac-tests --example reloading_game -- my-game/out/default items sword price
//! ```

use std::error::Error;
use std::io::{self, Write};
use std::time::Duration;

use datac_loader::Build;

fn main() -> Result<(), Box<dyn Error>> {
    play(&std::env::args().skip(1).collect::<Vec<_>>(), &mut io::stdout())
}

/// Runs until the screen is closed.
pub fn play(arguments: &[String], screen: &mut dyn Write) -> Result<(), Box<dyn Error>> {
    let [folder, table, key, field] = arguments else {
        return Err("usage: reloading_game BUILD TABLE KEY FIELD".into());
    };
    let mut build = Build::open(folder)?;
    // A row borrows from its build. A handle does not, so it is what a game keeps.
    let handle = build
        .database()
        .table(table)
        .and_then(|table| table.get(key.as_str())?.handle())
        .ok_or("no such row")?;
    loop {
        let database = build.database();
        match database.table(table).and_then(|table| table.resolve(handle)?.field(field)?.as_f64()) {
            Some(value) => writeln!(screen, "{key}.{field} = {value}")?,
            None => writeln!(screen, "{key}.{field} is gone, or is no number")?,
        }
        build = loop {
            std::thread::sleep(Duration::from_millis(100));
            // A build that is half in place does not open, and the old one serves until it does.
            match Build::open(folder) {
                Ok(new) if new.set().digest() != build.set().digest() => break new,
                _ => {}
            }
        };
    }
}
