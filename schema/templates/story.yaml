# Conversations with state, from Yarn scripts or from YAML with the same steps. They are proved, and played.
key: id
fields:
  id:
    type: string
    doc: The node's title.
  headers: list<Header>
  steps: list<Step>
  members:
    type: list<Member>
    doc: In place of `steps`, the nodes of a group. One of those whose conditions hold is played.

unions:
  Step:
    tag: type
    variants:
      line: Line
      options: { fields: { options: { type: list<Line>, min_len: 1, max_len: 64 } } }
      group: { fields: { lines: { type: list<Line>, min_len: 1 } } }
      if: { fields: { branches: { type: list<Branch>, min_len: 1 } } }
      set: { fields: { variable: string, operator: { type: string?, pattern: "[-+*/%]" }, value: string } }
      declare: { fields: { variable: string, value: string, as: string? } }
      enum: { fields: { name: string, cases: { type: list<Case>, key: name, min_len: 1 } } }
      jump: Destination
      detour: Destination
      command: { fields: { text: string } }
      call: { fields: { value: string } }
      return: {}
      stop: {}

structs:
  Header:
    fields: { name: string, value: string }

  Member:
    fields:
      subtitle: string?
      when:
        type: list<string>
        min_len: 1
        doc: Each is `always`, `once`, `once if` and a condition, or a condition.
      headers: list<Header>
      steps: list<Step>

  Line:
    doc: A line, an option, or one line of a group.
    fields:
      speaker: string?
      spoken_by:
        type: string?
        doc: In place of `speaker`, a name with a placeholder in it.
      text: text
      id:
        type: string?
        doc: The key of its translations and its voice-over.
      shadows:
        type: string?
        doc: In place of `id`, that of a line with the same words.
      tags: list<string>
      when: string?
      once: { type: bool, default: false }
      steps:
        type: list<Step>
        doc: What follows if it is chosen.

  Branch:
    doc: The first whose condition holds is played. One with no condition always does.
    fields:
      when: string?
      once: { type: bool, default: false }
      steps: list<Step>

  Case:
    fields: { name: string, value: string? }

  Destination:
    fields:
      to: ref<self>?
      computed:
        type: string?
        doc: In place of `to`, an expression that gives a title.
