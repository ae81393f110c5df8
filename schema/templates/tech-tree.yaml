# Things that unlock one another.
key: id
fields:
  id: string
  prerequisites:
    type: list<ref<self>>
    doc: What must be unlocked first.
graphs:
  tech-tree: { edges: prerequisites, require: [acyclic] }
