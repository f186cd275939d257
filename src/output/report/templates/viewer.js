"use strict";
const byId = (id) => document.getElementById(id);
const replays = JSON.parse(byId("replays").textContent);
const pieceNames = { p: "pawn", n: "knight", b: "bishop", r: "rook", q: "queen", k: "king" };
const view = { replay: null, ply: 0, flipped: false };

const squareName = (square) => "abcdefgh"[square % 8] + (8 - (square >> 3));
const colourOf = (letter) => (letter < "a" ? "white" : "black");

function moveText(index, always) {
  const ply = view.replay.first_ply + index;
  const number = ply % 2 === 0 ? `${ply / 2 + 1}. ` : always ? `${(ply + 1) / 2}… ` : "";
  return number + view.replay.plies[index][0];
}

function drawBoard() {
  const squares = [...view.replay.start];
  let changed = [];
  for (const [, , changes] of view.replay.plies.slice(0, view.ply)) {
    for (const [square, letter] of changes) squares[square] = letter;
    changed = changes.map(([square]) => square);
  }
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
  const moves = byId("moves");
  moves.querySelector("[aria-current]")?.removeAttribute("aria-current");
  const current = moves.children[view.ply - 1];
  current?.setAttribute("aria-current", "step");
  moves.scrollTop = current ? current.offsetTop - moves.clientHeight / 2 : 0;
}

// A game opens at its end, where the reason to look at it is.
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
  show(Infinity);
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
document.addEventListener("keydown", (event) => {
  // Home and End scroll the page, unless the focus is on the board or its buttons.
  const ends = event.target.closest(".viewer") ? { Home: "first", End: "last" } : {};
  const button = { ArrowLeft: "back", ArrowRight: "forward", ...ends }[event.key];
  if (!button || event.altKey || event.ctrlKey || event.metaKey || event.target.closest("select, .table")) return;
  event.preventDefault();
  byId(button).click();
});
for (const link of document.querySelectorAll("a[data-game]")) {
  link.onclick = () => {
    byId("game").value = link.dataset.game;
    openChosenGame();
  };
}
openChosenGame();
