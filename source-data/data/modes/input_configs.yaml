- id: shooter
  bindings:
    - { tag: Input.Move, action: /Game/Input/IA_Move, modifiers: [dead_zone, cover] }
    - { tag: Input.Fire, action: /Game/Input/IA_Primary }
    - { tag: Input.Gadget, action: /Game/Input/IA_Secondary }

- id: melee
  bindings:
    - { tag: Input.Move, action: /Game/Input/IA_Move, modifiers: [cover] }
    - { tag: Input.Sign, action: /Game/Input/IA_Secondary }
