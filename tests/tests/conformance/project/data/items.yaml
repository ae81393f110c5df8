- id: sword
  name: Sword
  rarity: common
  level: 5
  weight: 2.5
  sequel: laser
  stats: { hp: 10, speed: 1.5 }
  bonus: { hp: -1, speed: 0.25 }
  elements: [fire, void]
  effects: [{ type: heal, amount: 3 }, { type: spawn, item: épée }, { type: nothing }]
  hidden: plot
- { id: épée, name: Rapier, rarity: rare, level: 9, base: sword, sequel: sword, stats: { hp: 20, speed: 2 } }
- { id: a_key_of_more_than_sixteen_bytes, name: "", rarity: rare, level: 1, weight: -1, stats: { hp: 0, speed: 0 } }
