# Unreal's `.uplugin` descriptors. Each is named by its file.
params:
  external: ["*"] # plugins outside the project; list the engine's by name to catch a misspelt one

key: name
unknown: ignore # descriptors hold much that only the editor reads
fields:
  name: { type: string, from: $stem }
  friendly_name: string?
  version_name: string?
  enabled_by_default: bool?
  explicitly_loaded:
    type: bool
    default: false
    doc: It loads on demand, as a game feature does.
  modules: list<Module>
  plugins:
    type: list<Dependency>
    doc: The plugins that it depends on.

structs:
  Module:
    fields:
      name: string
      type: string?
      loading_phase: string?
  Dependency:
    fields:
      name: { type: ref<self>, external: params.external }
      enabled: { type: bool, default: true }
      optional: { type: bool, default: false }

graphs:
  dependencies:
    doc: The plugins can be loaded in some order.
    edges: plugins.name
    require: [acyclic]
