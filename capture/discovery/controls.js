// What a person could use on this page. The elements stay in the browser, and their descriptions come back.
() => {
  const MOST_ELEMENTS = 20000, MOST_CONTROLS = 600, LINKS_SHARE_OF_A_MENU = 0.7;
  const PRESSABLE = "a, button, summary, [onclick], [role=button], [role=link], [role=tab], [role=menuitem]";
  const SEARCH = "[type=search], [role=searchbox], [role=search] *, [name=q], [name=query], [name=search]";
  const MENU = "nav, [role=navigation], [role=tablist], [role=menu], [role=menubar]";
  const MAY_BE_A_MENU = /(^|[^a-z])(nav|navbar|navigation|menu|sidebar|tabs|breadcrumbs?|header|footer|aside)([^a-z]|$)/i;
  const RECORD = "li, tr, article, [role=row], [role=listitem]";
  const HEADING = "h1, h2, h3, h4, h5, h6, th, [role=heading], [role=rowheader]";
  const DISCLOSES = "summary, [role=tab], [aria-expanded], [aria-controls]";
  const ACTS = `[data-method], [data-turbo-method], [data-confirm], [data-turbo-confirm], [onclick*=confirm],
    [hx-confirm], [hx-post], [hx-put], [hx-patch], [hx-delete], [aria-pressed], [download]`;
  const LOOKS_LIKE_A_BUTTON = "button, [role=button], .btn, .button, [role=toolbar] *";

  const once = (compute) => {
    const known = new Map();
    return (e) => (known.has(e) ? known : known.set(e, compute(e))).get(e);
  };
  const pointsAt = (e) => e && getComputedStyle(e).cursor === "pointer";
  const ancestry = (e) => (e ? `${ancestry(e.parentElement)}/${e.localName}` : "");
  const textOf = once((e) => (e.innerText ?? "").trim().replace(/\s+/g, " "));
  const labelOf = (e) =>
    [e.ariaLabel, e.labels?.[0]?.textContent, textOf(e), e.placeholder, e.title].find((text) => text?.trim()) ?? "";
  const namesOf = (e) => `${e.localName} ${e.id} ${e.getAttribute("class") ?? ""}`;
  const outward = (e) => (e && e !== document.body ? [e, ...outward(e.parentElement)] : []);
  const linksIn = once((e) => [...e.querySelectorAll("a[href]")]);
  const isLink = (e) =>
    e instanceof HTMLAnchorElement && /^https?:/.test(e.href) && !/^#(?![/!].)/.test(e.getAttribute("href"));
  const leadsHere = (a) => isLink(a) && a.href === location.href;

  const isMostlyLinks = once((e) => {
    const linked = linksIn(e).reduce((sum, a) => sum + textOf(a).length + 3, 0); // With a separator each.
    return linksIn(e).length > 1 && linked >= LINKS_SHARE_OF_A_MENU * textOf(e).length;
  });
  const isMenu = once((e) => e.matches(MENU) || (MAY_BE_A_MENU.test(namesOf(e)) && isMostlyLinks(e)));

  // The menu around a control: one that says so, or a run of links of which one leads home or to this very page.
  function menuOf(e) {
    const run = outward(e.parentElement).find((each) => linksIn(each).length > 1) ?? document.body;
    const isBearing = (a) => leadsHere(a) || (isLink(a) && a.href === `${location.origin}/`);
    return outward(e).find(isMenu) ?? (isMostlyLinks(run) && linksIn(run).some(isBearing) ? run : null);
  }

  const marksItsPage = once(
    (menu) => menu.matches("[role=tablist]") || (isMenu(menu) && linksIn(menu).some(leadsHere)),
  );
  const hasTwin = (e) =>
    e.className && [e.previousElementSibling, e.nextElementSibling].some((each) => each?.className === e.className);
  const rowOf = (e) => e.closest(RECORD) ?? outward(e).find(hasTwin);

  // A row's title is in its heading, or else is the text that it begins with, or its longest.
  const titlesOf = once((row) => {
    const texts = [], walker = document.createTreeWalker(row, NodeFilter.SHOW_TEXT);
    while (walker.nextNode()) {
      const { data, parentElement: holder } = walker.currentNode;
      if (/[\p{L}\p{N}]/u.test(data) && holder.checkVisibility()) texts.push({ holder, length: data.trim().length });
    }
    const linked = (text) => text?.holder.closest("a[href]");
    const headed = texts.find((text) => linked(text) && row.contains(text.holder.closest(HEADING)));
    const longest = texts.reduce((best, text) => (text.length > best.length ? text : best), texts[0]);
    return (headed ? [headed] : linked(texts[0]) ? [texts[0]] : texts.length ? [texts[0], longest] : []).map(
      (text) => text.holder,
    );
  });

  function kindOf(e) {
    if (isLink(e)) return "link";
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

  const rows = [];
  const numberOf = once((row) => rows.push(row));

  function describe(e, kind) {
    const isShown = e.checkVisibility({ visibilityProperty: true });
    const menu = isShown && menuOf(e), row = rowOf(e);
    return {
      kind,
      label: labelOf(e).trim().replace(/\s+/g, " ").slice(0, 120).toWellFormed(),
      url: kind === "link" ? e.href : "",
      in_menu: Boolean(menu),
      is_tab: Boolean(menu) && marksItsPage(menu),
      discloses: e.matches(DISCLOSES),
      acts: e.matches(ACTS),
      is_next: e.matches("[rel~=next], [rel~=prev]"),
      listing: row ? ancestry(e) : "",
      row: row ? numberOf(row) : 0,
      is_title: Boolean(row) && !e.matches(LOOKS_LIKE_A_BUTTON) && titlesOf(row).some((each) => e.contains(each)),
      has_details: Boolean(row) && (textOf(row).length > textOf(e).length || e.querySelector(HEADING) !== null),
    };
  }

  const elements = [], described = [];
  let looked = 0;
  for (const e of within(document)) {
    if (++looked > MOST_ELEMENTS || elements.length === MOST_CONTROLS) break;
    const kind = kindOf(e);
    if (kind) described.push({ number: elements.push(e) - 1, ...describe(e, kind) });
  }
  return { elements, described };
}
