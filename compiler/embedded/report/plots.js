// Curves, heat maps and bars.
"use strict";

function plot(points, samples, isLarge) {
  const [width, height, left, bottom] = isLarge ? [480, 220, 60, 24] : [150, 36, 4, 4];
  const scale = ([low, high], from, to) => (value) =>
      from + (to - from) * (high > low ? (value - low) / (high - low) : 0.5);
  const [xs, ys] = [0, 1].map((axis) => extent(points.map((point) => point[axis])));
  const [x, y] = [scale(xs, left, width - 8), scale(ys, height - bottom, 6)];
  const tick = (value, place) => svg("text", place, String(Number(value.toPrecision(6))));
  const axes = isLarge && [
    svg("path", {class: "axis", d: `M${left} 0V${height - bottom}H${width}`}),
    xs.map((value, end) => tick(value, {x: x(value), y: height - 6, "text-anchor": end ? "end" : "start"})),
    ys.map((value) => tick(value, {x: left - 8, y: y(value) + 4, "text-anchor": "end"})),
  ];
  const line =
      svg("polyline", {points: samples.map((sample) => `${x(sample[0])},${y(sample[1])}`).join(" ")});
  const dot = (point) => svg(
      "circle", {cx: x(point[0]), cy: y(point[1]), r: isLarge ? 4 : 2}, svg("title", {}, point.join(", ")));
  return svg("svg", {class: "curve", width, height, role: "img"}, axes, line, points.map(dot));
}

// `cells` are numbers as text, or null.
function heatMap(cells, rowNames, columnNames) {
  const [low, high] = extent(cells.flat().filter((text) => text != null).map(Number));
  const cell = (text) => {
    const element = html("td", {}, text);
    const heat = high > low ? (2 * (Number(text) - low)) / (high - low) - 1 : 0;
    if (text != null)
      element.style.background = `hsl(${heat < 0 ? 212 : 18} 85% ${97 - 32 * Math.abs(heat)}%)`;
    return element;
  };
  const header = columnNames &&
      html("tr", {}, rowNames && html("th", {}), columnNames.map((name) => html("th", {}, name)));
  const line = (row, at) => html("tr", {}, rowNames && html("th", {}, rowNames[at]), row.map(cell));
  return html("table", {class: "heat"}, header, cells.map(line));
}

function bar(value, most, caption) {
  return [html("meter", {value, max: Math.max(most, 1)}), caption];
}
