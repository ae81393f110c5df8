[Item.Melee, Item.Ranged]
