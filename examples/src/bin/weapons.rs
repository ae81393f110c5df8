//! Lists the weapons, slowest first: `cargo run -p datac-examples --bin weapons [LANGUAGE]`.

use datac_examples::PACKS;
use datac_examples::data::Data;
use datac_loader::Build;

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let mut build = Build::open(PACKS)?;
    build.set_locale(std::env::args().nth(1).as_deref())?;
    let data = Data::bind(build.database())?;

    // `fire_rate` has an index, which spans the mounted chunks.
    for weapon in data.weapons().by_fire_rate_range(..) {
        println!(
            "{:<20} {:>4} rounds a minute, {:>3} damage, {:.1}° of climb after 5 rounds",
            weapon.name(),
            weapon.fire_rate(),
            weapon.damage_table().body(),
            weapon.recoil_curve().curve().at(5.0),
        );
    }
    Ok(())
}
