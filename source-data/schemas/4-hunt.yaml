# The fens, a streamed world: monsters, alchemy, signs and loot.
enums:
  MonsterCategory:
    [beast, bogborn, carrion, construct, cursed, drowned, giant, serpent, spirit, swarm, thornkin, winged]
  RecipeKind: [potion, oil, bomb, decoction]
  Ingredient: [bog_myrtle, brine, eel_fat, grave_moss, marsh_gas, pitch, samphire, silver_salt]

structs:
  SignTier:
    fields: { stamina: u8, power: u16 }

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
