// The recording, and the means of putting things on the page.

const byId = (id) => document.getElementById(id);
const trace = JSON.parse(byId("trace").textContent);
const lastCycle = trace.scenes.rows.length - 1;

// Scene 0 is the opening. scenes.py says what the fields are.
function sceneOf(cycle) {
  const { fields, values, rows } = trace.scenes;
  return Object.fromEntries(fields.map((field, at) => [field, values[rows[cycle][at]]]));
}

// Cycles in a row that look the same, as those of a wait do, make one step. Gives its first and last.
function stepOf(cycle) {
  const { rows } = trace.scenes;
  const isAlike = (other) => rows[other]?.join() === rows[cycle].join();
  let [first, last] = [cycle, cycle];
  while (isAlike(first - 1)) first--;
  while (isAlike(last + 1)) last++;
  return { first, last };
}

const SQUARES = [..."12345678"].flatMap((rank) => [..."abcdefgh"].map((file) => file + rank));
const GLYPHS = { p: "♟", n: "♞", b: "♝", r: "♜", q: "♛", k: "♚" };

const squaresIn = (names) => names.match(/../g) ?? [];
const centreOf = (square) => [10 * "abcdefgh".indexOf(square[0]) + 5, 85 - 10 * square[1]];

function add(parent, tag, attributes = {}, text = "") {
  const element = document.createElementNS(parent.namespaceURI, tag);
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, value);
  element.textContent = text;
  return parent.appendChild(element);
}

function addSquare(svg, square, attributes, inset = 0.15) {
  const [x, y] = centreOf(square);
  const size = 10 - 2 * inset;
  const place = { x: x - 5 + inset, y: y - 5 + inset, width: size, height: size, rx: 0.6 };
  add(svg, "rect", { ...place, "data-square": square, ...attributes });
}

function drawCells(svg) {
  svg.replaceChildren();
  SQUARES.forEach((square, at) => {
    addSquare(svg, square, { class: `cell ${(at + (at >> 3)) % 2 ? "light" : "dark"}` });
  });
}

function drawPieces(svg, pieces, rise = 0) {
  SQUARES.forEach((square, at) => {
    const [letter, [x, y]] = [pieces[at], centreOf(square)];
    if (letter === ".") return;
    const colour = letter in GLYPHS ? "black" : "white";
    const attributes = { x, y: y - rise, class: `piece ${colour}`, "data-square": square };
    // The selector keeps a phone from drawing the pawn as an emoji.
    add(svg, "text", attributes, `${GLYPHS[letter.toLowerCase()]}\uFE0E`);
  });
}
