// Lays out a graph in rows, from top to bottom.
const SWEEPS = 8;
const MOST_BENDS = 20000; // beyond them, edges run straight through the rows

/** `boxes` come in an order in which every edge goes forwards. */
function assignRows(boxes, edges) {
  boxes.forEach((box) => Object.assign(box, { row: 0, x: 0, above: [], below: [] }));
  for (const { from, to } of edges) {
    from.below.push(to);
    to.above.push(from);
  }
  for (const box of boxes) {
    box.row = largest(box.above, (other) => other.row + 1);
  }
  for (const box of [...boxes].reverse()) {
    if (box.below.length > box.above.length) {
      box.row = box.below.reduce((row, other) => Math.min(row, other.row - 1), Infinity);
    }
  }
}

/** A long edge gets a bend in each row that it passes. Those from one box share their bends. */
function fillRows(boxes, edges) {
  const rows = Array.from({ length: largest(boxes, (box) => box.row + 1) }, () => []);
  for (const box of boxes) {
    rows[box.row].push(Object.assign(box, { above: [], below: [], bends: [] }));
  }
  const join = (upper, lower) => {
    upper.below.push(lower);
    lower.above.push(upper);
  };
  let bendCount = 0;
  for (const edge of edges) {
    const { from, to } = edge;
    const passed = Math.max(0, to.row - from.row - 1);
    for (; from.bends.length < passed && bendCount < MOST_BENDS; bendCount++) {
      const bend = { width: 0, height: 0, row: from.row + from.bends.length + 1, x: 0, above: [], below: [] };
      join(from.bends.at(-1) ?? from, bend);
      from.bends.push(bend);
      rows[bend.row].push(bend);
    }
    edge.bends = from.bends.slice(0, passed);
    join(edge.bends.at(-1) ?? from, to);
  }
  return rows;
}

/** Moves each box towards its neighbours. Boxes that would overlap move as one block. */
function settleRow(row, neighboursOf, gap) {
  for (const box of row) {
    const neighbours = neighboursOf(box);
    box.wish = neighbours.length ? neighbours.reduce((sum, other) => sum + other.x, 0) / neighbours.length : box.x;
  }
  row.sort((a, b) => a.wish - b.wish);
  const blocks = [];
  let edge = 0;
  for (const box of row) {
    box.packed = edge + box.width / 2;
    edge += box.width + gap;
    let block = { boxes: [box], shift: box.wish - box.packed };
    while (blocks.length && blocks.at(-1).shift > block.shift) {
      const left = blocks.pop();
      const joined = left.boxes.concat(block.boxes);
      block = { boxes: joined,
        shift: (left.shift * left.boxes.length + block.shift * block.boxes.length) / joined.length };
    }
    blocks.push(block);
  }
  blocks.forEach(({ boxes, shift }) => boxes.forEach((box) => (box.x = box.packed + shift)));
}

function pathOf({ from, to, bends }) {
  const nudged = (box, towards) => box.x + Math.max(-box.width / 3, Math.min(box.width / 3, (towards.x - box.x) / 4));
  let x = nudged(from, bends[0] ?? to);
  let y = from.rowEnd;
  let path = `M${x},${from.y + from.height}V${y}`;
  for (const stop of [...bends, to]) {
    const next = stop === to ? nudged(to, bends.at(-1) ?? from) : stop.x;
    path += `C${x},${(y + stop.y) / 2} ${next},${(y + stop.y) / 2} ${next},${stop.y}`;
    [x, y] = [next, stop.rowEnd];
    path += stop === to ? "m-3,-5l3,5l3,-5" : `V${y}`;
  }
  return path;
}

/** Gives each box {width, height} its centre `x` and top `y`, and each edge {from, to} a `path`. */
function layOut(boxes, edges, gap, rowGap) {
  assignRows(boxes, edges);
  const rows = fillRows(boxes, edges);
  for (let sweep = 0; sweep < SWEEPS; sweep++) {
    const side = sweep % 2 ? "below" : "above";
    const neighboursOf = (box) => sweep < SWEEPS - 3 ? box[side] : box.above.concat(box.below);
    (sweep % 2 ? [...rows].reverse() : rows).forEach((row) => settleRow(row, neighboursOf, gap));
  }
  const all = rows.flat();
  const left = all.reduce((least, box) => Math.min(least, box.x - box.width / 2), Infinity);
  let y = 0;
  for (const row of rows) {
    const rowEnd = y + largest(row, (box) => box.height);
    row.forEach((box) => Object.assign(box, { x: Math.round(box.x - left), y, rowEnd }));
    y = rowEnd + rowGap;
  }
  edges.forEach((edge) => (edge.path = pathOf(edge)));
  return { width: largest(all, (box) => box.x + box.width / 2), height: Math.max(0, y - rowGap) };
}
