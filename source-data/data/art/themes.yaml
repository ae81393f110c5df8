sea_fog:
  colors: { background: "#EEF2F3", text: "#1B2A30", accent: "#0F6E84", danger: "#B3261E" }
night_tide:
  colors: { background: "#0C161B", text: "#E3ECEF", accent: "#F2B544", danger: "#FF8A7A" }
