# Peat is dearer, and so is all that is made with it: the formulas run again.
- { id: peat, cost: 5 }
- { id: ice_pick, parts: [[iron_bar], [grip]], fee: 10, sells_for: 40 }
