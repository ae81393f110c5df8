id: missing_cargo
start: greeting
nodes:
  - id: greeting
    speaker: harbormaster
    text: Forty barrels of salt came in last night. This morning I count thirty.
    vo: cargo_greeting
    options:
      - { text: Who had the night watch?, next: keeper, add: { paragon: 10 } }
      - { text: Perhaps you cannot count., next: offended, morality: renegade, add: { renegade: 10 } }
      - text: Trust me with the ledger, and I will find them.
        when: paragon >= 70
        morality: paragon
        set: { has_ledger: true }
        next: ledger
      - { text: Not my problem., end: true }

  - id: keeper
    speaker: harbormaster
    text: The keeper. He swears the lamp never went out, but I saw it dark.
    vo: cargo_keeper
    next: greeting

  - id: offended
    speaker: harbormaster
    text: I have counted this harbour for thirty years. Get out.
    vo: cargo_offended
    end: true
    interrupts:
      - { from_frame: 40, to_frame: 95, morality: renegade, next: glimpse }

  - id: glimpse
    text: You read one page of the ledger before the door slams.
    end: true

  - id: ledger
    speaker: harbormaster
    text: Take it. Bring it back dry.
    vo: cargo_ledger
    end: true
