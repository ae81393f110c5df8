# Cataclysm: Dark Days Ahead. DATA stands for its folder of JSON.
datac: 1
name: cdda
structs:
  Name:
    short: str
    unknown: ignore
    fields: { str: string?, str_pl: string?, str_sp: string? }
  Need:
    positional: true
    short: what
    fields: { what: ref<items|requirements>, count: { type: i32, default: 1 }, mode: string?, more: string? }
  Share:
    positional: true
    fields: { requirement: ref<requirements>, times: f32 }
  Skill:
    positional: true
    fields: { skill: string, level: u8 }
tables:
  monsters:
    source: { path: DATA/**/*.json, where: { type: MONSTER } }
    key: id
    unknown: ignore
    inherit: &inherit
      { parent: copy-from, abstract: abstract, add: relative, multiply: proportional, append: extend, remove: delete }
    fields:
      id: string
      name: Name?
      hp: i32?
      speed: i32?
      flags: list<string>
      weight: &weight { type: "i64?", units: { mg: 1, g: 1000, kg: 1000000 } }
      volume: &volume { type: "i64?", units: { ml: 1, L: 1000 } }
  items:
    source: { path: DATA/**/*.json, where: { type: ITEM } }
    key: id
    unknown: ignore
    inherit: *inherit
    fields:
      id: string
      name: Name?
      flags: list<string>
      weight: *weight
      volume: *volume
      longest_side: { type: "u32?", units: { mm: 1, cm: 10, meter: 1000 } }
      price: { type: "i64?", units: { cent: 1, cents: 1, USD: 100, dollars: 100, kUSD: 100000 } }
  requirements:
    source: { path: DATA/**/*.json, where: { type: requirement } }
    key: id
    unknown: ignore
    fields: { id: string, components: list<list<Need>>, tools: list<list<Need>> }
  recipes:
    source: { path: DATA/**/*.json, where: { type: recipe } }
    unknown: ignore
    fields:
      result: string? # an item, or a camp's blueprint, which is not in this folder
      time: { type: "u32?", units: { s: 1, m: 60, minutes: 60, h: 3600, hour: 3600, hours: 3600, d: 86400 } }
      skills_required: list<Skill>
      using: list<Share>
      components: list<list<Need>>
      tools: list<list<Need>>
