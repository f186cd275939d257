"use strict";
const byId = (id) => document.getElementById(id);
const replays = JSON.parse(byId("replays").textContent);
const pieceNames = { p: "pawn", n: "knight", b: "bishop", r: "rook", q: "queen", k: "king" };
const copyButtons = document.querySelectorAll("button[data-copy]");
const view = { replay: null, ply: 0, flipped: false };

const squareName = (square) => "abcdefgh"[square % 8] + (8 - (square >> 3));
const colourOf = (letter) => (letter < "a" ? "white" : "black");

function moveText(index, always) {
  const ply = view.replay.first_ply + index;
  const number = ply % 2 === 0 ? `${ply / 2 + 1}. ` : always ? `${(ply + 1) / 2}… ` : "";
  return number + view.replay.plies[index][0];
}

function squaresNow() {
  const squares = [...view.replay.start];
  let changed = [];
  for (const [, , changes] of view.replay.plies.slice(0, view.ply)) {
    for (const [square, letter] of changes) squares[square] = letter;
    changed = changes.map(([square]) => square);
  }
  return [squares, changed];
}

function fenText() {
  const ranks = squaresNow()[0].join("").match(/.{8}/g).join("/");
  const state = view.ply ? view.replay.plies[view.ply - 1][4] : view.replay.start_state;
  return `${ranks.replace(/\.+/g, (empty) => empty.length)} ${state}`;
}

function pgnText() {
  const { tags, plies, result } = view.replay;
  const moves = plies.map(([, comment], index) => moveText(index, true).replace("…", "...") + (comment && ` {${comment}}`));
  const lines = [...moves, result].join(" ").match(/\S(.{0,77}\S)?(?= |$)|\S+/g);
  return `${tags}\n${lines.join("\n")}\n`;
}

// Heights in percent. The scores lie around `zero`, and the times stand on the bottom.
const GRAPH = { zero: 37, scores: 35, times: 22, centipawns: 600 };
const graphX = (ply) => (100 * ply) / Math.max(1, view.replay.plies.length);

function drawGraph() {
  const { plies, first_ply } = view.replay;
  const y = (score) => GRAPH.zero - GRAPH.scores * Math.max(-1, Math.min(1, score / GRAPH.centipawns));
  const longest = Math.max(0, ...plies.map((ply) => ply[6]));
  const hasScores = plies.some((ply) => ply[5] !== null);
  const lines = [[], []];
  let [axis, shapes] = ["", ""];
  plies.forEach(([, , , , , score, millis], index) => {
    const side = (first_ply + index) % 2;
    if (score !== null) lines[side].push(`${graphX(index + 0.5)},${y(score)}`);
    const height = millis && (GRAPH.times * millis) / longest;
    shapes += `<rect class="${side ? "second" : ""}" x="${graphX(index)}" y="${100 - height}" width="${graphX(1)}" height="${height}"/>`;
  });
  shapes += `<polyline class="path" points="${lines[0].join(" ")}"/><polyline class="path second" points="${lines[1].join(" ")}"/>`;
  for (const pawns of hasScores ? [-6, -3, 0, 3, 6] : []) {
    const at = `${y(100 * pawns)}%`;
    axis += `<line class="${pawns ? "grid" : "zero"}" x2="100%" y1="${at}" y2="${at}"/>`;
    axis += `<text x="-6" y="${at}" dy="4" text-anchor="end">${pawns > 0 ? "+" : pawns ? "−" : ""}${Math.abs(pawns)}</text>`;
  }
  byId("graph").hidden = !hasScores && !longest;
  byId("graph").firstElementChild.innerHTML =
    `${axis}<svg viewBox="0 0 100 100" preserveAspectRatio="none">${shapes}</svg><line id="cursor" class="level" y2="100%"/>`;
  const time = longest < 1000 ? `${longest} ms` : `${(longest / 1000).toFixed(1)} s`;
  byId("graph-key").textContent = [hasScores && "Lines: pawns for White.", longest && `Bars: time, up to ${time}.`].filter(Boolean).join(" ");
}

// A page that is not served securely has no `navigator.clipboard`. If neither way works, the text stays selected.
async function copy(button) {
  const field = byId(button.dataset.copy);
  field.select();
  const isCopied = await navigator.clipboard?.writeText(field.value).then(() => true, () => false);
  if (isCopied || document.execCommand("copy")) button.textContent = "Copied";
}

