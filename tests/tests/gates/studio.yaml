# The sample game's own gates. mod.rs describes the form of a case.
data/combat/operators.yaml:
  an operator has a display name: { old: "    display_name: Bosun\n", new: "", fails: missing-field, at: "id: bosun" }
  an operator has a faction: { old: "faction: wreckers", new: "faction: pirates", fails: unknown-reference }
  an operator has a mesh: { old: SK_Bosun, new: SK_Boson, fails: unknown-asset }
  an operator's mesh is skeletal: { old: Characters/SK_Bosun, new: World/SM_Crate, fails: unknown-asset }
  an operator has a voice library: { old: Banks/Bosun, new: Banks/Cook, fails: unknown-asset }

data/combat/weapons.csv:
  a weapon has a recoil curve: { old: ",snappy,", new: ",snapy,", fails: unknown-reference }
  a weapon has a damage table: { old: "snappy,light_round", new: "snappy,", fails: missing-field }
  a weapon has a fire rate: { old: ",380,", new: ",0,", fails: out-of-range }
  standing is 1.0: { old: "1.0,0.8", new: "0.9,0.8", fails: out-of-range }
  crouched is 0.8: { old: "0.8,0.6", new: "0.7,0.6", fails: out-of-range }
  prone is 0.6: { old: "0.8,0.6", new: "0.8,0.5", fails: out-of-range }
  zoom is 1 at least: { old: "380,1,", new: "380,0.5,", fails: out-of-range }
  zoom is 8 at most: { old: "45,8,", new: "45,10,", fails: out-of-range }

data/combat/damage_tables.csv:
  the head hurts most: { old: "70,31", new: "30,31", fails: head-hurts-most }
  a damage table is used: { old: "buckshot,", new: "slug,3,2,1\nbuckshot,", fails: unused-row }

data/combat/takedowns.json:
  a takedown has cells: { old: '["tactical", "breach", "city"]', new: "[]", fails: out-of-range }
  a takedown has a pair of animations: { old: ', "/Game/Animations/A_Choke_Victim"', new: "", fails: out-of-range }
  a takedown has a sound profile: { old: Noise.Quiet, new: Noise.Soft, fails: unknown-tag }

data/combat/gadgets.csv:
  a gadget has one row: { old: "tripline,", new: "fog_pot,", fails: duplicate-key }
  a gadget has charges: { old: "fog_pot,2", new: "fog_pot,0", fails: out-of-range }
  a gadget has a cooldown: { old: "40s", new: "", fails: missing-field }
  a gadget has a radius: { old: "40s,18", new: "40s,-18", fails: out-of-range }
  a field's tags lie under its parent: { old: Stealth.Noise.Loud, new: State.Downed, fails: unknown-tag }
  a gadget has a counterplay window: { old: "600ms", new: "100ms", fails: out-of-range }

data/combat/frame_data.yaml:
  frames are whole: { old: "11", new: "11.5", fails: wrong-type }
  the heavy parry window is 6: { old: "window: 6", new: "window: 7", fails: out-of-range }
  dodge invincibility is 9: { old: "invincibility: 9", new: "invincibility: 8", fails: out-of-range }

data/world/cells.csv:
  there are seven cells:
    { old: "hunt,4", new: "hunt,4\nracing,12", fails: row-count, at: racing, also: [profile-for-every-cell, chunk-for-every-cell] }

data/world/procedural_chunks.csv:
  a chunk has a cell: { old: "reed_beds,", new: "dunes,desert,/Game/World/PCG_Scatter,/Game/World/SM_Reeds,World.Constraint.Dry\nreed_beds,", fails: unknown-reference }
  a chunk has a graph: { old: PCG_Scatter, new: PCG_Scater, fails: unknown-asset }
  a chunk has an asset: { old: SM_SaltPan, new: SM_SaltPen, fails: unknown-asset }
  a chunk has constraint tags: { old: World.Constraint.Indoors, new: World.Constraint.Inside, fails: unknown-tag }
  chunks cover every cell: { old: "reed_beds,hunt", new: "reed_beds,city", fails: chunk-for-every-cell, in: schemas/2-world.yaml, at: chunk-for-every-cell }

