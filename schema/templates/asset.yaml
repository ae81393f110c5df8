# Text stand-ins for binary assets, one JSON file each, such as `T_Rock.uasset.v4asset.json`.
# The project registers the table with `assets: { table: ... }`.
params:
  prefixes: # a type that is not listed may have any name
    Texture: [T_]
    Texture2D: [T_]
    Material: [M_]
    MaterialInstance: [MI_]
    MaterialInstanceConstant: [MI_]
    Blueprint: [BP_]
    Widget: [WBP_]
    WidgetBlueprint: [WBP_]
    StaticMesh: [SM_]
    SkeletalMesh: [SK_]
    Animation: [A_]
    AnimSequence: [A_]
    AnimBlueprint: [ABP_]
    AnimationBlueprint: [ABP_]
    DataTable: [DT_]
    DataAsset: [DA_]
    PrimaryDataAsset: [DA_]
    PCG: [PCG_]
    PCGGraph: [PCG_]
    Niagara: [NS_]
    NiagaraSystem: [NS_]
    InputAction: [IA_]
    InputMappingContext: [IMC_]
    Level: [L_, LVL_]
    Map: [L_, LVL_]
    World: [L_, LVL_]
  allowed_names: [] # names that need no prefix
  max_texture_size: 4096
  large_texture_size: 2048
  orphan_types: [Blueprint] # unless it is primary, something must refer to an asset of these types
  external: [/Engine/*, /Script/*] # references that lead outside the project

key: name
fields:
  name: { type: string, from: $stem }
  asset_type: string
  references:
    type: list<asset>
    external: params.external
    doc: The stand-ins and real files that it uses.
  primary:
    type: bool
    default: false
    from: [primary, is_primary, primary_asset, is_primary_asset]
    doc: The game loads it by name, so nothing needs to refer to it.
  width:
    type: u32?
    doc: A texture's width, in pixels.
  height: u32?
  compressed:
    type: bool?
    doc: Whether an animation is compressed.
  tracks:
    type: list<Track>
    doc: An animation's tracks.
  texts:
    type: list<Label>
    doc: What a widget shows to the player.

structs:
  Track:
    fields:
      name: string
      compressed: bool
  Label:
    fields:
      text: string
      key:
        type: string?
        from: [key, loc_key, localization_key, localisation_key]
        doc: Its localisation key.

referenced: "!self.primary && string(self.asset_type) in params.orphan_types"

rules:
  name-has-prefix:
    check: >-
      self.name in params.allowed_names || !(string(self.asset_type) in params.prefixes)
      || params.prefixes[string(self.asset_type)].exists(prefix, self.name.startsWith(prefix))
    message: >-
      `{self.name}` is of the type {self.asset_type}, so its name must start with
      {params.prefixes[string(self.asset_type)].join(' or ')}
    help: Rename the file, or add the name to `allowed_names` under `with`.
  texture-too-large:
    check: >-
      (!has(self.width) || self.width <= params.max_texture_size)
      && (!has(self.height) || self.height <= params.max_texture_size)
    message: "`{self.name}` is over the limit of {params.max_texture_size} px a side"
    help: Scale it down, or split it into tiles.
  texture-large:
    level: warning
    check: >-
      (!has(self.width) || self.width <= params.large_texture_size)
      && (!has(self.height) || self.height <= params.large_texture_size)
      || [self.width, self.height].exists(side, has(side) && side > params.max_texture_size)
    message: "`{self.name}` is over {params.large_texture_size} px a side"
    help: Scale it down, or waive this rule for it if the detail is needed.
  animation-compressed:
    check: "!has(self.compressed) || self.compressed"
    message: "`{self.name}` is not compressed"
    help: Give it compression settings and export it again.
  tracks-compressed:
    for: { track: self.tracks }
    check: track.compressed
    message: the track `{track.name}` of `{self.name}` is not compressed
    help: Compress the track, or remove it.
  text-has-key:
    for: { shown: self.texts }
    check: has(shown.key) && shown.key != ''
    message: "`{self.name}` shows \"{shown.text}\" with no localisation key, so it cannot be translated"
    help: Give the text a `key`.
