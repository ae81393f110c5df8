//! Runs each example as a user would.

use std::io::Write;
use std::process::{Command, Stdio};

/// What a program prints, given this input. It must succeed.
fn run(program: &str, arguments: &[&str], input: &str) -> String {
    let mut child =
        Command::new(program).args(arguments).stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
    child.stdin.take().unwrap().write_all(input.as_bytes()).unwrap();
    let output = child.wait_with_output().unwrap();
    assert!(output.status.success());
    String::from_utf8(output.stdout).unwrap()
}

#[test]
fn weapons_come_by_fire_rate_across_chunks() {
    let listing = run(env!("CARGO_BIN_EXE_weapons"), &[], "");
    let names: Vec<&str> = listing.lines().map(|line| line[..18].trim_end()).collect();
    assert_eq!(names, ["Heron Rifle", "Doorknocker", "Tern Pistol", "Gannet Carbine", "Squall SMG"]);
    assert!(listing.contains("720 rounds a minute,  31 damage, 1.8° of climb"), "{listing}");
    assert!(run(env!("CARGO_BIN_EXE_weapons"), &["fr"], "").starts_with("Fusil Héron"));
}

#[test]
fn an_option_opens_once_its_condition_holds() {
    let talk = run(env!("CARGO_BIN_EXE_talk"), &[], "1\nmaybe\n3\n");
    let (first_visit, second_visit) = talk.split_once("I saw it dark.").unwrap();
    assert!(!first_visit.contains("Trust me") && second_visit.contains("3. Trust me"), "{talk}");
    assert!(talk.contains("Type a number from 1 to 4."), "{talk}");
    assert!(
        talk.ends_with("{\"has_ledger\": Bool(true), \"paragon\": Int(70), \"renegade\": Int(0)}\n"),
        "{talk}"
    );
}

#[test]
fn a_quest_runs_over_several_conversations() {
    let talk = run(env!("CARGO_BIN_EXE_talk"), &["Lighthouse", "Market", "Lighthouse", "Market"], "1\n2\n");
    assert!(talk.contains("Lighthouse Keeper: Oil!") && talk.contains("`light lighthouse`"), "{talk}");
    assert!(talk.contains("You have 6 coins.") && talk.contains("You have 1 coin."), "{talk}");
}

#[test]
fn an_interrupt_takes_another_way_out() {
    let talk = |input| run(env!("CARGO_BIN_EXE_talk"), &[], input);
    assert!(talk("2\n2\n").contains("before the door slams"));
    assert!(!talk("2\n1\n").contains("before the door slams"));
}

#[test]
fn a_night_shift_runs_past_midnight() {
    let at = |time| run(env!("CARGO_BIN_EXE_whereabouts"), &[time], "");
    assert_eq!(
        at("05:00"),
        "Harbourmaster: Net Lofts, sleeping since 22:30\n\
         Lighthouse Keeper: Lighthouse, tending the lamp since 21:00\n\
         Fishwife: Fish Market, selling the catch since 04:30\n"
    );
    assert!(at("06:00").contains("Lighthouse Keeper: Net Lofts, sleeping since 06:00"));
}
