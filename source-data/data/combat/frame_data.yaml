light_startup: 11
heavy_startup: 24
heavy_parry_window: 6
dodge_invincibility: 9
