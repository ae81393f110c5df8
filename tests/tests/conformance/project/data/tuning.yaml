{ kept: 1 }
