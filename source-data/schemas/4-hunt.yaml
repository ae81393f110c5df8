# The fens, a streamed world: monsters, alchemy, signs, loot, crafting and levels.
enums:
  MonsterCategory:
    [beast, bogborn, carrion, construct, cursed, drowned, giant, serpent, spirit, swarm, thornkin, winged]
  RecipeKind: [potion, oil, bomb, decoction]
  Ingredient: [bog_myrtle, brine, eel_fat, grave_moss, marsh_gas, pitch, samphire, silver_salt]

structs:
  SignTier:
    fields: { stamina: u8, power: u16 }
  Part:
    positional: true # written as [pitch, 2]
    fields: { ware: ref<wares>, count: { type: u8, default: 1, min: 1 } }

tables:
  monsters:
    extends: std/bestiary
    source: ../data/hunt/monsters.csv
    chunk: fens
    fields:
      category: { type: MonsterCategory, index: true }
      weak_vs_oil: list<ref<recipes>>
      weak_vs_sign: list<ref<signs>>
      weak_vs_bomb: list<ref<recipes>>
      loot: { type: "ref<loot_tables>?", only: [server] }
    rules:
      weak-oil-is-an-oil:
        for: { recipe: self.weak_vs_oil }
        check: recipe.kind == 'oil'
        message: "`{recipe.id}` is a {recipe.kind}, not an oil"
      weak-bomb-is-a-bomb:
        for: { recipe: self.weak_vs_bomb }
        check: recipe.kind == 'bomb'
        message: "`{recipe.id}` is not a bomb"
      every-category-occurs:
        for: { category: enums.MonsterCategory }
        check: rows.exists(monster, monster.category == category)
        message: no monster is of the category {category}

  recipes:
    source: ../data/hunt/recipes.csv
    key: id
    chunk: fens
    fields:
      id: string
      kind: RecipeKind
      ingredients: { type: list<Ingredient>, min_len: 3, max_len: 3 }

  signs:
    source: ../data/hunt/signs.yaml
    key: id
    chunk: fens
    min_rows: 5
    max_rows: 5
    fields:
      id: string
      tiers: { type: list<SignTier>, min_len: 5, max_len: 5 }

  loot_tables:
    extends: std/loot
    source: ../data/hunt/loot_tables.yaml
    chunk: fens
    only: [server] # the server rolls the dice, so players cannot read the odds
    fields:
      entries.item: ref<items>?
      worth:
        type: f32
        doc: What its drops sell for on average, through every nested table.
        compute: >-
          self.rolls * self.entries.map(entry,
            entry.weight
            * (entry.min_count + (has(entry.max_count) ? entry.max_count : entry.min_count)) / 2.0
            * (has(entry.item) ? entry.item.sells_for : has(entry.table) ? entry.table.worth : 0.0)
          ).sum() / self.entries.map(entry, entry.weight).sum()

  wares:
    source: ../data/hunt/wares.yaml
    key: id
    chunk: fens
    fields:
      id: string
      sells_for: u32
      parts: list<Part>
      fee: { type: u32, default: 0, doc: What the smith asks to join the parts. }
      cost:
        type: u32
        doc: What it takes to make one from raw wares, whose cost is given.
        compute: self.fee + self.parts.map(part, part.count * part.ware.cost).sum()
        overridable: true
    rules:
      no-profit-from-crafting:
        check: self.sells_for <= self.cost
        message: "`{self.id}` sells for {self.sells_for} and costs {self.cost} to make, so players can mint money"

  hunter_levels:
    source: { generate: { level: "range(1, 31)" } } # a row for each number from 1 to 30
    key: level
    chunk: fens
    fields:
      level: u8
      xp: { type: u32, compute: "round(100 * pow(self.level, 1.5))", doc: What it takes to leave the level. }
