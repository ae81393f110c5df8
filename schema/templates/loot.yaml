# Weighted loot tables, which may roll on one another.
key: id
fields:
  id: string
  rolls:
    type: u16
    default: 1
    min: 1
    doc: How many entries are drawn.
  entries: { type: list<Entry>, min_len: 1 }

structs:
  Entry:
    doc: An item, a roll on another table, or with neither a chance of nothing.
    fields:
      item: string?
      table: ref<self>?
      weight:
        type: f64
        default: 1
        doc: Its chance is its share of the table's weights.
      min_count: { type: u32, default: 1 }
      max_count:
        type: u32?
        doc: Without it, exactly `min_count` drop.
    rules:
      weight-above-zero:
        check: self.weight > 0
        message: an entry with the weight {self.weight} can never drop
        help: Give it a weight above zero, or remove it.
      item-or-table:
        check: "!(has(self.item) && has(self.table))"
        message: the entry names both the item `{self.item}` and the table `{self.table}`
        help: Split it into two entries.
      counts-in-order:
        check: "!has(self.max_count) || self.min_count <= self.max_count"
        message: min_count {self.min_count} is above max_count {self.max_count}
        help: Swap the two numbers.

graphs:
  nested-tables:
    doc: No table rolls on itself, so every roll finishes.
    edges: entries.table
    require: [acyclic]
