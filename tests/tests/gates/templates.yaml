# The gates of the built-in templates. mod.rs describes the form of a case.
data/city/schedules.yaml:
  a routine has nodes:
    { old: "- id: market_day", new: "- { id: idle, start: nap, nodes: [] }\n- id: market_day", fails: out-of-range, also: [unknown-reference] }
  a routine's start exists: { old: "start: supper", new: "start: super", fails: unknown-reference }
  no edge leads to a missing step: { old: "[social, reset]", new: "[social, rest]", fails: unknown-reference }
  every step is reachable: { old: "[social, reset]", new: "[reset]", fails: graph-unreachable, at: "id: social" }
  a routine closes on its start: { old: "next: stall", new: "next: home", fails: graph-not-closed }
  a routine of one step loops too:
    old: "- id: market_day"
    new: "- { id: idle, start: nap, nodes: [{ id: nap, at: '09:00', location: net_lofts, activity: napping }] }\n- id: market_day"
    fails: graph-not-closed
  steps begin on the tick: { old: "13:15", new: "13:17", fails: on-the-tick }
  a narrowed field is checked: { old: "location: lighthouse", new: "location: lighthose", fails: unknown-reference }

data/city/conversations/missing_cargo.yaml:
  morality is paragon or renegade: { old: "morality: paragon", new: "morality: neutral", fails: unknown-variant }
  a condition reads declared variables: { old: "paragon >= 70", new: "paragone >= 70", fails: unknown-variable }
  add changes declared variables: { old: "{ paragon: 10 }", new: "{ charm: 10 }", fails: unknown-variable }
  add changes numbers: { old: "{ paragon: 10 }", new: "{ has_ledger: 10 }", fails: add-to-numbers }
  set changes declared variables: { old: "has_ledger: true", new: "has_leger: true", fails: unknown-variable }
  set gives a value of the right type: { old: "has_ledger: true", new: "has_ledger: 7", fails: set-fitting-values }
  set stays in range: { old: "has_ledger: true", new: "paragon: 101", fails: set-fitting-values }
  an interrupt's frames are in order: { old: "to_frame: 95", new: "to_frame: 39", fails: frames-in-order }
  an interrupt leads to a line: { old: "next: glimpse", new: "next: glimps", fails: unknown-reference }
  a line has six options at most:
    old: "- { text: Not my problem., end: true }"
    new: "- &leave { text: Not my problem., end: true }\n      - *leave\n      - *leave\n      - *leave"
    fails: out-of-range
    at: "Who had the night watch"
  every line is reachable: { old: "next: keeper", new: "next: offended", fails: graph-unreachable, at: "id: keeper" }
  a line ends only with end: { old: "cargo_ledger\n    end: true", new: cargo_ledger, fails: graph-dead-end, at: "id: ledger" }
  an option ends only with end: { old: "problem., end: true", new: problem., fails: option-leads-somewhere }
  a loop has a way out: { old: "next: greeting", new: "next: keeper", fails: graph-dead-end, at: "id: keeper" }
  an interrupt is not the only way out:
    { old: "cargo_offended\n    end: true", new: cargo_offended, fails: graph-dead-end, at: "id: offended" }
  a gated option is not the only way out:
    old: "next: greeting"
    new: "options: [{ text: Go on., when: has_ledger, next: greeting }]"
    fails: graph-dead-end
    at: "id: keeper"
  a gated end is not the only way out:
    old: "next: greeting"
    new: "options: [{ text: Go on., when: has_ledger, end: true }]"
    fails: graph-dead-end
    at: "id: keeper"
  a condition can hold: { old: "paragon >= 70", new: "paragon >= 170", warns: option-can-be-offered }
  a line that ends has no next: { old: "next: greeting", new: "next: greeting\n    end: true", warns: line-ends-or-goes-on, at: "end: true\n\n  - id: offended" }
  an option that ends has no next: { old: "problem., end: true", new: "problem., end: true, next: keeper", warns: option-ends-or-goes-on }

data/hunt/monsters.csv:
  a monster has a name: { old: Fen Boar, new: "", fails: missing-field }
  a monster has a behaviour: { old: ",dive,", new: ",,", fails: missing-field }
  stats are numbers: { old: "320,6.5", new: "320,fast", fails: wrong-type }
  a weak sign exists: { old: "gust|ember", new: "gust|embre", fails: unknown-reference }
  the unlock state is 100 at most: { old: "charge,100", new: "charge,101", fails: out-of-range }
  the unlock state is 0 at least: { old: "charge,100", new: "charge,-1", fails: out-of-range }

