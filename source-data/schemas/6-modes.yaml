# Chains of references, where a wrong link still names a real row and only a rule can tell.
enums:
  EngineClass: [GameMode, Pawn, Ability, Equipment]
  InputModifier: [dead_zone, cover]
  ItemKind: [weapon, health]
  FragmentKind: [icon, equippable, ammo, heal, stat]

structs:
  InputBinding:
    fields:
      tag: tag<Input>
      action: asset<InputAction>
      modifiers: list<InputModifier>
    rules:
      move-has-cover-modifier:
        check: self.tag != 'Input.Move' || 'cover' in self.modifiers
        message: the move action lacks the `cover` modifier, so players would slide off walls

unions:
  Fragment: # one of several structs, picked by its `type`
    variants:
      icon: { fields: { texture: asset<Texture> } }
      equippable: { fields: { equipment: ref<equipment> } }
      ammo: { fields: { magazine: u8 } }
      heal: { fields: { amount: u8 } }
      stat: { fields: { name: string, value: f32 } }

tables:
  # Playlist → mode → archetype → abilities
  playlists:
    source: { path: ../data/modes/modes.yaml, at: playlists }
    key: id
    chunk: { from: ships_in }
    fields:
      id: string
      ships_in: { type: string, default: base }
      modes: { type: list<ref<modes>>, min_len: 1 }

  modes:
    source: { path: ../data/modes/modes.yaml, at: modes }
    key: id
    chunk: { from: ships_in }
    fields:
      id: string
      ships_in: { type: string, default: base }
      cell: ref<cells>
      class: ref<classes>
      archetype: ref<archetypes>
    rules:
      mode-class: self.class.base == 'GameMode' # a rule may be just its check

  archetypes:
    source: { path: ../data/modes/modes.yaml, at: archetypes }
    key: id
    fields:
      id: string
      class: ref<classes>
      input_config: ref<input_configs>
      abilities: list<ref<abilities>>
    rules:
      archetype-class: self.class.base == 'Pawn'
      ability-is-bound:
        for: { ability: self.abilities }
        check: self.input_config.bindings.exists(binding, binding.tag == ability.input_tag)
        message: "`{self.input_config.id}` binds nothing to {ability.input_tag}, so `{ability.id}` cannot be used"

  abilities:
    source: { path: ../data/modes/modes.yaml, at: abilities }
    key: id
    fields: { id: string, class: ref<classes>, input_tag: tag<Input> }
    rules:
      ability-class: self.class.base == 'Ability'

  input_configs:
    source: ../data/modes/input_configs.yaml
    key: id
    fields:
      id: string
      bindings: { type: list<InputBinding>, unique_by: tag }

  classes:
    source: ../data/modes/classes.csv
    key: id
    fields:
      id: string
      parent: ref<classes>?
      base: { type: EngineClass, doc: The engine's class that it derives from in the end. }
    graphs:
      class-tree: { edges: parent, require: [forest] }
    rules:
      base-follows-parent:
        check: "has(self.parent) ? self.base == self.parent.base : self.id == string(self.base)"
        message: "`{self.id}` does not derive from {self.base}"

  # Pickup → item → fragments → equipment
  pickups:
    source: { path: ../data/modes/items.yaml, at: pickups }
    key: id
    fields: { id: string, kind: ItemKind, item: ref<items>, blueprint: asset<Blueprint> }
    rules:
      pickup-matches-item:
        check: self.kind == self.item.kind
        message: this is a {self.kind} pickup, but `{self.item.id}` is a {self.item.kind} item

  items:
    source: { path: ../data/modes/items.yaml, at: items }
    key: id
    fields: { id: string, kind: ItemKind, sells_for: u16, fragments: list<Fragment> }
    rules:
      fragment-repeats:
        for: { kind: tables.fragment_kinds }
        check: kind.may_repeat || self.fragments.filter(f, string(f.type) == string(kind.id)).size() <= 1
        message: "`{self.id}` may have only one {kind.id} fragment"
      fragment-needs:
        for: { kind: tables.fragment_kinds, needed: kind.needs }
        check: >-
          !self.fragments.exists(f, string(f.type) == string(kind.id))
          || self.fragments.exists(f, string(f.type) == string(needed))
        message: "`{self.id}` has the fragment {kind.id}, so it needs {needed} too"

  fragment_kinds:
    source: { path: ../data/modes/items.yaml, at: fragment_kinds }
    key: id
    chunk: studio
    fields: { id: FragmentKind, may_repeat: bool, needs: list<FragmentKind> }

  equipment:
    source: { path: ../data/modes/items.yaml, at: equipment }
    key: id
    fields: { id: string, class: ref<classes>, weapon: ref<weapons> }
    rules:
      equipment-class: self.class.base == 'Equipment'
