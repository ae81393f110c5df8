platforms:
  - { id: windows, platform_name: Win64, strip_profile: desktop, plugin_policy: all }
  - { id: mac, platform_name: Mac, strip_profile: desktop, plugin_policy: all }
  - { id: linux, platform_name: Linux, strip_profile: desktop, plugin_policy: all }
  - { id: ps5, platform_name: PS5, strip_profile: console, plugin_policy: all }
  - { id: ps5_pro, platform_name: PS5, strip_profile: console, plugin_policy: all }
  - { id: xbox_series_x, platform_name: XSX, strip_profile: console, plugin_policy: all }
  - { id: xbox_series_s, platform_name: XSX, strip_profile: console, plugin_policy: without_breach }
  - { id: switch2, platform_name: Switch2, strip_profile: handheld, plugin_policy: without_large_modes }
  - { id: ios, platform_name: IOS, strip_profile: handheld, plugin_policy: without_large_modes }
  - { id: android, platform_name: Android, strip_profile: handheld, plugin_policy: without_large_modes }

cook_budget: 7h30m
distributed_compile: [windows, ps5, ps5_pro]

day_one_patch:
  budget_bytes: 6442450944
  payloads:
    - { kind: anti_cheat, bytes: 310000000 }
    - { kind: balance, bytes: 4200000 }
    - { kind: fixes, bytes: 3900000000 }

hotfixes:
  channel: patch
  data_only: true
  signed: true
  reversible: true
  out_within: 20m

differential_patches:
  platforms: [windows, mac, linux, ps5, ps5_pro, xbox_series_x, xbox_series_s, switch2, ios, android]
  steps: [chunk_manifest, binary_delta, table_delta, version_graph, rollback_manifest]
