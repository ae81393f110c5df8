# Monsters, and what a hunter learns about them.
params:
  max_unlock_state: 100

key: id
fields:
  id: string
  name: text
  category: string
  stats:
    type: map<string, f64>
    doc: Numbers by name, such as vitality.
  weak_vs_oil: list<string>
  weak_vs_sign: list<string>
  weak_vs_bomb: list<string>
  behavior: string
  unlock_state:
    type: u8
    max: params.max_unlock_state
    doc: How much of the entry is revealed, from 0.
