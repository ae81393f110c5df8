- id: ember
  tiers:
    - { stamina: 20, power: 40 }
    - { stamina: 22, power: 56 }
    - { stamina: 24, power: 72 }
    - { stamina: 26, power: 88 }
    - { stamina: 28, power: 104 }
- id: gust
  tiers:
    - { stamina: 15, power: 25 }
    - { stamina: 17, power: 35 }
    - { stamina: 19, power: 45 }
    - { stamina: 21, power: 55 }
    - { stamina: 23, power: 65 }
- id: ward
  tiers:
    - { stamina: 25, power: 60 }
    - { stamina: 27, power: 84 }
    - { stamina: 29, power: 108 }
    - { stamina: 31, power: 132 }
    - { stamina: 33, power: 156 }
- id: snare
  tiers:
    - { stamina: 30, power: 30 }
    - { stamina: 32, power: 42 }
    - { stamina: 34, power: 54 }
    - { stamina: 36, power: 66 }
    - { stamina: 38, power: 78 }
- id: lull
  tiers:
    - { stamina: 35, power: 20 }
    - { stamina: 37, power: 28 }
    - { stamina: 39, power: 36 }
    - { stamina: 41, power: 44 }
    - { stamina: 43, power: 52 }
