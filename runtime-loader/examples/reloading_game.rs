//! A game that reloads while `datac build --watch` runs, and prints one number whenever its data changes.
//!
//! ```text
//! cargo run -p datac-loader --features std --example reloading_game -- \
//!     my-game/out/default items sword price
//! ```

use std::error::Error;
use std::io::{self, Write};
use std::time::Duration;

use datac_loader::Build;

fn main() -> Result<(), Box<dyn Error>> {
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    let [folder, table, key, field] = &arguments[..] else {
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
            Some(value) => writeln!(io::stdout(), "{key}.{field} = {value}")?,
            None => writeln!(io::stdout(), "{key}.{field} is gone, or is no number")?,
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
