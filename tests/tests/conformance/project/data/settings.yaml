{ title: Frontier, lives: 3 }
