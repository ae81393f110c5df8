- id: greeting
  start: ask
  nodes:
    - { id: bye }
    - { id: ask, next: bye, exits: [ask, bye] }
