//! Shows where each NPC is at a time of day: `cargo run -p datac-examples --bin whereabouts 13:00`.

use datac_examples::PACKS;
use datac_examples::data::Data;
use datac_loader::{Build, Time};

const MINUTES_A_DAY: i64 = 24 * 60;

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let now =
        std::env::args().nth(1).and_then(|text| parse_time(&text)).ok_or("give a time, such as 13:00")?;
    let build = Build::open(PACKS)?;
    let data = Data::bind(build.database())?;

    for npc in data.npcs().iter() {
        // The current step is the one that began last, which may have been yesterday.
        let minutes_since = |began: Time| (now.as_minutes() - began.as_minutes()).rem_euclid(MINUTES_A_DAY);
        let steps = npc.routine().nodes().iter();
        let step = steps.min_by_key(|step| minutes_since(step.at())).ok_or("a routine has no steps")?;
        println!(
            "{}: {}, {} since {}",
            npc.name(),
            step.location().name(),
            step.activity(),
            step.at().on_the_clock()
        );
    }
    Ok(())
}

fn parse_time(text: &str) -> Option<Time> {
    let (hour, minute) = text.split_once(':')?;
    let (hour, minute) = (hour.parse().ok()?, minute.parse().ok()?);
    (hour < 24 && minute < 60).then(|| Time::new(hour, minute))
}
