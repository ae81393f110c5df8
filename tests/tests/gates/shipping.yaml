# What ships where. mod.rs describes the form of a case.
data/combat/operators.yaml:
  no row refers to a prototype: { old: "sidearm: tern_pistol", new: "sidearm: harpoon_gun", fails: unshipped-reference }
  no row refers to a prototype softly: { old: "weapon: heron_rifle", new: "weapon: harpoon_gun", fails: unshipped-reference }
  the base game needs no streamed chunk: { old: "sidearm: tern_pistol", new: "sidearm: doorknocker", fails: unshipped-reference }

data/modes/modes.yaml:
  one mode needs no other: { old: "modes: [rising_tide]", new: "modes: [vault_raid]", fails: unshipped-reference }

schemas/1-combat.yaml:
  clients need no server data:
    old: "ref<cheat_profiles>, only: [server]"
    new: "ref<cheat_profiles>"
    fails: unshipped-reference
    in: data/combat/weapons.csv
    at: tern_pistol

schemas/3-city.yaml:
  the server needs no client data:
    old: '"ref<voice_lines>?", only: [client]'
    new: '"ref<voice_lines>?"'
    target: server
    fails: unshipped-reference
    in: data/city/conversations/missing_cargo.yaml
    at: cargo_greeting

overrides/handheld/partition_profiles.csv:
  an override keeps the rules: { old: "city,256", new: "city,64", target: switch2, fails: ring-spans-a-cell }
  an override names a row: { old: "hunt,", new: "hunter,", target: switch2, fails: unknown-reference }

datac.yaml:
  a target stays in its budget: { old: 256KiB, new: 1KiB, target: switch2, fails: over-budget }
  a withheld chunk is needed by none: { old: "without: [card_room]", new: "without: [harbor]", target: windows_no_cards, fails: invalid-setting }
