harbor:
  - id: ten_barrels_short
    title: Ten Barrels Short
    npcs: [harbormaster, keeper]
    vehicle: skiff
    opens_with: missing_cargo

card_room:
  - id: marked_deck
    title: The Marked Deck
    npcs: [fishwife]
