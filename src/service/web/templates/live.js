"use strict";
(() => {
  const SILENCE_MS = 40000;
  const banner = document.getElementById("connection");
  const form = document.getElementById("new");

  async function fetchPage(address) {
    const answer = await fetch(address);
    if (answer.status === 401) location.reload();
    if (!answer.ok) throw new Error(answer.statusText);
    return new DOMParser().parseFromString(await answer.text(), "text/html");
  }

  form?.addEventListener("change", async () => {
    const page = await fetchPage(`/new?${new URLSearchParams(new FormData(form))}`).catch(() => null);
    if (page) document.getElementById("cost").replaceChildren(...page.getElementById("cost").childNodes);
  });

  // What the reader is typing in, has selected or has opened stays as it is.
  function replace(part, fresh) {
    const focused = part.contains(document.activeElement) ? document.activeElement : null;
    const isSelected = !getSelection().isCollapsed && part.contains(getSelection().anchorNode);
    for (const open of part.querySelectorAll("details[id][open]")) fresh.querySelector(`#${open.id}`)?.setAttribute("open", "");
    if (focused?.matches("input, select") || isSelected || part.innerHTML === fresh.innerHTML) return;
    const scrolled = [...part.querySelectorAll("pre, .table")].map((box) => [box.scrollLeft, box.scrollTop]);
    part.replaceChildren(...fresh.childNodes);
    part.querySelectorAll("pre, .table").forEach((box, place) => box.scrollTo(...(scrolled[place] ?? [0, 0])));
    const same = (other) => other.id === focused.id && other.href === focused.href;
    if (focused) [...part.querySelectorAll(focused.tagName)].find(same)?.focus({ preventScroll: true });
  }

  async function refresh() {
    const page = await fetchPage(location.href);
    const hasEnded = (root) => root.getElementById("run")?.dataset.ended;
    if (hasEnded(page) !== hasEnded(document)) return location.reload();
    for (const part of document.querySelectorAll("[data-live]")) {
      const fresh = page.getElementById(part.id);
      if (fresh) replace(part, fresh);
    }
  }

  let events, timer;
  function retryIn(milliseconds) {
    clearTimeout(timer);
    timer = setTimeout(() => refresh().catch(() => (banner.hidden = false)).finally(connect), milliseconds);
  }

  // A hidden page holds no connection, of which a browser has only a few.
  function connect() {
    events?.close();
    clearTimeout(timer);
    if (document.hidden) return;
    events = new EventSource("/events");
    events.onmessage = ({ data }) => {
      banner.hidden = true;
      retryIn(SILENCE_MS);
      if (data === "changed") refresh().catch(() => (banner.hidden = false));
    };
    events.onerror = () => {
      banner.hidden = false;
      events.close();
      retryIn(2000);
    };
  }

  if (document.querySelector("[data-live]")) {
    document.addEventListener("visibilitychange", connect);
    connect();
  }
})();
