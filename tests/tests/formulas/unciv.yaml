# Unciv's base ruleset. DATA stands for its folder.
datac: 1
name: unciv
tables:
  eras:
    source: DATA/Eras.json
    key: name
    unknown: ignore
    fields: { name: string, startingGold: u32? }
  techs:
    extends: std/tech-tree
    source: { path: DATA/Techs.json, at: "*.techs" }
    fields:
      id: { from: name }
      era: { type: ref<eras>, from: $parent.era }
      column: { type: u8, from: $parent.columnNumber }
      cost: { type: u32, from: [cost, $parent.techCost] }
      row: u8
      quote: string?
      uniques: list<string>
      civilopediaText: json?
      depth:
        type: u8
        compute: "self.prerequisites.size() == 0 ? 0 : 1 + self.prerequisites.map(tech, tech.depth).max()"
  units:
    source: DATA/Units.json
    key: name
    unknown: ignore
    fields: { name: string, requiredTech: ref<techs>?, obsoleteTech: ref<techs>?, upgradesTo: ref<units>? }
  buildings:
    source: DATA/Buildings.json
    key: name
    unknown: ignore
    fields: { name: string, requiredTech: ref<techs>?, requiredBuilding: ref<buildings>? }
  improvements:
    source: DATA/TileImprovements.json
    key: name
    unknown: ignore
    fields: { name: string, techRequired: ref<techs>? }
  resources:
    source: DATA/TileResources.json
    key: name
    unknown: ignore
    fields: { name: string, revealedBy: ref<techs>? }
