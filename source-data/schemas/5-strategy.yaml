# The strategy cell runs in lockstep, so its numbers are `fixed`: every machine gets the same bits.
enums:
  Age: [reed, timber, brick, iron]

structs:
  Cost:
    fields:
      salt: { type: fixed, min: 0 }
      timber: { type: fixed, min: 0 }

tables:
  civilizations:
    source: ../data/strategy/civilizations.csv
    key: id
    fields:
      id: string
      gather_rate: { type: fixed, min: 0.5, max: 2 }

  technologies:
    extends: std/tech-tree
    source: ../data/strategy/technologies.csv
    fields: # added to the template's `id` and `prerequisites`
      age: Age
      cost: Cost
    rules:
      ages-in-order:
        for: { earlier: self.prerequisites }
        check: earlier.age <= self.age
        message: "`{self.id}` is of the {self.age} age, but needs `{earlier.id}` from the {earlier.age} age"

  units:
    source: ../data/strategy/units.csv
    key: id
    fields:
      id: string
      cost: Cost
      speed: { type: fixed, min: 0, doc: Tiles a second. }
      needs: ref<technologies>?