data/world/partition_profiles.csv:
  a profile has a cell size: { old: "arcade,16", new: "arcade,8", fails: out-of-range }
  a profile has a streaming ring: { old: "64,192", new: "64,32", fails: ring-spans-a-cell }
  a profile has an HLOD budget: { old: "32,8", new: "32,", fails: missing-field }
  profiles cover every cell: { old: "arcade,16,32,8\n", new: "", fails: profile-for-every-cell, in: schemas/2-world.yaml, at: profile-for-every-cell }

data/world/cover/customs_house.json:
  a cover map has an id: { old: '"mapId": "customs_house",', new: "", fails: missing-field, at: "{" }
  a cover map has two anchors:
    { old: '{ "id": "scales"', new: '// { "id": "scales"', fails: out-of-range, at: anchors, also: [unknown-reference] }
  a location is in 3D: { old: '140, "z": 0', new: "140", fails: missing-field }
  a normal is a direction: { old: '"y": 0.8', new: '"y": 8', fails: normal-is-unit }
  edges join existing anchors: { old: '"to": "scales"', new: '"to": "stairs"', fails: unknown-reference }

config/DefaultGameplayTags.ini:
  required tags are registered: { old: State.Downed, new: State.Down, fails: unknown-tag, in: data/world/required_tags.yaml, at: State.Downed }

data/strategy/units.csv:
  a cost is fixed point: { old: "12.5", new: "3000000000", fails: out-of-range }
  a speed is fixed point: { old: "1.65", new: quick, fails: wrong-type }

data/strategy/technologies.csv:
  ages are in order: { old: "ironclads,iron", new: "ironclads,timber", fails: ages-in-order }

data/city/npcs.csv:
  a home exists: { old: "Fishwife,net_lofts", new: "Fishwife,attic", fails: unknown-reference }
  a workplace exists: { old: customs_house, new: custom_house, fails: unknown-reference }
  a lunch place exists: { old: "customs_house,fish_market", new: "customs_house,pie_shop", fails: unknown-reference }
  an evening place exists: { old: "drowned_bell,net_lofts,07", new: "chapel,net_lofts,07", fails: unknown-reference }
  a sleeping place exists: { old: "net_lofts,21:00", new: "hammock,21:00", fails: unknown-reference }
  a night shift counts on past midnight: { old: "30:00", new: "06:00", fails: shift-length }

data/city/missions.yaml:
  a mission's NPCs exist: { old: "keeper]", new: "smuggler]", fails: unknown-reference }

data/city/vehicles.csv:
  a vehicle's mesh exists: { old: SM_SaltWagon, new: SM_Wagon, fails: unknown-asset }

data/city/conversations/missing_cargo.yaml:
  a spoken line has a voice-over: { old: "    vo: cargo_keeper\n", new: "", fails: spoken-lines-are-voiced, at: "id: keeper" }

data/city/voice_lines.csv:
  a line is recorded in each voiced language: { old: /Game/Voice/fr/cargo_keeper, new: "", fails: take-in-every-language }
  a recording exists: { old: fr/cargo_ledger, new: de/cargo_ledger, fails: unknown-asset }

data/city/case.yaml:
  a deduction joins existing evidence: { old: "from: dark_lamp", new: "from: red_herring", fails: unknown-reference }
  a cross-era pair needs a rank: { old: ", needs_rank: sergeant", new: "", fails: cross-era-needs-rank }

content/World/SM_Hulk.uasset.v4asset.json:
  an asset is in its era's bundle: { old: age_of_sail, new: present_day, fails: asset-in-era-bundle }

data/live/calendar.yaml:
  a season lasts 90 days: { old: "2027-07-04", new: "2027-07-05", fails: season-length }
  seasons do not overlap: { old: "2027-04-05, ends: 2027-07-04", new: "2027-04-04, ends: 2027-07-03", fails: seasons-in-order }
  seasons are in order: { old: "\nevents:", new: "  - { number: 3, starts: 2026-01-05, ends: 2026-04-05 }\nevents:", fails: seasons-in-order }
  an event starts inside its season: { old: "2027-05-07", new: "2027-04-04", fails: event-inside-season }
  an event ends inside its season: { old: "2027-03-23", new: "2027-04-05", fails: event-inside-season }

