"use strict";
(() => {
  const PAUSE_MS = 1000;
  const TYPING_MS = 200;
  const PATIENCE_MS = 8000;
  // Some things change with time alone, such as a worker that falls silent.
  const RENEWAL_MS = 10000;
  const byId = (id) => document.getElementById(id);
  const sleep = (milliseconds) => new Promise((wake) => setTimeout(wake, milliseconds));
  const main = document.querySelector("main");
  // The newest copy of the page, for as long as some of it is yet to be shown.
  let newest = null;
  let [asked, isPressed, isBehind] = [0, false, false];

  function showLocalTimes(root) {
    for (const time of root.querySelectorAll("time")) {
      const year = new Date(time.dateTime).getFullYear() === new Date().getFullYear() ? undefined : "numeric";
      time.textContent = new Date(time.dateTime).toLocaleString([], { year, month: "short", day: "numeric", hour: "2-digit", minute: "2-digit" });
    }
  }

  // What the reader has selected waits until they let go of it.
  function mustWait(node) {
    const selection = getSelection();
    const isSelected = !selection.isCollapsed && selection.getRangeAt(0).intersectsNode(node);
    isBehind ||= isSelected;
    return isSelected;
  }

  function drop(node) {
    if (!node.matches?.("[data-keep]") && !mustWait(node)) node.remove();
  }

  function updateAttributes(node, fresh) {
    const isReaders = (name) => name === "open" || (name === "value" && node.form?.querySelector("[data-keep]"));
    for (const { name } of [...node.attributes]) if (!fresh.hasAttribute(name) && !isReaders(name)) node.removeAttribute(name);
    for (const { name, value } of fresh.attributes) {
      if (node.getAttribute(name) !== value && (!isReaders(name) || node.type === "hidden")) node.setAttribute(name, value);
    }
  }

  // A node stays the same node, which keeps its focus, its scroll and the reader's place on the page.
  function update(node, fresh) {
    if (node.isEqualNode(fresh)) return;
    if (node.nodeType !== Node.ELEMENT_NODE) {
      if (fresh.data.startsWith(node.data)) node.appendData(fresh.data.slice(node.length));
      else if (!mustWait(node)) node.data = fresh.data;
      return;
    }
    const isFollowing = node.hasAttribute("data-follow") && node.scrollTop + node.clientHeight >= node.scrollHeight - 4;
    updateAttributes(node, fresh);
    updateChildren(node, fresh);
    if (isFollowing) node.scrollTop = node.scrollHeight;
  }

  // Children are matched by their ids, and those without one by their order.
  function updateChildren(parent, fresh) {
    const wantedIds = new Set([...fresh.children].map(({ id }) => id));
    for (const child of [...parent.children]) if (child.id && !wantedIds.has(child.id)) drop(child);
    const old = [...parent.childNodes].filter(({ id }) => !id || wantedIds.has(id));
    for (const wanted of fresh.childNodes) {
      const firstWithId = old.findIndex(({ id }) => id);
      const plain = firstWithId < 0 ? old.length : firstWithId;
      const reach = wanted.id ? old.length : wanted.nodeType === Node.ELEMENT_NODE ? plain : Math.min(plain, 1);
      const place = old.findIndex((node, at) => at < reach && node.nodeName === wanted.nodeName && node.id === wanted.id);
      if (place < 0) {
        parent.insertBefore(document.importNode(wanted, true), old[0] ?? null);
        continue;
      }
      const [node] = old.splice(place, 1);
      old.splice(0, Math.min(place, plain)).forEach(drop);
      if (place > plain) parent.insertBefore(node, old[0]);
      update(node, wanted);
    }
    old.forEach(drop);
  }

  // Nothing moves between the two halves of a click.
  function show() {
    if (!newest || isPressed) return;
    const focused = document.activeElement;
    isBehind = false;
    updateChildren(main, newest.querySelector("main"));
    document.title = newest.title;
    document.body.classList.remove("stale");
    if (!isBehind) newest = null;
    if (document.activeElement === focused) return;
    const twin = focused.isConnected ? focused : [...main.querySelectorAll("a")].find(({ href }) => href === focused.href);
    twin?.focus({ preventScroll: true });
  }

  // With what has been typed.
  function address() {
    if (!byId("new")) return main.dataset.address ?? location.pathname + location.search;
    const fields = new URLSearchParams(new FormData(byId("new")));
    fields.delete("shown");
    return `/new?${fields}`;
  }

  async function get(path) {
    const answer = await fetch(path, { signal: AbortSignal.timeout(PATIENCE_MS) });
    if (!answer.ok) throw answer;
    return answer.text();
  }

  async function refresh() {
    const turn = ++asked;
    const text = await get(address() + (byId("new") ? "&update" : ""));
    if (turn !== asked) return;
    newest = new DOMParser().parseFromString(text, "text/html");
    showLocalTimes(newest);
    show();
  }

  function showTrouble(failure) {
    byId("signed-out").hidden = failure?.status !== 401;
    byId("connection").hidden = !failure || failure.status === 401 || failure.status === 404;
    for (const link of document.querySelectorAll("#signed-out a, #sign-in")) link.search = new URLSearchParams({ next: address() });
  }

  async function follow() {
    for (let [version, renewed] = ["", Date.now()]; ; await sleep(PAUSE_MS)) {
      if (document.hidden) continue;
      try {
        const isLive = byId("live") || document.body.classList.contains("stale");
        const known = Date.now() - renewed > RENEWAL_MS ? "" : version;
        const news = JSON.parse(await get(isLive ? `/changes?version=${known}` : "/changes"));
        const wasSignedOut = byId("user") && !news.user;
        if (news.wait !== null && !wasSignedOut) {
          await sleep(news.wait);
          await refresh();
          [version, renewed] = [news.version, Date.now()];
        }
        showTrouble(wasSignedOut && { status: 401 });
      } catch (failure) {
        showTrouble(failure);
      }
    }
  }

  // A page that is not served securely has no `navigator.clipboard`. If neither way works, the text stays selected.
  async function copyResult() {
    const block = document.querySelector("#result pre");
    const isCopied = await navigator.clipboard?.writeText(block.textContent).then(() => true, () => false);
    if (!isCopied) getSelection().selectAllChildren(block);
    document.body.classList.toggle("copied", isCopied || document.execCommand("copy"));
    setTimeout(() => document.body.classList.remove("copied"), 2 * PAUSE_MS);
  }

  let typing;
  main.addEventListener("input", ({ target }) => {
    byId("refused")?.remove();
    if (target.form?.id !== "new") return;
    if (target.name === "bounds" && target.value) target.form.elements.test.value = "bounds";
    if (target.name === "test" && target.value !== "bounds") target.form.elements.bounds.value = "";
    // An answer to what was typed before is not to be shown.
    [asked, newest] = [asked + 1, null];
    document.body.classList.add("stale");
    clearTimeout(typing);
    typing = setTimeout(() => {
      history.replaceState(null, "", address());
      refresh().catch(showTrouble);
    }, TYPING_MS);
  });
  main.addEventListener("click", ({ target }) => target.closest("#copy-result") && copyResult());
  document.addEventListener("pointerdown", ({ button, target }) => (isPressed = button === 0 && !target.closest("select")));
  for (const release of ["pointerup", "pointercancel", "blur"]) {
    addEventListener(release, () => setTimeout(() => ((isPressed = false), show())));
  }
  document.addEventListener("selectionchange", show);

  showLocalTimes(document);
  for (const log of document.querySelectorAll("[data-follow]")) log.scrollTop = log.scrollHeight;
  follow();
})();
