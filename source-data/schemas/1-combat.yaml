# Start here: plain tables, limits on fields, references, a formula and a first rule.
structs:
  Stance:
    doc: What each stance multiplies recoil by. Animation is tuned to these, so they are fixed.
    fields:
      standing: { type: f32, const: 1.0 }
      crouched: { type: f32, const: 0.8 }
      prone: { type: f32, const: 0.6 }

tables:
  weapons:
    source: ../data/combat/weapons.csv
    key: id
    chunk: { from: ships_in } # each row says which chunk it belongs to
    fields:
      id: string
      name: text # players read it, so it is translated
      ships_in: { type: string, default: base }
      recoil_curve: ref<recoil_curves> # the key of a row that must exist
      damage_table: ref<damage_tables>
      fire_rate: { type: u16, min: 1, max: 1200, index: true, doc: Rounds a minute. }
      dps: # no file holds it: the build works it out, and the game reads it like any other field
        type: f32
        compute: self.damage_table.body * self.fire_rate / 60.0
        doc: Damage a second, to the body.
      zoom: { type: f32, min: 1, max: 8 }
      stance: Stance # from the columns stance.standing, stance.crouched and stance.prone
      fire_sound: { type: asset<Sound>, only: [client] }
      cheat_profile: { type: ref<cheat_profiles>, only: [server] }

  recoil_curves:
    extends: std/curve-table # a built-in template: `datac explain std/curve-table` prints it
    source: ../data/combat/recoil_curves.csv
    doc: Degrees of climb, by the number of rounds fired.

  damage_tables:
    source: ../data/combat/damage_tables.csv
    key: id
    referenced: true # one that no weapon uses is reported
    fields: { id: string, head: u16, body: u16, limb: u16 }
    rules:
      head-hurts-most:
        check: self.head >= self.body && self.body >= self.limb
        message: "`{self.id}` must do most damage to the head, and least to a limb"

  cheat_profiles:
    source: ../data/combat/cheat_profiles.csv
    key: id
    only: [server] # no name or value of this table reaches a player's machine
    fields:
      id: string
      suspicious_headshot_percent: { type: u8, max: 100 }

  factions:
    source: { path: ../data/combat/operators.yaml, at: factions }
    key: id
    fields: { id: string, name: text }

  operators:
    source: { path: ../data/combat/operators.yaml, at: operators }
    key: id
    fields:
      id: string
      display_name: text
      faction: ref<factions>
      mesh: asset<SkeletalMesh>
      voice_library: { type: asset, only: [client] }
      sidearm: ref<weapons>
      signature_weapon: soft<weapons>? # soft: it may be in a chunk that is not installed

  gadgets:
    source: ../data/combat/gadgets.csv
    key: id
    fields:
      id: string
      charges: { type: u8, min: 1 }
      cooldown: { type: duration, min: 1s }
      radius: { type: f32, min: 0, doc: In metres. }
      noise: tag<Stealth.Noise> # a registered gameplay tag under this parent
      counterplay_window: { type: duration, min: 250ms, doc: How long its victim has to react. }

  takedowns:
    source: ../data/combat/takedowns.json
    key: id
    fields:
      id: string
      compatible_cells: { type: list<ref<cells>>, min_len: 1 }
      animation_pair:
        type: list<asset<AnimSequence>>
        min_len: 2
        max_len: 2
        doc: The attacker's, then the victim's.
      sound_profile: tag<Stealth.Noise>

  frame_data:
    source: ../data/combat/frame_data.yaml
    single: true # settings: exactly one row
    doc: Whole frames, at 60 a second.
    fields:
      light_startup: u8
      heavy_startup: u8
      heavy_parry_window: { type: u8, const: 6 }
      dodge_invincibility: { type: u8, const: 9 }
