tags:
  - Input.Move
  - State.InCover
  - State.Downed
