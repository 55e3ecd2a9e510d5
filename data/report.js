// Draws the charts of an HTML report from the JSON that src/io/html/ writes.
// Names are untrusted: they only ever become text nodes.
"use strict";

const ROWS_AT_FIRST = 24;

function fill(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, value);
  for (const child of children.flat()) element.append(child);
  return element;
}
const html = (tag, attributes, ...children) =>
  fill(document.createElement(tag), attributes, children);
const svg = (tag, attributes, ...children) =>
  fill(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);

const tip = html("div", { id: "tip", hidden: "" });

// `describe` gets the pointer's place in the element, from 0 to 1.
function withTip(element, describe) {
  element.onpointermove = (event) => {
    const box = element.getBoundingClientRect();
    tip.textContent = describe((event.clientX - box.left) / box.width);
    tip.hidden = false;
    const left = event.clientX > innerWidth / 2 ? -tip.offsetWidth - 12 : 12;
    const top = event.clientY > innerHeight / 2 ? -tip.offsetHeight - 12 : 12;
    tip.style.left = event.clientX + left + "px";
    tip.style.top = event.clientY + top + "px";
  };
  element.onpointerleave = () => (tip.hidden = true);
  return element;
}

function amount(number, unit, digits = 3) {
  const [base, suffixes] =
    unit === "ns" ? [1000, ["ns", "us", "ms", "s"]]
    : unit === "bytes" ? [1024, ["B", "KiB", "MiB", "GiB", "TiB"]]
    : [1000, ["", "k", "M", "G", "T"]];
  let step = 0;
  for (; Math.abs(number) >= base && step + 1 < suffixes.length; step++) number /= base;
  return number ? +number.toPrecision(digits) + suffixes[step] : "0";
}

// Maps numbers to percentages of a chart's width, and has round numbers to label it with.
function scale(numbers, margin) {
  const known = numbers.filter((number) => number !== null);
  let low = known.reduce((a, b) => Math.min(a, b)), high = known.reduce((a, b) => Math.max(a, b));
  const room = high > low ? (high - low) * margin : Math.abs(high) / 100 || 1;
  low -= room;
  high += room;
  const rough = (high - low) / (innerWidth < 600 ? 3.5 : 8), power = 10 ** Math.floor(Math.log10(rough));
  const step = power * [1, 2, 5, 10].find((factor) => factor * power >= rough);
  const ticks = [];
  for (let i = Math.ceil(low / step); i * step <= high && ticks.length < 12; i++) ticks.push(i * step);
  return { at: (number) => (100 * (number - low)) / (high - low), ticks };
}

const upright = (x, kind) => svg("line", { x1: x + "%", x2: x + "%", y2: "100%", class: kind });

function row(item, picture, text) {
  const name = html("span", { title: item.help ?? item.name }, item.name,
    item.id ? html("small", {}, " " + item.id) : "");
  return html("div", { class: "row" }, name, picture, html("span", {}, text));
}

function axis(x, label) {
  const labels = x.ticks.map((tick) =>
    svg("text", { x: x.at(tick) + "%", y: 12, "text-anchor": "middle" }, label(tick)));
  return row({ name: "" }, svg("svg", { height: 16 }, labels), "");
}

// The first rows of many, with a filter and a button for the rest.
function longList(items, draw) {
  const list = html("div", {}), more = html("button", {});
  const filter = html("input", { type: "search", placeholder: "Filter by name or id" });
  let most = ROWS_AT_FIRST;
  function update() {
    const wanted = items.filter((item) =>
      `${item.name} ${item.id ?? ""}`.toLowerCase().includes(filter.value.toLowerCase()));
    list.replaceChildren(...wanted.slice(0, most).map(draw));
    more.textContent = `Show all ${wanted.length}`;
    more.hidden = wanted.length <= most;
  }
  filter.oninput = update;
  more.onclick = () => { most = Infinity; update(); };
  update();
  return items.length > most ? [list, html("div", { class: "controls" }, filter, more)] : [list];
}

