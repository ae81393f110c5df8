datac: 1
name: snow
mod: { of: golden, tables: { items: items.yaml } }
