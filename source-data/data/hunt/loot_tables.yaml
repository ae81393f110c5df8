- id: small_game
  entries:
    - { item: bandage, weight: 3, max_count: 2 }
    - { weight: 7 } # nothing

- id: lair_hoard
  rolls: 3
  entries:
    - { table: small_game, weight: 9 }
    - { item: pistol, weight: 1 }