function timeline({ edges, totals, lanes, marks, zeroMs }) {
  const x = scale([edges[0], edges.at(-1)], 0);
  const when = (seconds) => +seconds.toFixed(3) + " s";
  const timeOfDay = (seconds) =>
    zeroMs ? ", " + new Date(zeroMs + 1000 * seconds).toISOString().slice(0, 19).replace("T", " ") + " UTC" : "";
  function picture(item, top, height, describe) {
    const from = x.at(Math.max(item.from ?? 0, edges[0])), to = x.at(item.to ?? edges.at(-1));
    const within = (seconds) => Math.min(Math.max(x.at(seconds), from), Math.max(to, from + 0.1)).toFixed(2);
    const path = item.values.map((value, i) =>
      value > 0 ? `M${within(edges[i])} 100V${Math.min(100 - (100 * value) / top, 96).toFixed(1)}H${within(edges[i + 1])}V100` : "");
    const element = svg("svg", { height, viewBox: "0 0 100 100", preserveAspectRatio: "none" },
      svg("rect", { class: "life", x: from, width: Math.max(to - from, 0), height: 100 }),
      x.ticks.map((tick) => upright(x.at(tick), "grid")),
      svg("path", { class: "area", d: path.join("") }),
      marks.map((mark) => upright(x.at(mark), "mark")));
    return withTip(element, (share) => {
      const after = edges.findIndex((edge) => x.at(edge) > 100 * share);
      const i = after < 0 ? edges.length - 2 : Math.max(after - 1, 0);
      return `${item.name}: ${describe(i)}\n${when(edges[i])} to ${when(edges[i + 1])}${timeOfDay(edges[i + 1])}`;
    });
  }
  const totalRows = totals.map((total) => {
    const top = Math.max(...total.values);
    const text = total.texts[total.values.indexOf(top)] ?? "";
    return row(total, picture(total, top, 30, (i) => total.texts[i]), text);
  });
  const top = lanes.reduce((most, lane) => Math.max(most, ...lane.values), 10);
  const laneRow = (lane) =>
    row(lane, picture(lane, top, 20, (i) =>
      edges[i + 1] <= lane.from || edges[i] >= lane.to ? "-"
      : lane.values[i] === 1 ? "about 1% or less" : `${lane.values[i] ?? 0}%`), lane.cpu);
  const heading = (name, text) => row({ name: "" }, html("small", {}, name), text);
  return [
    heading("Totals, each from 0 to its peak", "peak"),
    html("div", { class: "total" }, totalRows),
    heading(`CPU%, from 0 to ${top}`, "CPU time"),
    axis(x, when),
    ...longList(lanes, laneRow),
  ];
}

function split({ waits, threads }) {
  const colors = {
    running: "#2da44e", "waiting for a processor": "#e3b341", lock: "#e5484d", disk: "#a371f7",
    network: "#388bfd", pipe: "#39c5cf", child: "#db7fb8", sleep: "#b08968", idle: "#8b949e55",
    other: "#6e7781", "not known": "#8b949e22",
  };
  const parts = ["running", "waiting for a processor", ...waits, "not known"];
  const legend = parts.filter((_, i) => threads.some((thread) => thread.values[i] > 0))
    .map((part) => html("span", {}, html("i", { style: `background:${colors[part]}` }), part));
  function threadRow(thread) {
    let left = 0;
    const bars = thread.values.flatMap((pct, i) => pct > 0
      ? svg("rect", { x: (left += pct) - pct + "%", width: pct + "%", height: 16, fill: colors[parts[i]] })
      : []);
    const lines = thread.values.flatMap((pct, i) =>
      pct > 0 ? `${waits.includes(parts[i]) ? "\u2248" : ""}${pct}% ${parts[i]}` : []);
    const picture = withTip(svg("svg", { height: 16 }, bars), () => [thread.name, ...lines].join("\n"));
    return row(thread, picture, thread.life);
  }
  return [html("div", { class: "controls" }, legend), ...longList(threads, threadRow)];
}

function callTree(calls, names) {
  const path = [];
  for (let i = 0; i < calls.length; i += 4) {
    const [depth, name, total, blocked] = calls.slice(i, i + 4);
    const call = { name: names[name], depth, total, blocked, parent: path[depth - 1], children: [] };
    call.parent?.children.push(call);
    path[depth] = call;
  }
  return path[0];
}

