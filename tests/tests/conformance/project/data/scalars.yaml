- { id: 18446744073709551615, flag: true, tiny: 127, short_one: 32767, medium: 2147483647,
    large: 9223372036854775807, byte: 255, word: 65535, dword: 4294967295, single: 3.4028235e38,
    precise: 1.7976931348623157e308, exact: 2147483647.5, at: "47:59", lasts: 1h30m, day: 9999-12-31,
    instant: "2026-03-04T18:00:00Z", maybe: 0 }
- { id: 0, flag: false, tiny: -128, short_one: -32768, medium: -2147483648,
    large: -9223372036854775808, byte: 0, word: 0, dword: 0, single: -0.1,
    precise: 5e-324, exact: -2147483648, at: "00:00", lasts: -180ms, day: 0001-01-01,
    instant: "1969-12-31T23:59:00Z" }
- { id: 7, flag: true, tiny: -1, short_one: -2, medium: -3, large: -4, byte: 1, word: 2, dword: 3, single: 1.5,
    precise: 0.1, exact: -0.1, at: "25:30", lasts: 0s, day: 2024-02-29, instant: "2000-01-01T00:00:00Z", maybe: -5 }
