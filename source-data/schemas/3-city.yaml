# The harbour city: its people, their days, what they say, and the case that the player works on.
enums:
  VoicedLanguage: [en, fr] # German has subtitles only
  Rank: [constable, sergeant, inspector] # enums compare in this order

structs:
  Shift:
    fields:
      starts: { type: time, max: "23:59" }
      ends: { type: time, doc: "A night shift counts on past midnight: 30:00 is six the next morning." }
    rules:
      shift-length:
        check: self.ends > self.starts && self.ends - self.starts <= duration('12h')
        message: a shift from {self.starts} to {self.ends} must run forwards, for 12 hours at most
        help: For a shift that crosses midnight, add 24 hours to its end.

tables:
  places:
    source: ../data/city/places.csv
    key: id
    chunk: harbor
    fields: { id: string, name: text }

  npcs:
    source: ../data/city/npcs.csv
    key: id
    chunk: harbor
    fields:
      id: string
      name: text
      home: ref<places>
      work: ref<places>
      lunch: ref<places>
      evening: ref<places>
      sleep: ref<places>
      shift: Shift
      routine: ref<schedules>

  schedules:
    extends: std/schedule
    source: ../data/city/schedules.yaml
    chunk: harbor
    fields: # narrow the template's optional strings to what this game needs
      nodes.at: time
      nodes.location: ref<places>
      nodes.activity: string

  conversations:
    extends: std/dialogue
    source: ../data/city/conversations/*.yaml
    chunk: harbor
    fields:
      nodes.speaker: ref<npcs>?
      nodes.vo: { type: "ref<voice_lines>?", only: [client] }
    rules: # added to the template's own
      spoken-lines-are-voiced:
        for: { line: self.nodes }
        check: "!has(line.speaker) || has(line.vo)"
        message: "`{line.id}` has a speaker but no voice-over"

  story: # a quest in Yarn. Try `datac play source-data story Market`
    extends: std/story
    source: ../data/city/lamp.yarn
    chunk: harbor
    fields: { steps.speaker: ref<npcs>? }
    commands: { light: { place: ref<places> } }
    goals: { light-the-lamp: lamp_is_lit }

  voice_lines:
    source: ../data/city/voice_lines.csv
    key: id
    chunk: harbor
    only: [client]
    fields:
      id: string
      takes: map<VoicedLanguage, asset<Sound>>
    rules:
      take-in-every-language:
        for: { language: enums.VoicedLanguage }
        check: language in self.takes
        message: "`{self.id}` is not recorded in {language}"

  vehicles:
    source: ../data/city/vehicles.csv
    key: id
    chunk: harbor
    fields:
      id: string
      mesh: asset<StaticMesh>
      seats: { type: u8, min: 1 }

  missions:
    source: # a source may name its own chunk
      - { path: ../data/city/missions.yaml, at: harbor, chunk: harbor }
      - { path: ../data/city/missions.yaml, at: card_room, chunk: card_room }
    key: id
    fields:
      id: string
      title: text
      npcs: { type: list<ref<npcs>>, min_len: 1 }
      vehicle: ref<vehicles>?
      opens_with: ref<conversations>?

  eras:
    source: ../data/city/eras.yaml
    key: id
    fields:
      id: string
      bundle: { type: list<asset>, doc: What loads when the player steps into the era. }

  evidence:
    source: { path: ../data/city/case.yaml, at: evidence }
    key: id
    chunk: harbor
    fields: { id: string, era: ref<eras> }

  deductions:
    source: { path: ../data/city/case.yaml, at: deductions }
    key: [from, to] # a key of two fields
    chunk: harbor
    fields:
      from: ref<evidence>
      to: ref<evidence>
      needs_rank: Rank?
    rules:
      cross-era-needs-rank:
        check: self.from.era == self.to.era || has(self.needs_rank) # a dot follows a reference
        message: this deduction joins {self.from.era.id} to {self.to.era.id}, so it needs a rank
        help: Add `needs_rank`.
