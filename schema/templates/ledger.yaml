# A balance ledger: what a patch changes, with the telemetry that justifies it.
params:
  min_window_days: 7
  min_match_count: 10000
  required_metrics: [pickRatePercent, winRateDeltaPercent, counterplaySuccessPercent, matchCount]
  required_kinds: [Buff, Nerf]
  tiers: [S, A, B, C]
  min_tier_entries: 6
  min_tier_match_count: 7500
  required_subject_types: [Operator, Faction, Civilization]
  required_matrices: [operator-vs-operator, faction-vs-faction, civ-vs-civ]
  check_values: false

single: true
fields:
  telemetry_evidence: Evidence
  changes: list<Change>
  tier_list:
    type: list<TierEntry>
    min_len: params.min_tier_entries
  matchup_matrices:
    type: list<Matrix>
    key: id

enums:
  TierRank: params.tiers

structs:
  Evidence:
    doc: The telemetry that the changes rest on.
    fields:
      sample_window_days: { type: u32, min: params.min_window_days }
      minimum_match_count:
        type: u64
        min: params.min_match_count
        doc: The fewest matches that a change may rest on.
      dashboard_path: { type: string, min_len: 1 }
      metrics: list<string>
    rules:
      required-metrics:
        for: { metric: params.required_metrics }
        check: self.metrics.exists(tracked, string(tracked) == metric)
        message: the evidence does not track `{metric}`
        help: Add it to `metrics`, once the dashboard measures it.

  Change:
    doc: One number that the patch changes.
    fields:
      kind: string
      target: { type: string, min_len: 1 }
      before: f64
      after: f64
      rationale: { type: string, min_len: 1 }
      metric_source: { type: string, min_len: 1 }
      match_count: u64

  TierEntry:
    doc: Where one operator, faction or the like stands.
    fields:
      subject: string
      subject_type: string
      tier: TierRank
      match_count: { type: u64, min: params.min_tier_match_count }
      pick_rate_percent: { type: f64, min: 0, max: 100 }
      win_rate_percent: { type: f64, min: 0, max: 100 }
      trend: string

  Matrix:
    doc: How each of `rows` fares against each of `columns`.
    fields:
      id: string
      rows: { type: list<string>, min_len: 1 }
      columns: { type: list<string>, min_len: 1 }
      win_rates: { type: list<list<f64>>, min: 0, max: 100 }
      match_counts: list<list<u64>>
      minimum_samples: u64
    rules:
      rates-for-every-row:
        check: self.win_rates.size() == self.rows.size()
        message: "`{self.id}` needs as many rows in `win_rates` as in `rows`: {self.rows.size()}, not {self.win_rates.size()}"
        help: Give `win_rates` one list for each of `rows`.
      rates-for-every-column:
        check: self.win_rates.all(rates, rates.size() == self.columns.size())
        message: "`{self.id}` needs as many rates in every row as it has `columns`: {self.columns.size()}"
        help: Give the row one rate for each of `columns`.
      counts-for-every-row:
        check: self.match_counts.size() == self.rows.size()
        message: "`{self.id}` needs as many rows in `match_counts` as in `rows`: {self.rows.size()}, not {self.match_counts.size()}"
        help: Give `match_counts` one list for each of `rows`.
      counts-for-every-column:
        check: self.match_counts.all(counts, counts.size() == self.columns.size())
        message: "`{self.id}` needs as many counts in every row as it has `columns`: {self.columns.size()}"
        help: Give the row one count for each of `columns`.
      matchup-has-samples:
        for: { counts: self.match_counts }
        check: counts.all(count, count >= self.minimum_samples)
        message: a matchup in `{self.id}` rests on {min(counts)} matches, but the matrix asks for {self.minimum_samples}
        help: Gather more matches before you publish its rate.

rules:
  required-kinds:
    for: { kind: params.required_kinds }
    check: self.changes.exists(change, string(change.kind).lowerAscii() == kind.lowerAscii())
    message: no change is a {kind}
    help: Add one, or change `required_kinds` under `with`.
  change-has-evidence:
    for: { change: self.changes }
    check: change.match_count >= self.telemetry_evidence.minimum_match_count
    message: >-
      the change to `{change.target}` rests on {change.match_count} matches, but the evidence asks for
      {self.telemetry_evidence.minimum_match_count}
    help: Gather more matches, or hold the change for the next patch.
  required-subject-types:
    for: { subject_type: params.required_subject_types }
    check: self.tier_list.exists(entry, string(entry.subject_type).lowerAscii() == subject_type.lowerAscii())
    message: the tier list ranks no {subject_type}
    help: Rank one, or change `required_subject_types` under `with`.
  required-matrices:
    for: { id: params.required_matrices }
    check: self.matchup_matrices.exists(matrix, string(matrix.id) == id)
    message: the matchup matrix `{id}` is missing
    help: Add it, or change `required_matrices` under `with`.

when:
  check_values:
    structs:
      Change:
        fields:
          target: { type: path }
        rules:
          change-changes-something:
            check: self.before != self.after
            message: "`{self.target}` is {self.after} both before and after"
            help: Correct one of the two numbers, or remove the change.
    rules:
      changes-chain:
        for:
          target: self.changes.map(change, change.target).distinct()
          history: "[rows[0].changes.filter(change, change.target == target)]"
          at: range(1, history.size())
        check: history[at].before == history[at - 1].after
        message: "this change to `{target}` starts from {history[at].before}, but the one before it ends at {history[at - 1].after}"
        help: List a value's changes from the first to the last, and leave none out.
      last-change-ships: # with no `self`, it is not held to a target's overrides
        for:
          target: rows[0].changes.map(change, change.target).distinct()
          history: "[rows[0].changes.filter(change, change.target == target)]"
          last: "[history[history.size() - 1]]"
        check: last.after == last.target.value()
        message: "the ledger leaves `{target}` at {last.after}, but it is {last.target.value()}"
        help: Correct the value or the ledger, or add the change that is missing.
