playlists:
  - { id: quick_play, modes: [hold_the_pier, night_hunt] }
  - { id: ranked_breach, ships_in: breach, modes: [vault_raid] }
  - { id: last_boat, ships_in: royale, modes: [rising_tide] }

modes:
  - { id: hold_the_pier, cell: tactical, class: RoundMode, archetype: soldier }
  - { id: night_hunt, cell: hunt, class: GameMode, archetype: hunter }
  - { id: vault_raid, ships_in: breach, cell: breach, class: RoundMode, archetype: soldier }
  - { id: rising_tide, ships_in: royale, cell: royale, class: GameMode, archetype: soldier }

archetypes:
  - { id: soldier, class: CoverPawn, input_config: shooter, abilities: [fire, throw_gadget] }
  - { id: hunter, class: Pawn, input_config: melee, abilities: [cast_sign] }

abilities:
  - { id: fire, class: AimedAbility, input_tag: Input.Fire }
  - { id: throw_gadget, class: AimedAbility, input_tag: Input.Gadget }
  - { id: cast_sign, class: Ability, input_tag: Input.Sign }
