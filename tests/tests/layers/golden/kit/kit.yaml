# What `golden` ships, for mods to be checked against. `datac mod kit` wrote it.
datac: 1
name: golden
kit: "276b6eba329c4627"
chunks:
locales:
  source: en
  all: [en, fr]
  fallback:
targets:
  default: { groups: [], locales: [en, fr] }
tags: [tags.yaml]
assets:
  list: assets.txt
variables:
tables:
  items:
    source: { path: templates.json, at: table_0, keyed: true }
    key: [id]
    inherit: { abstract: abstract }
    fields:
      id:
        type: string
      name:
        type: text
      price:
        type: u16
      value:
        type: u32
        compute: "self.price * 2"
        overridable: true
      mark:
        type: "tag?"
      icon:
        type: "asset?"
    rules:
      priced:
        check: "self.price > 0"
mods:
  tables:
    items: true
