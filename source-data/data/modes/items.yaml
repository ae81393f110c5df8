pickups:
  - { id: pistol_rack, kind: weapon, item: pistol, blueprint: /Game/Items/BP_Pickup }
  - { id: first_aid_tin, kind: health, item: bandage, blueprint: /Game/Items/BP_Pickup }

items:
  - id: pistol
    kind: weapon
    sells_for: 120
    fragments:
      - { type: icon, texture: /Game/UI/T_Icons }
      - { type: equippable, equipment: holstered_tern }
      - { type: ammo, magazine: 12 }
      - { type: stat, name: weight, value: 0.9 }
      - { type: stat, name: draw_seconds, value: 0.35 }
  - id: bandage
    kind: health
    sells_for: 8
    fragments:
      - { type: heal, amount: 35 }

fragment_kinds:
  - { id: icon, may_repeat: false }
  - { id: equippable, may_repeat: false, needs: [icon] }
  - { id: ammo, may_repeat: false, needs: [equippable] }
  - { id: heal, may_repeat: false }
  - { id: stat, may_repeat: true }

equipment:
  - { id: holstered_tern, class: Firearm, weapon: tern_pistol }