function drawBoard() {
  const [squares, changed] = squaresNow();
  let drawing = "";
  const pieces = [];
  squares.forEach((letter, square) => {
    const place = view.flipped ? 63 - square : square;
    const [x, y, name] = [(place % 8) * 40, (place >> 3) * 40, squareName(square)];
    const shade = (square + (square >> 3)) % 2 ? "dark" : "light";
    drawing += `<rect class="${shade}" x="${x}" y="${y}" width="40" height="40"/>`;
    if (changed.includes(square)) drawing += `<rect class="moved" x="${x + 1}" y="${y + 1}" width="38" height="38"/>`;
    if (x === 0) drawing += `<text x="2" y="${y + 9}">${name[1]}</text>`;
    if (y === 280) drawing += `<text x="${x + 34}" y="318">${name[0]}</text>`;
    if (letter === ".") return;
    const kind = letter.toLowerCase();
    drawing += `<use href="#piece-${kind}" class="${colourOf(letter)}" x="${x}" y="${y}"/>`;
    pieces.push(`${colourOf(letter)} ${pieceNames[kind]} ${name}`);
  });
  byId("board").innerHTML = drawing;
  byId("board").setAttribute("aria-label", pieces.join(", "));
}

function statusText() {
  const { plies, result } = view.replay;
  if (view.ply === 0) return "The first position";
  const [, comment, , times] = plies[view.ply - 1];
  const parts = [moveText(view.ply - 1, true), comment, times > 1 && `position seen ${times} times`];
  return [...parts, view.ply === plies.length && result].filter(Boolean).join(" · ");
}

function show(ply) {
  const { plies, white, black } = view.replay;
  view.ply = Math.max(0, Math.min(ply, plies.length));
  drawBoard();
  const players = [`${black} (Black)`, `${white} (White)`];
  [byId("top-player").textContent, byId("bottom-player").textContent] = view.flipped ? players.reverse() : players;
  byId("status").textContent = statusText();
  byId("fen").value = fenText();
  for (const button of copyButtons) button.textContent = `Copy ${button.dataset.copy.toUpperCase()}`;
  for (const end of ["x1", "x2"]) byId("cursor").setAttribute(end, `${graphX(view.ply)}%`);
  const moves = byId("moves");
  moves.querySelector("[aria-current]")?.removeAttribute("aria-current");
  const current = moves.children[view.ply - 1];
  current?.setAttribute("aria-current", "step");
  moves.scrollTop = current ? current.offsetTop - moves.clientHeight / 2 : 0;
}

// A game opens where the reason to look at it is: at its turning point, or else at its end.
function openChosenGame() {
  const option = byId("game").selectedOptions[0];
  view.replay = replays.find((replay) => replay.game === Number(option.value));
  view.flipped = option.dataset.side === "black";
  byId("story").textContent = option.textContent;
  const buttons = view.replay.plies.map((_, index) => {
    const button = document.createElement("button");
    button.textContent = moveText(index, index === 0);
    button.tabIndex = -1;
    button.onclick = () => show(index + 1);
    return button;
  });
  byId("moves").replaceChildren(...buttons);
  byId("pgn").value = pgnText();
  drawGraph();
  show(Number(option.dataset.ply ?? Infinity) - view.replay.skipped_plies);
}

byId("game").onchange = openChosenGame;
byId("first").onclick = () => show(0);
byId("back").onclick = () => show(view.ply - 1);
byId("forward").onclick = () => show(view.ply + 1);
byId("last").onclick = () => show(Infinity);
byId("flip").onclick = () => {
  view.flipped = !view.flipped;
  show(view.ply);
};
byId("graph").firstElementChild.onclick = ({ clientX, currentTarget }) => {
  const { left, width } = currentTarget.getBoundingClientRect();
  show(Math.round(((clientX - left) / width) * view.replay.plies.length));
};
for (const button of copyButtons) button.onclick = () => copy(button);
document.addEventListener("keydown", (event) => {
  // Home and End scroll the page, unless the focus is on the board or its buttons.
  const ends = event.target.closest(".viewer") ? { Home: "first", End: "last" } : {};
  const button = { ArrowLeft: "back", ArrowRight: "forward", ...ends }[event.key];
  if (!button || event.altKey || event.ctrlKey || event.metaKey || event.target.closest("select, input, textarea, .table")) return;
  event.preventDefault();
  byId(button).click();
});
for (const link of document.querySelectorAll("a[data-game]")) {
  link.onclick = () => {
    const isLinked = (option) => option.value === link.dataset.game && option.dataset.cause === link.dataset.cause;
    byId("game").selectedIndex = [...byId("game").options].findIndex(isLinked);
    openChosenGame();
  };
}
openChosenGame();
