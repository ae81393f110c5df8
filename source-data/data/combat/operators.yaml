factions:
  - { id: harbor_watch, name: Harbour Watch }
  - { id: wreckers, name: The Wreckers }

operators:
  - id: bosun
    display_name: Bosun
    faction: harbor_watch
    mesh: /Game/Characters/SK_Bosun
    voice_library: /Game/Audio/Banks/Bosun
    sidearm: tern_pistol
    signature_weapon: doorknocker
  - id: lamplighter
    display_name: Lamplighter
    faction: wreckers
    mesh: /Game/Characters/SK_Lamplighter
    voice_library: /Game/Audio/Banks/Lamplighter
    sidearm: tern_pistol
    signature_weapon: heron_rifle
