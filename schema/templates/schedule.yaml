# A daily routine: steps that lead from one to the next, and back to the first.
params:
  tick: 5m # every `at` is a whole number of these after midnight

key: id
fields:
  id: string
  start:
    type: local<nodes>
    doc: The step that the routine begins with, and comes back to.
  nodes:
    type: list<Node>
    key: id
    min_len: 1
    doc: The steps.

structs:
  Node:
    doc: One step of a routine.
    fields:
      id: string
      next:
        type: list<local<nodes>>
        doc: The step that follows, or several for the game to choose from.
      at:
        type: time?
        doc: When the step begins. Past midnight, a night shift may count on from 24:00.
      location: string?
      activity: string?
    rules:
      on-the-tick:
        check: "!has(self.at) || self.at % params.tick == duration('0m')"
        message: "`{self.id}` begins at {self.at}, between two ticks of the {params.tick} clock"
        help: Move it to the tick before or the tick after.

graphs:
  routine:
    doc: Every step happens, and the day comes round again.
    nodes: nodes
    edges: next
    start: start
    require: [reachable, closed]