data/live/drills.yaml:
  the library has a floor: { old: "- id: flare_and_flank", new: "", cut: true, fails: row-count, in: schemas/8-live.yaml, at: drills.yaml }
  editorial signs off: { old: "[design, editorial]", new: "[design]", fails: signed-off }
  design signs off: { old: "editorial, design, legal", new: "editorial, legal", fails: signed-off }
  a drill has variants: { old: "[solo, pair]", new: "[solo]", fails: out-of-range }
  a drill has modifications: { old: "[half_speed]", new: "[]", fails: out-of-range }
  a drill has cautions: { old: "[screen_shake]", new: "[]", fails: out-of-range }
  a drill has cues: { old: "step_wide, ", new: "", fails: out-of-range }

data/hunt/recipes.csv:
  a recipe is of four kinds: { old: ",decoction", new: ",soup", fails: unknown-variant }
  a recipe has three ingredients at least: { old: "samphire|", new: "", fails: out-of-range }
  a recipe has three ingredients at most: { old: "samphire|", new: "samphire|pitch|", fails: out-of-range }

data/hunt/monsters.csv:
  a weak oil is an oil: { old: "6.5,tallow_oil", new: "6.5,second_wind", fails: weak-oil-is-an-oil }
  a weak bomb is a bomb: { old: "gust,fire_pot", new: "gust,hag_sight", fails: weak-bomb-is-a-bomb }
  all twelve categories occur: { old: ",winged,", new: ",beast,", fails: every-category-occurs, in: schemas/4-hunt.yaml, at: every-category-occurs }

data/hunt/signs.yaml:
  there are five signs:
    { old: "- id: lull", new: "", cut: true, fails: row-count, in: schemas/4-hunt.yaml, at: signs.yaml, also: [unknown-reference] }
  a sign has five tiers: { old: "    - { stamina: 20, power: 40 }\n", new: "", fails: out-of-range }

data/art/meshes.csv:
  an operator has 100k polygons: { old: "92400", new: "100001", fails: polygon-budget }
  a hero has 150k: { old: "141800", new: "150001", fails: polygon-budget }
  a civilian has 40k: { old: "31250", new: "40001", fails: polygon-budget }
  an RTS unit has 12k: { old: "8900", new: "12001", fails: polygon-budget }
  an arcade sprite has 2k: { old: "640", new: "2001", fails: polygon-budget }
  a vehicle has 120k: { old: "77300", new: "120001", fails: polygon-budget }
  a prop has 25k: { old: "1850", new: "25001", fails: polygon-budget }

data/art/themes.yaml:
  colours are sRGB hex: { old: "#F2B544", new: "#F2B54", fails: pattern-mismatch }
  a theme has every role: { old: ', danger: "#FF8A7A"', new: "", fails: theme-has-every-role }

data/modes/input_configs.yaml:
  the move action has the cover modifier: { old: "[dead_zone, cover]", new: "[dead_zone]", fails: move-has-cover-modifier }

data/modes/modes.yaml:
  a playlist's modes exist: { old: "night_hunt]", new: "day_hunt]", fails: unknown-reference }
  a mode's archetype exists: { old: "archetype: hunter", new: "archetype: witch", fails: unknown-reference }
  an archetype's abilities exist: { old: "[cast_sign]", new: "[cast_net]", fails: unknown-reference }
  an ability's input tag is bound: { old: "[cast_sign]", new: "[cast_sign, fire]", fails: ability-is-bound }
  a mode's class is a game mode: { old: "tactical, class: RoundMode", new: "tactical, class: CoverPawn", fails: mode-class }
  an archetype's class is a pawn: { old: "class: CoverPawn", new: "class: Firearm", fails: archetype-class }
  an ability's class is an ability: { old: "class: Ability", new: "class: Pawn", fails: ability-class }

data/modes/classes.csv:
  a class derives from its base: { old: "CoverPawn,Pawn", new: "CoverPawn,Ability", fails: base-follows-parent }
  a class does not derive from itself: { old: "CoverPawn,Pawn", new: "CoverPawn,CoverPawn", fails: graph-cycle }

