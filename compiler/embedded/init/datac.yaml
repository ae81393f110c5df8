# `datac build` checks the files under data/ against this schema and writes out/default/base.pack.
# Misspell an item in data/monsters.yaml to see what it catches.
datac: 1
name: game

enums:
  Rarity: [common, rare, epic]

structs:
  Drop:
    fields:
      item: ref<items> # must be the key of a row in `items`
      weight: { type: u16, min: 1, default: 1 }

tables:
  items:
    source: data/items.csv
    key: id
    fields:
      id: string
      name: text # players read it, so it can be translated
      rarity: Rarity
      price: u32
      upgrade: ref<items>? # `?` allows a blank cell
    graphs:
      upgrades: { edges: upgrade, require: [acyclic] }

  monsters:
    source: data/monsters.yaml
    key: id
    fields:
      id: string
      name: text
      min_level: { type: u8, min: 1 }
      max_level: u8
      respawn: { type: duration, default: 5m }
      drops: list<Drop>
    rules:
      level-order:
        check: self.min_level <= self.max_level
        message: min_level {self.min_level} is above max_level {self.max_level}

# Typed code for your game. Keep the lines that you need.
# codegen:
#   rust: gen/data.rs
#   cpp: gen/data.hpp
#   csharp: gen/Data.cs
