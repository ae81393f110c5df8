# Gates on art: stand-ins for binary assets, polygon budgets, and the interface's colours.
enums:
  MeshClass: [operator, hero, civilian, rts_unit, arcade_sprite, vehicle, prop]
  ColorRole: [background, text, accent, danger]

tables:
  assets:
    extends: std/asset
    source: ../content/**/*.v4asset.json
    with: # the template's thresholds and lists
      allowed_names: [Startup]
    fields:
      era: ref<eras>?
    rules:
      asset-in-era-bundle:
        check: "!has(self.era) || self.era.bundle.exists(path, path.endsWith('/' + self.name))"
        message: "`{self.name}` is tagged {self.era.id}, but is not in that era's bundle"
        help: Add it to the bundle in data/city/eras.yaml.

  meshes:
    source: ../data/art/meshes.csv
    key: id
    chunk: studio
    params: # a table may name its own thresholds, as a template does
      budgets:
        operator: 100000
        hero: 150000
        civilian: 40000
        rts_unit: 12000
        arcade_sprite: 2000
        vehicle: 120000
        prop: 25000
    fields:
      id: string
      asset: asset
      class: MeshClass
      polygons: u32
    rules:
      polygon-budget:
        check: self.polygons <= params.budgets[self.class]
        message: "`{self.id}` has {self.polygons} polygons, but the {self.class} budget is {params.budgets[self.class]}"

  themes:
    source: { path: ../data/art/themes.yaml, keyed: true } # a mapping of id → row
    key: id
    only: [client]
    fields:
      id: string
      colors: { type: "map<ColorRole, string>", pattern: "#[0-9A-Fa-f]{6}", doc: In sRGB. }
    rules:
      theme-has-every-role:
        for: { role: enums.ColorRole }
        check: role in self.colors
        message: "`{self.id}` has no {role} colour"
