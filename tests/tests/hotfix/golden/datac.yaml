datac: 1
name: golden
tables:
  weapons:
    source: weapons.csv
    key: id
    fields: { id: string, name: string, damage: i32 }