data/modes/items.yaml:
  a health pickup is not the pistol: { old: "item: bandage", new: "item: pistol", fails: pickup-matches-item }
  a fragment is of a known kind: { old: "type: heal", new: "type: mend", fails: unknown-variant }
  a fragment repeats only if it may: { old: "type: stat, name: weight, value: 0.9", new: "type: ammo, magazine: 6", fails: fragment-repeats, at: "type: icon" }
  fragments come in combinations: { old: "type: heal, amount: 35", new: "type: ammo, magazine: 6", fails: fragment-needs }
  a fragment's equipment exists: { old: "equipment: holstered_tern", new: "equipment: tern", fails: unknown-reference }
  equipment's class is equipment: { old: "class: Firearm", new: "class: Pawn", fails: equipment-class }

plugins/Breach.feature.yaml:
  a manifest names its descriptor: { old: "plugin: Breach", new: "plugin: Breech", fails: feature-names-its-plugin }
  a manifest lists modes: { old: "[vault_raid]", new: "[]", fails: out-of-range }
  a manifest lists modules: { old: "[BreachRuntime]", new: "[]", fails: out-of-range }

plugins/Royale.uplugin:
  a feature loads on demand: { old: 'Loaded": true', new: 'Loaded": false', fails: feature-loads-on-demand, in: plugins/Royale.feature.yaml, at: Royale }
  a feature is off by default: { old: 'Default": false', new: 'Default": true', fails: feature-loads-on-demand, in: plugins/Royale.feature.yaml, at: Royale }

data/release/modules.csv:
  a shared module needs no per-cell one: { old: "SaltCore,,", new: "SaltMenus,,RoyaleRuntime\nSaltCore,,", fails: shared-stays-shared }
  modules have no cycle: { old: "SaltCore,,", new: "SaltCore,,SaltGunplay", fails: graph-cycle }

data/release/manifest.yaml:
  there are ten platforms: { old: "  - { id: mac", new: "  # { id: mac", fails: out-of-range, at: "id: windows" }
  no platform is listed twice: { old: "id: mac", new: "id: windows", fails: duplicate-key }
  a platform has a name: { old: "platform_name: Mac, ", new: "", fails: missing-field }
  a platform has a strip profile: { old: "Linux, strip_profile: desktop", new: Linux, fails: missing-field }
  a platform has a plugin policy: { old: ", plugin_policy: without_breach", new: "", fails: missing-field }
  a cook takes 8 hours at most: { old: 7h30m, new: 8h1m, fails: out-of-range }
  Windows compiles on the farm: { old: "[windows, ps5, ps5_pro]", new: "[ps5, ps5_pro]", fails: distributed-compile }
  the PS5 compiles on the farm: { old: "[windows, ps5, ps5_pro]", new: "[windows, ps5_pro]", fails: distributed-compile }
  the PS5 Pro compiles on the farm: { old: "[windows, ps5, ps5_pro]", new: "[windows, ps5]", fails: distributed-compile }
  the day-one budget is 6 GiB: { old: "6442450944", new: "6000000000", fails: out-of-range }
  the day-one patch fits: { old: "3900000000", new: "6200000000", fails: day-one-within-budget, at: anti_cheat }
  the day-one patch has no base content: { old: "kind: fixes", new: "kind: base_content", fails: day-one-has-no-base-content }
  the day-one patch has anti-cheat: { old: "kind: anti_cheat", new: "kind: fixes", fails: day-one-payloads }
  the day-one patch has balance: { old: "kind: balance", new: "kind: fixes", fails: day-one-payloads, at: anti_cheat }
  hotfixes use the patch channel: { old: "channel: patch", new: "channel: main", fails: out-of-range }
  hotfixes are data-only: { old: "data_only: true", new: "data_only: false", fails: out-of-range }
  hotfixes are signed: { old: "signed: true", new: "signed: false", fails: out-of-range }
  hotfixes are reversible: { old: "reversible: true", new: "reversible: false", fails: out-of-range }
  hotfixes are out in 30 minutes: { old: 20m, new: 31m, fails: out-of-range }
  patches cover all ten platforms: { old: ", android]", new: "]", fails: patches-for-every-platform }
  patches take five steps: { old: "version_graph, ", new: "", fails: patches-take-every-step }

data/hunt/wares.yaml:
  crafting makes no profit: { old: "sells_for: 110", new: "sells_for: 151", fails: no-profit-from-crafting }
  nor does it three steps from a cheaper raw ware:
    { old: "cost: 12,", new: "cost: 5,", fails: no-profit-from-crafting, at: "id: fen_blade" }
