# The seven cells, each a genre with its own maps, and rules that look at whole tables.
structs:
  Vector:
    fields: { x: f32, y: f32, z: f32 }
  Anchor:
    doc: A spot that a player can take cover at.
    fields:
      id: string
      location: Vector
      normal: Vector
    rules: # a struct's rules hold wherever it is used
      normal-is-unit:
        check: >-
          abs(self.normal.x * self.normal.x + self.normal.y * self.normal.y + self.normal.z * self.normal.z - 1) < 0.01
        message: the normal of `{self.id}` is not one unit long
  CoverEdge:
    fields:
      from: local<anchors> # the id of one of this row's anchors
      to: local<anchors>

tables:
  cells:
    source: ../data/world/cells.csv
    key: id
    min_rows: 7
    max_rows: 7
    fields:
      id: string
      max_players: { type: u8, min: 1 }

  partition_profiles:
    source: ../data/world/partition_profiles.csv
    key: cell
    fields:
      cell: ref<cells>
      cell_size: { type: u16, min: 16, doc: In metres. }
      streaming_ring_radius: { type: u16, doc: In metres. }
      hlod_budget: { type: u16, min: 1, doc: In MiB. }
    rules:
      ring-spans-a-cell: # it names `self`, so it also holds for each target's overrides
        check: self.streaming_ring_radius >= self.cell_size
        message: a ring of {self.streaming_ring_radius} m cannot hold a cell of {self.cell_size} m
      profile-for-every-cell:
        for: { cell: tables.cells } # once for each, so that the message can name it
        check: rows.exists(profile, profile.cell == cell)
        message: "`{cell.id}` has no partition profile"

  procedural_chunks:
    source: ../data/world/procedural_chunks.csv
    key: id
    fields:
      id: string
      cell: ref<cells>
      graph: asset<PCGGraph>
      asset: asset<StaticMesh>
      constraint_tags: { type: list<tag<World.Constraint>>, min_len: 1 }
    rules:
      chunk-for-every-cell:
        for: { cell: tables.cells }
        check: rows.exists(chunk, chunk.cell == cell)
        message: "`{cell.id}` has no procedural chunk"

  cover_maps:
    source: ../data/world/cover/*.json # one row a file
    key: map_id
    fields:
      map_id: string
      anchors: { type: list<Anchor>, key: id, min_len: 2 }
      edges: list<CoverEdge>

  required_tags:
    source: ../data/world/required_tags.yaml
    single: true
    chunk: studio
    doc: The tags that the game's code asks for by name, so each must be registered.
    fields:
      tags: list<tag>
