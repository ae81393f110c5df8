- id: wolf
  name: Grey Wolf
  min_level: 1
  max_level: 4
  drops:
    - { item: wolf_pelt, weight: 9 }
    - { item: potion }

- id: bandit
  name: Road Bandit
  min_level: 3
  max_level: 8
  respawn: 20m
  drops:
    - { item: sword }
    - { item: potion, weight: 3 }
