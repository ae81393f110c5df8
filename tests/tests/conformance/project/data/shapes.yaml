- grid: [[1, 2], [], [-3]]
  gaps: [a, null, ""]
  by_name: { one: 1, two: 2 }
  by_number: { -1: { hp: 1, speed: 1 }, 4: { hp: 4, speed: 4 } }
  by_rarity: { epic: [a, b], common: [] }
  by_item: { épée: 2, sword: 1 }
  by_tag: { Stealth.Detector: true }
  tree: { label: root, children: [{ label: left, spare: { label: spare } }, { label: right }] }
  rewards: [spark, sword]
  rumour: laser
  price: [sword, 1, epic]
  effect: { type: heal, amount: 9 }
  sense: Stealth.Detection.Sight
  icon: /Game/Icons/Sword
  reads: luck
  extra: { a: [1, true] }
- { tree: { label: "" }, sense: Stealth, icon: /Game/Icons/Sword, reads: met, extra: 1 }
