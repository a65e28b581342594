// The browser of items. The address holds its whole state, so a view can be linked to.

const PAGE_SIZE = 20;
/** The bin that each kind of distance never has. */
const NEVER = { gold: "none", predicted: "neither" };
const itemForm = byId("filters");
const itemView = { data: null, latest: null, shown: null };

function buildItemForm(data) {
  const control = (name) => itemForm.elements.namedItem(name);
  const names = data.systems.map((system) => system.name);
  const attending = data.systems.filter((system) => system.attends).map((system) => system.name);
  offer(control("seed"), seedsOf(data.systems), "all");
  control("seed").parentElement.hidden = seedsOf(data.systems).length < 2;
  for (const name of ["system", "right", "wrong"]) offer(control(name), names, "any");
  for (const name of ["gold", "predicted"]) {
    offer(
      control(name),
      data.bins.filter((bin) => bin !== NEVER[name]),
      "any",
    );
    offer(control(`${name}-to`), data.bins.filter(isDistance), "–");
  }
  offer(control("attention"), attending, "automatic");
  control("attention").parentElement.hidden = attending.length < 2;
  const slices = Map.groupBy(
    data.items.flatMap((item) => Object.entries(item.slices)),
    (s) => s[0],
  );
  const selects = [...slices].map(([label, pairs]) => {
    const select = Object.assign(element("select"), { name: `by-${label}` });
    offer(select, [...new Set(pairs.map((pair) => pair[1]))].filter(Boolean).sort(), "any");
    return element("label", "slice", element("span", "", label), select);
  });
  byId("slices").replaceChildren(...selects);
}

async function showItems(query) {
  itemView.latest = query;
  setAddress("items", query, () => {});
  // Cards that stay keep the focus for a reader who comes back.
  if (itemView.shown === String(query)) return;
  const data = await loadDataset(datasetIn(query, withItems));
  if (itemView.latest !== query) return;
  if (itemView.data !== data) buildItemForm(data);
  Object.assign(itemView, { data, shown: null });
  const ignored = fillForm(itemForm, query, ["page", "item"]);
  const filters = new FormData(itemForm);
  const seed = filters.get("seed") && seedsOf(data.systems).length > 1 ? Number(filters.get("seed")) : null;
  const selected = selection(data, filters, query.get("item"));
  const found = passingItems(selected, seed);
  const pages = Math.max(Math.ceil(found.length / PAGE_SIZE), 1);
  const page = clamp(parseInt(query.get("page")) || 1, 1, pages);
  const view = { ...selected, data, overSeeds: seed === null ? selected.bySeed.length : 0 };
  const shown = found.slice((page - 1) * PAGE_SIZE, page * PAGE_SIZE);
  const cards = await Promise.all(shown.map(([item, seeds]) => card(view, item, seeds)));
  if (itemView.latest !== query) return;

  const scope = [...selected.ofItems, ...selected.ofAnswers].map((filter) => filter.text);
  if (seed !== null) scope.push(`seed ${seed}`);
  byId("scope").replaceChildren(element("strong", "", data.name), ` · ${scope.join(" · ") || "no filter"}`);
  byId("count").textContent = countText(data, selected, found.length, seed);
  showNotes(byId("notes"), [...ignored, ...itemNotes(view, query, filters)]);
  byId("cards").replaceChildren(...cards);
  for (const entry of byId("item-key").querySelectorAll("[data-for]")) {
    entry.hidden = !byId("cards").querySelector(entry.dataset.for);
  }
  showPager(byId("pager"), page, pages, (target) =>
    goToItems(changed(query, { page: target })).then(focusItems),
  );
  itemView.shown = String(query);
}

function itemNotes({ ofAnswers, involved, bySeed, attending }, query, filters) {
  const asked = ["outcome", "predicted", "predicted-to"].some((name) => filters.get(name));
  const sizes = new Set(involved.map((system) => system.seeds.length).filter((size) => size > 1));
  const hrefOf = (seed) => `#items?${changed(query, { seed, page: null })}`;
  return [
    ofAnswers[0]?.systems.length > 1 && "With no system chosen, an item counts if any system fits.",
    filters.get("system") && !asked && "Choose an outcome or a predicted distance to filter by that system.",
    attending && `Attention is that of ${attending.name}.`,
    // With unequal numbers of seeds, a seed that stands in would weigh on the mean.
    sizes.size === 1 &&
      seedNote(
        bySeed.map((items) => items.length),
        hrefOf,
      ),
  ];
}

function focusItems() {
  byId("found").focus({ preventScroll: true });
  byId("results").scrollIntoView();
}

function goToItems(query) {
  setAddress("items", query);
  return showItems(query);
}

if (itemForm) {
  offer(itemForm.elements.dataset, withItems);
  itemForm.oninput = () => goToItems(queryOf(new FormData(itemForm)));
  itemForm.onsubmit = (event) => event.preventDefault();
  byId("clear").onclick = () => goToItems(queryOf([["dataset", itemForm.elements.dataset.value]]));
}
