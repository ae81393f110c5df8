# Saltmarch, a live game in seven genres that share one harbour city and the fens around it.
# Build it with `datac build source-data`. This file says what ships where; the tables are in schemas/.
datac: 1
name: saltmarch
out: ../out
include: [schemas/*.yaml]

# What `tag`, `asset` and `condition` values may name.
tags: [config/DefaultGameplayTags.ini]
assets:
  table: assets # text stand-ins for the binary assets that have gates of their own
  mounts: { /Game: content } # real files
  list: config/depot.txt # art and sound kept outside this checkout
variables:
  paragon: { type: i32, min: 0, max: 100 }
  renegade: { type: i32, min: 0, max: 100 }
  has_ledger: bool
  coins: { type: i32, min: 0, max: 99, start: 6, clamp: true } # with a `start`, it is the story's own

# Each chunk is a pack of its own. The base game and the harbour install first.
chunks:
  harbor: { install: first }
  fens: { install: streamed }
  breach: { install: streamed }
  royale: { install: streamed }
  card_room: { needs: [harbor], install: streamed }
  # These two are checked like the rest, and nothing that ships may name their rows.
  prototypes: { ship: false }
  studio: { ship: false }

# After you change a `text` value, run `datac loc extract` and translate what it marks.
locales: { source: en, all: [en, fr, de], files: "loc/{locale}.po" }

# A table or field with `only: [server]` goes just to targets in that group.
targets:
  windows: { groups: [client] }
  mac: { groups: [client] }
  linux: { groups: [client] }
  ps5: { groups: [client] }
  ps5_pro: { groups: [client] }
  xbox_series_x: { groups: [client] }
  xbox_series_s: { groups: [client], without: [breach] }
  switch2:
    groups: [client]
    without: [breach, royale]
    budget: 256KiB
    overrides: { partition_profiles: overrides/handheld/partition_profiles.csv }
  ios: &phone
    groups: [client]
    without: [breach, royale]
    overrides: { partition_profiles: overrides/handheld/partition_profiles.csv }
  android: *phone
  server: { groups: [server], locales: [] }
  # A region is one more target: this one is for stores that allow no games of chance.
  windows_no_cards: { groups: [client], without: [card_room] }

# `datac build --layer winter` turns the event on. `datac check` checks it even while it is off.
layers:
  winter:
    tables:
      monsters: events/winter/monsters.csv # only the cells that change, and one new row
      wares: events/winter/wares.yaml
    remove: { monsters: [fen_boar] } # it sleeps until spring

# What players may mod. mods/long_nights is an example.
mods:
  tables: { monsters: true, recipes: true, wares: true, weapons: [name, fire_rate, zoom] }

codegen:
  rust: "../out/gen/{target}/data.rs"
  cpp: "../out/gen/{target}/data.hpp"
  csharp: "../out/gen/{target}/Data.cs"
