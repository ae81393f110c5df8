# A branching conversation that no player can get stuck in.
params:
  max_options: 6 # as many as the dialogue wheel shows
  moralities: [paragon, renegade]

key: id
fields:
  id: string
  start:
    type: local<nodes>
    doc: The first line.
  nodes:
    type: list<Node>
    key: id
    min_len: 1
    doc: The lines.

enums:
  DialogueMorality: params.moralities

structs:
  Node:
    doc: One line, and what may follow it.
    fields:
      id: string
      text: text
      speaker: string?
      vo:
        type: string?
        doc: The line's voice-over.
      next:
        type: local<nodes>?
        doc: The line that follows when the player chooses nothing.
      end:
        type: bool
        default: false
        doc: The conversation is over after this line.
      options:
        type: list<Option>
        max_len: params.max_options
      interrupts: list<Interrupt>
    rules:
      line-ends-or-goes-on:
        level: warning
        check: "!(self.end && has(self.next))"
        message: "`{self.id}` ends the conversation, so its `next` is never played"
        help: "Remove `next`, or remove `end: true`."

  Option:
    doc: Something that the player may say.
    fields:
      text: text
      next: local<nodes>?
      end:
        type: bool
        default: false
        doc: Choosing it ends the conversation.
      morality: DialogueMorality?
      when:
        type: condition?
        doc: It is offered only while this holds.
      add:
        type: map<variable, i32>
        doc: What choosing it adds to each variable.
      set:
        type: map<variable, json>
        doc: The value that choosing it gives each variable.
      vo: string?
    rules:
      option-leads-somewhere:
        check: has(self.next) || self.end
        message: the option "{self.text}" leads nowhere
        help: "Give it a `next`, or `end: true` if the conversation stops here."
      option-ends-or-goes-on:
        level: warning
        check: "!(self.end && has(self.next))"
        message: the option "{self.text}" ends the conversation, so its `next` is never played
        help: "Remove `next`, or remove `end: true`."
      option-can-be-offered:
        level: warning
        check: "!has(self.when) || satisfiable(self.when)"
        message: no player will see the option "{self.text}", because `{self.when}` can never hold
        help: Compare the condition with the ranges under `variables`.
      add-to-numbers:
        for: { variable: self.add }
        check: variable.isNumber()
        message: "`{variable}` is not a number, so nothing can be added to it"
        help: Use `set` to give it a value.
      set-fitting-values:
        for: { variable: self.set }
        check: variable.accepts(self.set[variable])
        message: "`{variable}` cannot hold {self.set[variable]}"
        help: Its type and range are under `variables`.

  Interrupt:
    doc: A moment during a line when the player may cut in.
    fields:
      from_frame: u32
      to_frame: u32
      next: local<nodes>
      morality: DialogueMorality?
    rules:
      frames-in-order:
        check: self.from_frame <= self.to_frame
        message: the interrupt closes at frame {self.to_frame}, before it opens at frame {self.from_frame}
        help: Swap the two frames.

graphs:
  conversation:
    doc: Every line can be heard, and a player who unlocks nothing and never interrupts can always finish.
    nodes: nodes
    start: start
    edges:
      - next
      - { path: options.next, optional: has(self.when) }
      - { path: interrupts.next, optional: true }
    end: self.end || self.options.exists(option, option.end && !has(option.when))
    require: [reachable, terminates]