function flame({ calls, names, unit }) {
  const HEIGHT = 18, root = callTree(calls, names);
  const picture = svg("svg", {}), matched = html("span", {}), reset = html("button", {}, "Zoom out");
  const search = html("input", { type: "search", placeholder: "Search functions" });
  const kinds = [["running", (call) => call.total - call.blocked], ["blocked", (call) => call.blocked],
    ["running or blocked", (call) => call.total]].filter(([, weigh]) => weigh(root) > 0);
  const kind = html("select", root.blocked ? {} : { hidden: "" }, kinds.map(([name]) => html("option", {}, name)));
  const weight = (call) => kinds[kind.selectedIndex][1](call);
  const share = (part) => `\u2248${((100 * part) / weight(root)).toFixed(1)}%`;
  const matches = (call) =>
    search.value && call !== root && call.name.toLowerCase().includes(search.value.toLowerCase());
  const found = (call) =>
    matches(call) ? weight(call) : call.children.reduce((sum, child) => sum + found(child), 0);
  let focus = root;
  function box(call, left, width) {
    const hash = [...call.name.slice(0, 40)].reduce((sum, c) => (sum * 31 + c.charCodeAt(0)) % 997, 0);
    const hue = (call.blocked > weight(call) / 2 && kinds[kind.selectedIndex][0] !== "running" ? 190 : 8) + (hash % 40);
    const element = svg("svg",
      { class: matches(call) ? "call found" : "call", x: left + "%", y: call.depth * HEIGHT, width: width + "%", height: HEIGHT },
      svg("rect", { width: "100%", height: HEIGHT, style: matches(call) ? "" : `fill:hsl(${hue} 75% var(--flame-light))` }),
      width > 1.5 ? svg("text", { x: 4, y: 13 }, call.name) : "");
    element.onclick = () => draw(call);
    return withTip(element, () =>
      `${call.name}\n${share(weight(call))}, ${amount(weight(call), unit)} ${unit === "ns" ? "" : unit}`);
  }
  function draw(zoomed) {
    const boxes = document.createDocumentFragment();
    let deepest = 0;
    function place(call, left) {
      const width = (100 * weight(call)) / weight(focus);
      if (!(width >= 0.1)) return;
      deepest = Math.max(deepest, call.depth);
      boxes.append(box(call, left, width));
      for (const child of call.children) {
        place(child, left);
        left += (100 * weight(child)) / weight(focus);
      }
    }
    focus = zoomed;
    for (let caller = focus.parent; caller; caller = caller.parent) boxes.append(box(caller, 0, 100));
    place(focus, 0);
    picture.replaceChildren(boxes);
    picture.setAttribute("height", (deepest + 1) * HEIGHT);
    matched.textContent = search.value ? `${share(found(root))} of the whole matches` : "";
    reset.hidden = focus === root;
  }
  search.oninput = () => draw(focus);
  kind.onchange = reset.onclick = () => draw(root);
  draw(root);
  return [html("div", { class: "controls" }, kind, search, reset, matched), picture];
}

// Each row has an estimate between the ends of its interval, and may have the runs behind it.
function intervals(rows, also, label) {
  if (rows.length === 0) return [];
  const x = scale([...also, ...rows.flatMap((item) => [...item.values, ...(item.runs ?? [])])], 0.05);
  function intervalRow(item) {
    const [low, mean, high] = item.values, y = item.runs ? 34 : 11;
    const picture = svg("svg", { height: y + 11 },
      x.ticks.map((tick) => upright(x.at(tick), also.includes(tick) ? "zero" : "grid")),
      (item.runs ?? []).map((run, i) => svg("circle", { class: "run", cx: x.at(run) + "%", cy: 6 + ((i * 7) % 19), r: 3 })),
      low === null ? "" : svg("line", { class: "interval", x1: x.at(low) + "%", x2: x.at(high) + "%", y1: y, y2: y }),
      svg("circle", { class: "mean", cx: x.at(mean) + "%", cy: y, r: 4 }));
    return row(item, picture, item.text);
  }
  return [...rows.map(intervalRow), axis(x, label)];
}

const changes = ({ rows }) => intervals(rows, [0], (pct) => (pct > 0 ? "+" : "") + +pct.toPrecision(6) + "%");
const runs = ({ rows, unit }) => intervals(rows, [], (number) => amount(number, unit, 8));

function curve({ points, curve, unit, mark }) {
  const x = scale([0, points.at(-1)[0]], 0.02);
  const y = scale([0, ...points.map((point) => point[3]), ...curve.map((point) => point[1])], 0.02);
  const up = (cost) => 100 - y.at(cost) + "%";
  const line = curve.map(([size, cost]) => `${x.at(size)},${100 - y.at(cost)}`).join(" ");
  return [html("div", { class: "plot" }, svg("svg", { height: 280 },
    x.ticks.flatMap((tick) => [upright(x.at(tick), "grid"),
      svg("text", { x: x.at(tick) + "%", y: "100%", dy: 16, "text-anchor": "middle" }, "n = " + amount(tick))]),
    y.ticks.flatMap((tick) => [svg("line", { class: "grid", x2: "100%", y1: up(tick), y2: up(tick) }),
      svg("text", { x: -6, y: up(tick), dy: 4, "text-anchor": "end" }, amount(tick, unit))]),
    svg("svg", { viewBox: "0 0 100 100", preserveAspectRatio: "none" }, svg("polyline", { class: "curve", points: line })),
    points.flatMap(([size, least, median, most]) => [
      svg("line", { class: "interval", x1: x.at(size) + "%", x2: x.at(size) + "%", y1: up(least), y2: up(most) }),
      withTip(svg("circle", { class: "mean", cx: x.at(size) + "%", cy: up(median), r: 5 }),
        () => `n = ${size}: ${mark}${amount(median, unit)}`)])))];
}

const charts = { timeline, split, flame, changes, runs, curve };
for (const source of document.querySelectorAll('script[type="application/json"]')) {
  const data = JSON.parse(source.textContent);
  source.replaceWith(html("figure", { class: data.kind + "-chart" }, charts[data.kind](data)));
}
document.body.append(tip);