data/live/balance_ledger.json:
  a change names a real value: { old: gadgets.fog_pot, new: gadgets.fog_pan, fails: unknown-reference }
  a change ends at what ships: { old: '"after": 6', new: '"after": 999', fails: last-change-ships }
  the window is a week or more: { old: 'Days": 14', new: 'Days": 6', fails: out-of-range }
  the evidence has 10000 matches: { old: "12000", new: "9999", fails: out-of-range }
  the evidence has a dashboard: { old: dashboards/balance/season-1, new: "", fails: out-of-range }
  pick rate is tracked: { old: '["pickRatePercent", ', new: "[", fails: required-metrics }
  win rate is tracked: { old: '"winRateDeltaPercent", ', new: "", fails: required-metrics }
  counterplay is tracked: { old: '"counterplaySuccessPercent", ', new: "", fails: required-metrics }
  the match count is tracked: { old: ', "matchCount"]', new: "]", fails: required-metrics }
  before is a number: { old: '"before": 52', new: '"before": "fast"', fails: wrong-type }
  a buff occurs: { old: Buff, new: Rework, fails: required-kinds, at: changes }
  a nerf occurs: { old: Nerf, new: Rework, fails: required-kinds, at: changes }
  a change reaches the minimum: { old: "31750", new: "11999", fails: change-has-evidence }
  the tier list has six entries: { old: '{ "subject": "bosun"', new: '// { "subject": "bosun"', fails: out-of-range, at: tierList }
  a tier entry has 7500 matches: { old: "9150", new: "7499", fails: out-of-range }
  tiers are S to C: { old: '"tier": "C"', new: '"tier": "D"', fails: unknown-variant }
  every subject type occurs:
    old: "Civilization\", \"tier\": \"A\", \"matchCount\": 14300, \"pickRatePercent\": 61, \"winRatePercent\": 54.2, \"trend\": \"steady\" },\n    { \"subject\": \"reedfolk\", \"subjectType\": \"Civilization"
    new: "Faction\", \"tier\": \"A\", \"matchCount\": 14300, \"pickRatePercent\": 61, \"winRatePercent\": 54.2, \"trend\": \"steady\" },\n    { \"subject\": \"reedfolk\", \"subjectType\": \"Faction"
    fails: required-subject-types
    at: tierList
  the three matrices occur: { old: civ-vs-civ, new: civ-vs-map, fails: required-matrices, at: matchupMatrices }
  rates cover the rows: { old: "[[50, 46.9], [53.1, 50]]", new: "[[50, 46.9]]", fails: rates-for-every-row }
  rates cover the columns: { old: "[53.1, 50]", new: "[53.1]", fails: rates-for-every-column }
  counts cover the rows: { old: "[[32900]]", new: "[[32900], [32900]]", fails: counts-for-every-row }
  counts cover the columns: { old: "[16600, 11700]", new: "[16600]", fails: counts-for-every-column }
  rates are percentages: { old: "[[48.6]]", new: "[[148.6]]", fails: out-of-range }
  counts reach the minimum: { old: "[[5600]]", new: "[[999]]", fails: matchup-has-samples }

data/strategy/technologies.csv:
  a prerequisite exists: { old: "boatbuilding|sluice_gates", new: "boatbuilding|sluices", fails: unknown-reference }
  a tech tree has no cycle: { old: "reed,,", new: "reed,ironclads,", fails: graph-cycle, also: [ages-in-order] }
  nothing is its own prerequisite: { old: "reed,,", new: "reed,salt_panning,", fails: graph-cycle }

data/hunt/loot_tables.yaml:
  weights are above zero: { old: "weight: 3", new: "weight: 0", fails: weight-above-zero }
  nested tables have no cycle: { old: "{ weight: 7 }", new: "{ table: lair_hoard, weight: 7 }", fails: graph-cycle, also: [compute-cycle] }
  an entry is an item or a table: { old: "item: pistol,", new: "item: pistol, table: small_game,", fails: item-or-table }
  counts are in order: { old: "max_count: 2", new: "min_count: 3, max_count: 2", fails: counts-in-order }

data/combat/recoil_curves.csv:
  a curve holds numbers: { old: "3.8", new: steep, fails: wrong-type }
  a curve has a name of its own: { old: "heavy_kick,", new: "heavy_kick,1,1,1,1\nheavy_kick,", fails: duplicate-key, at: "heavy_kick,3.5" }

content/UI/T_Icons.uasset.v4asset.json:
  a stand-in has a type: { old: '"assetType": "Texture", ', new: "", fails: missing-field }
  a texture is 4096 px at most: { old: "2048", new: "4097", fails: texture-too-large }
  a tall texture is held to the limit too: { old: "1024", new: "8192", fails: texture-too-large }
  a texture over 2048 px is a warning: { old: "2048", new: "4096", warns: texture-large }

content/UI/WBP_Hud.uasset.v4asset.json:
  a name has its type's prefix: { old: WidgetBlueprint, new: Material, fails: name-has-prefix }
  a reference to a stand-in resolves: { old: T_Icons, new: T_Icon, fails: unknown-asset }
  a reference to a real file resolves: { old: crosshair.svg, new: reticle.svg, fails: unknown-asset }
  widget text has a key: { old: ', "key": "hud.reload"', new: "", fails: text-has-key }

schemas/7-art.yaml:
  only allowed names go without a prefix:
    { old: "[Startup]", new: "[]", fails: name-has-prefix, in: content/World/Startup.uasset.v4asset.json, at: Level }

content/Animations/A_Choke_Attacker.uasset.v4asset.json:
  an animation is compressed: { old: '"compressed": true', new: '"compressed": false', fails: animation-compressed }
  every track is compressed: { old: '"hand_r", "compressed": true', new: '"hand_r", "compressed": false', fails: tracks-compressed }

content/World/BP_GameInstance.uasset.v4asset.json:
  a blueprint is primary or referred to: { old: '"primary": true, ', new: "", fails: unused-row }

plugins/Gunplay.uplugin:
  plugins have no cycle: { old: GameplayAbilities, new: Breach, fails: graph-cycle, in: plugins/Breach.uplugin, at: Gunplay }
