# The studio's own policy on code and releases. It is all in the `studio` chunk, so it never ships.
enums:
  Platform: [windows, mac, linux, ps5, ps5_pro, xbox_series_x, xbox_series_s, switch2, ios, android]
  StripProfile: [desktop, console, handheld]
  PluginPolicy: [all, without_breach, without_large_modes]
  PayloadKind: [anti_cheat, balance, fixes, base_content]
  PatchStep: [chunk_manifest, binary_delta, table_delta, version_graph, rollback_manifest]

structs:
  PlatformBuild:
    fields:
      id: Platform
      platform_name: string
      strip_profile: StripProfile
      plugin_policy: PluginPolicy
  Payload:
    fields: { kind: PayloadKind, bytes: u64 }
  DayOnePatch:
    fields:
      budget_bytes: { type: u64, const: 6442450944, doc: 6 GiB. }
      payloads: list<Payload>
    rules:
      day-one-within-budget:
        check: sum(self.payloads.map(payload, payload.bytes)) <= self.budget_bytes
        message: the day-one patch is {sum(self.payloads.map(payload, payload.bytes)) - self.budget_bytes} bytes over budget
      day-one-has-no-base-content:
        for: { payload: self.payloads }
        check: payload.kind != 'base_content'
        message: base content belongs on the disc, not in the day-one patch
      day-one-payloads:
        for: { kind: [anti_cheat, balance] }
        check: self.payloads.exists(payload, payload.kind == kind)
        message: the day-one patch has no {kind} payload
  HotfixPolicy:
    fields:
      channel: { type: string, const: patch }
      data_only: { type: bool, const: true }
      signed: { type: bool, const: true }
      reversible: { type: bool, const: true }
      out_within: { type: duration, max: 30m }
  DifferentialPatches:
    fields:
      platforms: list<Platform>
      steps: list<PatchStep>
    rules:
      patches-for-every-platform:
        for: { platform: enums.Platform }
        check: platform in self.platforms
        message: "{platform} gets no differential patches"
      patches-take-every-step:
        for: { step: enums.PatchStep }
        check: step in self.steps
        message: differential patches skip the step {step}

tables:
  plugins:
    extends: std/plugin
    source: ../plugins/*.uplugin
    chunk: studio

  features:
    source: ../plugins/*.feature.yaml
    key: plugin
    chunk: studio
    fields:
      descriptor: { type: ref<plugins>, from: $stem } # the file's name picks the .uplugin beside it
      plugin: string
      modes: { type: list<string>, min_len: 1 }
      modules: { type: list<ref<modules>>, min_len: 1 }
    rules:
      feature-names-its-plugin:
        check: self.plugin == self.descriptor.name
        message: the manifest says `{self.plugin}`, but its descriptor is `{self.descriptor.name}`
      feature-loads-on-demand:
        check: self.descriptor.explicitly_loaded && self.descriptor.enabled_by_default == false
        message: "`{self.descriptor.name}` must load on demand"
        help: Set ExplicitlyLoaded to true and EnabledByDefault to false.

  modules:
    source: ../data/release/modules.csv
    key: id
    chunk: studio
    fields:
      id: string
      cell: { type: "ref<cells>?", doc: A module with no cell is shared. }
      depends_on: list<ref<modules>>
    graphs:
      module-order: { edges: depends_on, require: [acyclic] }
    rules:
      shared-stays-shared:
        for: { dependency: self.depends_on }
        check: has(self.cell) || !has(dependency.cell)
        message: the shared module `{self.id}` depends on `{dependency.id}`, which belongs to one cell

  release:
    source: ../data/release/manifest.yaml
    single: true
    chunk: studio
    fields:
      platforms: { type: list<PlatformBuild>, key: id, min_len: 10 }
      cook_budget: { type: duration, max: 8h }
      distributed_compile: list<Platform>
      day_one_patch: DayOnePatch
      hotfixes: HotfixPolicy
      differential_patches: DifferentialPatches
    rules:
      distributed-compile:
        for: { platform: [windows, ps5, ps5_pro] }
        check: platform in self.distributed_compile
        message: "{platform} must compile on the build farm"
