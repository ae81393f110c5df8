# Running the game after launch: the calendar, the balance ledger and the training library.
enums:
  Department: [editorial, design, legal]

tables:
  seasons:
    source: { path: ../data/live/calendar.yaml, at: seasons }
    key: number
    fields:
      number: u8
      starts: date
      ends: { type: date, doc: The first day after the season. }
    rules:
      season-length:
        check: (self.ends - self.starts).days() == 90
        message: season {self.number} lasts {int((self.ends - self.starts).days())} days, not 90
      seasons-in-order:
        for: { other: rows }
        check: other.number >= self.number || self.starts >= other.ends
        message: season {self.number} starts before season {other.number} ends

  events:
    source: { path: ../data/live/calendar.yaml, at: events }
    key: id
    fields: { id: string, season: ref<seasons>, starts: datetime, ends: datetime }
    rules:
      event-inside-season:
        check: self.starts >= self.season.starts && self.starts < self.ends && self.ends <= self.season.ends
        message: "`{self.id}` must lie between {self.season.starts} and {self.season.ends}"

  balance_ledger:
    extends: std/ledger
    with: { check_values: true } # each change names a real value, and ends at what ships
    source: ../data/live/balance_ledger.json
    chunk: studio
    fields:
      tier_list.subject: ref<operators|factions|civilizations> # a row of any of these

  drills:
    source: ../data/live/drills.yaml
    key: id
    doc: The editorial library of training drills.
    min_rows: 3
    fields:
      id: string
      signed_off_by: list<Department>
      variants: { type: list<string>, min_len: 2 }
      modifications: { type: list<string>, min_len: 1 }
      cautions: { type: list<string>, min_len: 1 }
      cues: { type: list<string>, min_len: 2 }
    rules:
      signed-off:
        for: { department: [editorial, design] }
        check: department in self.signed_off_by
        message: "`{self.id}` is not signed off by {department}"
