- { id: bone_picker, behavior: ambush }
- id: lantern_moth
  name: Lantern Moth
  category: winged
  stats: { vitality: 60, speed: 9 }
  weak_vs_sign: [gust]
  behavior: swarm
  unlock_state: 0
