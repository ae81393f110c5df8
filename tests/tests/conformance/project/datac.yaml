# Every type, and names that trip one language or another. The drivers print all of it.
datac: 1
name: game

chunks:
  dlc: { needs: [base] }
  sequel: { needs: [dlc] }
locales: { source: en, all: [en, fr], files: "loc/{locale}.po" }
targets:
  client: { groups: [client] }
  server: { groups: [server] }
codegen: { rust: "gen/{target}/data.rs", cpp: "gen/{target}/data.hpp", csharp: "gen/{target}/Data.cs" }

tags: [data/tags.yaml]
assets: { list: data/assets.txt }
variables:
  gold: { type: i32, was: coins, doc: What the player can spend. }
  luck: f32
  depth: fixed
  met: bool
  best: Rarity
  owned: map<ref<items>, i32>
  missing: i32
  secret_score: { type: i32, only: [server] }

enums:
  Rarity: [common, rare, { epic: { was: legendary, doc: One in a thousand. } }]
  Element: { fire: 0, ice: 1, void: 63 }
  Grade: ["A+", "A-", 2d, Größe, 火, self, None, Unrecognized, fireRate, fire_rate, p_i, 'say "hi"??/']
  SecretKind: [secret_one]

structs:
  Stats:
    doc: |
      Docs may hold <tags> & ampersands, */ and a backslash at the end \
      ```
      or a fence ??/
      ```
    fields: { hp: i32, speed: f32 }
  Tree:
    fields: { label: string, children: list<Tree>, spare: "Tree?" }
  Node:
    fields: { id: string, next: "local<nodes>?", exits: list<local<nodes>> }
  Heal:
    fields: { amount: i32 }
  Option:
    fields: { option: i32 }
  Data:
    fields: { data: i32 }

unions:
  Effect:
    variants:
      heal: Heal
      spawn: { fields: { item: ref<items> } }
      nothing: { fields: {} }

tables:
  scalars:
    source: data/scalars.yaml
    key: id
    fields:
      id: { type: u64, index: true }
      flag: bool
      tiny: i8
      short_one: i16
      medium: i32
      large: { type: i64, index: true }
      byte: u8
      word: u16
      dword: u32
      single: f32
      precise: f64
      exact: { type: fixed, index: true }
      at: time
      lasts: duration
      day: { type: date, index: true }
      instant: datetime
      maybe: i32?

  items:
    doc: What a player can carry.
    source:
      - data/items.yaml
      - { path: data/items-dlc.yaml, chunk: dlc }
      - { path: data/items-sequel.yaml, chunk: sequel }
    key: id
    fields:
      id: { type: string, index: true }
      name: text
      rarity: { type: Rarity, index: true }
      level: { type: u8, index: true, doc: The level that it first drops at. }
      weight: { type: f32?, index: true }
      base: { type: ref<items>?, index: true }
      sequel: soft<items>?
      stats: Stats
      bonus: Stats?
      elements: flags<Element>
      effects: list<Effect>
      hidden: soft<secret_table>?
      secret_field: { type: i32, default: 1, only: [server] }

  spells:
    source: data/spells.yaml
    key: id
    fields: { id: string, cost: i32 }

  levels:
    source: data/levels.yaml
    key: number
    fields: { number: i16, xp: u32 }

  prices:
    source: data/prices.yaml
    key: [item, level, rarity]
    fields: { item: ref<items>, level: ref<levels>, rarity: Rarity, price: i32 }

  shapes:
    source: data/shapes.yaml
    fields:
      grid: list<list<i16>>
      gaps: list<string?>
      by_name: map<string, i32>
      by_number: map<i8, Stats>
      by_rarity: map<Rarity, list<string>>
      by_item: map<ref<items>, u8>
      by_tag: map<tag, bool>
      tree: Tree
      rewards: list<ref<items|spells>>
      rumour: soft<spells|items>?
      price: { type: ref<prices>?, index: true }
      effect: Effect?
      sense: tag
      icon: asset
      reads: variable
      extra: json

  curves:
    source: data/curves.yaml
    fields:
      linear: curve
      steps: { type: curve, interpolation: constant }
      smooth: { type: curve, interpolation: cubic }

  gates:
    source: data/gates.yaml
    fields: { when: condition }

  dialogues:
    source: data/dialogues.yaml
    key: id
    fields:
      id: string
      start: local<nodes>
      nodes: { type: list<Node>, key: id }

  settings:
    source: data/settings.yaml
    single: true
    fields: { title: text, lives: u8 }

  dlc_settings:
    source: data/settings.yaml
    single: true
    chunk: dlc
    fields: { title: text, lives: u8 }

  open:
    source: data/open.yaml
    key: class
    fields:
      class: string
      type: { type: Grade, index: true }
      self: Option
      max: { type: i32, index: true }
      max_range: { type: i32, index: true }
      check: Data
      handle: i32
      to_string: i32
      open_row: i32
      hitPoints: { type: i32, from: first }
      hit_points: { type: i32, from: second }
      3d: i32
      攻撃: i32

  tuning:
    source: data/tuning.yaml
    single: true
    fields:
      kept: i32
      # The defaults start here.
      flag: { type: bool, default: yes }
      count: { type: i16, default: -300 }
      ratio: { type: f32, default: 0.1 }
      step: { type: fixed, default: -1.5 }
      wait: { type: duration, default: 90s }
      label: { type: string, default: 'é "1"??/\' }
      blurb: { type: text, default: Hello }
      tier: { type: Rarity, default: rare }
      immune: { type: flags<Element>, default: [ice, void] }
      note: { type: "string?", default: some }
      sense: { type: tag, default: Stealth.Detector }
      unset: i32?
      none: list<Heal>
      # The defaults end here.

  secret_table:
    source: data/secrets.yaml
    key: id
    only: [server]
    fields: { id: string, kind: SecretKind }
