# Named curves, one on a row, with each x as a column's heading: the shape of Unreal's CurveTable files.
key: name
fields:
  name: string
  curve: { type: curve, from: $numbered }
