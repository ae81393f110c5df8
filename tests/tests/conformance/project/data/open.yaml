- { class: first, type: 火, self: { option: 1 }, max: 2, max_range: 3, check: { data: 4 }, handle: 5,
    to_string: 6, open_row: 7, first: 8, second: 9, 3d: 10, 攻撃: 11 }
- { class: second, type: 'say "hi"??/', self: { option: 0 }, max: 0, max_range: 0, check: { data: 0 }, handle: 0,
    to_string: 0, open_row: 0, first: 0, second: 0, 3d: 0, 攻撃: 0 }
