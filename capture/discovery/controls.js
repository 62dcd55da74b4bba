// What a person could use on this page. The elements stay in the browser, and their descriptions come back.
() => {
  const MOST_ELEMENTS = 20000, MOST_CONTROLS = 600;
  const PRESSABLE = "a, button, summary, [onclick], [role=button], [role=link], [role=tab], [role=menuitem]";
  const SEARCH = "[type=search], [role=searchbox], [role=search] *, [name=q], [name=query], [name=search]";
  const MENU = "nav, [role=navigation], [role=tablist], [role=menu], [role=menubar]";
  const RECORD = "li, tr, article, [role=row], [role=listitem]";

  const pointsAt = (e) => e && getComputedStyle(e).cursor === "pointer";
  const ancestry = (e) => (e ? `${ancestry(e.parentElement)}/${e.localName}` : "");
  const labelOf = (e) =>
    [e.ariaLabel, e.labels?.[0]?.textContent, e.innerText, e.placeholder, e.title].find((text) => text?.trim()) ?? "";

  function kindOf(e) {
    if (e instanceof HTMLAnchorElement && /^https?:/.test(e.href) && !/^#(?![/!].)/.test(e.getAttribute("href"))) {
      return "link";
    }
    if (e.disabled || !e.checkVisibility()) return null;
    if (e.matches("input")) return ["text", "search"].includes(e.type) && e.matches(SEARCH) ? "search" : null;
    if (e.closest("form, label, select, [role=switch], [role=checkbox]") || e.form) return null;
    if (e.matches("a[href]:not([href^='#'], [href^='javascript:'])")) return null;
    return e.matches(PRESSABLE) || (pointsAt(e) && !pointsAt(e.parentElement)) ? "button" : null;
  }

  function* within(root) {
    for (const e of root.querySelectorAll("*")) {
      yield e;
      if (e.shadowRoot) yield* within(e.shadowRoot);
    }
  }

  const elements = [], described = [];
  let looked = 0;
  for (const e of within(document)) {
    if (++looked > MOST_ELEMENTS || elements.length === MOST_CONTROLS) break;
    const kind = kindOf(e);
    if (!kind) continue;
    const in_menu = Boolean(e.closest(MENU));
    const label = labelOf(e).trim().replace(/\s+/g, " ").slice(0, 120).toWellFormed();
    const listing = !in_menu && e.closest(RECORD) ? ancestry(e) : "";
    described.push({ number: elements.push(e) - 1, kind, label, url: kind === "link" ? e.href : "", in_menu, listing });
  }
  return { elements, described };
}
