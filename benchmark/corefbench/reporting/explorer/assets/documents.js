// The document view: a system's chains beside the gold ones, or beside another system's.

const documentForm = byId("choices");
const documentView = { data: null, latest: null, shown: null };
const lastMade = new Map();

function buildDocumentForm(data) {
  const names = data.systems.map((system) => system.name);
  offer(documentForm.elements.system, names);
  offer(documentForm.elements.beside, names, "gold");
  offer(documentForm.elements.seed, seedsOf(data.systems));
  documentForm.elements.seed.parentElement.hidden = seedsOf(data.systems).length < 2;
}

/** The place that an address names, if the document has it. */
function placeIn(source, key) {
  const [, start, end] = key?.match(/^(-?\d+(?:\.\d+)?)-(-?\d+(?:\.\d+)?)?$/) ?? [];
  if (!start) return null;
  const place = [Number(start), end ? Number(end) : null];
  const size = source.lengths.length;
  if (isZero(place)) return size && place[0] > -1 && place[0] < size ? place : null;
  return Number.isInteger(place[1]) && 0 <= place[0] && place[0] < place[1] && place[1] <= size
    ? place
    : null;
}

/** The systems, the seed and the filters of an address, and the stops that they give. */
async function loadChoices(data, query) {
  const named = (name) => data.systems.find((system) => system.name === query.get(name));
  const among = (values, name) => (values.includes(query.get(name)) ? query.get(name) : "");
  const system = named("system") ?? data.systems[0];
  const pattern = searchPattern(query.get("text") ?? "");
  const hasErrors = system.perDocument.some(Boolean);
  const [kinds, types] = hasErrors ? [data.kinds, data.types] : [[], []];
  const filters = { kind: among(kinds, "kind"), type: among(types, "type"), pattern };
  const bySeed = [];
  for (const seed of pattern ? [0] : seedsOf([system]))
    bySeed.push(await stopsOf(data, system, seed, filters));
  const counts = bySeed.map(({ stops }) => stops.length);
  // A count in a table is a mean, so its errors may all be in a later seed.
  const seed = Number(
    among(seedsOf(data.systems).map(String), "seed") || Math.max(counts.findIndex(Boolean), 0),
  );
  return {
    system,
    beside: named("beside"),
    seed,
    filters,
    hasErrors,
    counts,
    ...(bySeed[seed] ?? bySeed[0]),
  };
}

/** The document, place and page to show. With `seek`, the first stop from the address's document on. */
function locate(data, query, { stops, filters }, seek) {
  const named = data.documents.find((source) => source.name === query.get("document"));
  const filtered = Object.values(filters).some(Boolean);
  if (filtered && stops.length && (seek || !named)) {
    const stop = Math.max(
      stops.findIndex(({ source }) => source.number >= (named?.number ?? 0)),
      0,
    );
    return { ...stops[stop], stop, page: pageOf(stops[stop].source, stops[stop].place) };
  }
  const source = named ?? data.documents[0];
  const place = placeIn(source, query.get("at"));
  const page = parseInt(query.get("page")) || (place ? pageOf(source, place) : 1);
  const here = (one) => place && one?.source === source && keyOf(one.place) === keyOf(place);
  // A mention may have several errors, and then its place does not tell which is meant.
  const wanted = parseInt(query.get("stop")) - 1;
  const stop = here(stops[wanted]) ? wanted : stops.findIndex(here);
  return { source, place, stop, page: clamp(page, 1, pagesOf(source).length) };
}

/** What `make` gives, made again only when `key` changes, so that a step redraws little. */
function unlessSame(slot, key, make) {
  const text = JSON.stringify(key);
  if (lastMade.get(slot)?.key !== text) lastMade.set(slot, { key: text, value: make() });
  return lastMade.get(slot).value;
}

async function showDocuments(query, { seek = false, save = () => {} } = {}) {
  documentView.latest = query;
  if (documentView.shown === String(query) && !seek) return;
  const data = await loadDataset(datasetIn(query, datasets));
  const state = [
    data.name,
    ...["system", "beside", "seed", "kind", "type", "text"].map((name) => query.get(name)),
  ];
  const choices = await unlessSame("choices", state, () => loadChoices(data, query));
  const { system, beside, seed, filters } = choices;
  const position = locate(data, query, choices, seek);
  const { source, place, page } = position;
  const sides = await unlessSame("sides", [state, source.number], async () => [
    beside ? await systemSide(data, beside, seed, source, "t") : goldSide(source),
    await systemSide(data, system, seed, source, "s"),
  ]);
  if (documentView.latest !== query) return;

  if (documentView.data !== data) buildDocumentForm(data);
  unlessSame("options", state, () => offerDocuments(data, choices));
  const ignored = fillForm(documentForm, query, ["at", "page", "stop"]);
  documentForm.elements.document.value = source.name;
  documentForm.elements.seed.value = seed;
  for (const name of ["kind", "type"]) {
    Object.assign(documentForm.elements[name], { value: filters[name], disabled: !choices.hasErrors });
  }
  const { drawn } = unlessSame("columns", [state, source.number, page], () => {
    const columns = drawColumns(source, sides, page, filters);
    byId("columns").replaceChildren(element("div", "", columns.rows));
    byId("columns").scrollTop = 0;
    byId("about-sides").replaceChildren(
      element(
        "div",
        "",
        sides.map((side) => aboutSide(side, source)),
      ),
    );
    return columns;
  });
  const full = changed(query, { dataset: data.name, document: source.name, at: place && keyOf(place) });
  Object.assign(documentView, { data, source, sides, drawn, place, query: full, shown: String(full) });
  setAddress("documents", full, save);
  markChosen(sides, drawn, place && keyOf(place));
  showSteps(data, choices, position, ignored);
  const hint = element(
    "p",
    "",
    "Choose a mention to see its chain on both sides, and what is wrong with it.",
  );
  byId("mention").replaceChildren(...(place ? mentionPanel(data, source, sides, place, jumpTo) : [hint]));
  showPager(byId("document-pager"), page, pagesOf(source).length, (to) => goToDocument({ page: to }));
  if (place && pageOf(source, place) === page) reveal(source, place);
}

function offerDocuments(data, { stops, noun }) {
  const inEach = Map.groupBy(stops, (stop) => stop.source.number);
  const label = (name, number) => `${name} (${counted(inEach.get(number)?.length ?? 0, noun.toLowerCase())})`;
  offer(
    documentForm.elements.document,
    data.documents.map((source) => source.name),
    null,
    label,
  );
}

function aboutSide({ system, response, reply }, source) {
  if (!system)
    return !source.complete && element("p", "", "Only the items' chains and their rivals are annotated.");
  const name = element("bdi", "", system.name);
  const failure = response && response.failure !== null;
  return [
    failure &&
      element(
        "p",
        "error",
        name,
        element("strong", "", " failed on this document: "),
        visible(response.failure),
      ),
    !response &&
      element(
        "p",
        "",
        name,
        " answers one item at a time. Its chains here join each anaphor to its answer, and no errors in clusters are counted for it.",
      ),
    rawReply(system, reply),
  ];
}

function showSteps(
  data,
  { system, beside, seed, filters, stops, noun, counts },
  { source, place, stop },
  ignored,
) {
  const scope = [
    visible(source.name),
    `${system.name} beside ${beside?.name ?? "gold"}`,
    seedsOf(data.systems).length > 1 && `seed ${seed}`,
    filters.kind,
    filters.type,
    filters.pattern && `“${documentView.query.get("text").trim()}”`,
  ];
  byId("document-scope").replaceChildren(
    element("strong", "", data.name),
    ` · ${scope.filter(Boolean).join(" · ")}`,
  );
  const all = counted(stops.length, noun.toLowerCase());
  const here = numeral(stops.filter((one) => one.source === source).length);
  const count = stop < 0 ? all : `${noun} ${numeral(stop + 1)} of ${numeral(stops.length)}`;
  byId("stop").textContent = data.documents.length > 1 ? `${count}, ${here} in this document` : count;
  const hrefOf = (other) =>
    `#documents?${changed(documentView.query, { seed: other, document: null, at: null, page: null, stop: null })}`;
  const standIn = (one) => one && seedOf(one, seed) !== seed && `${one.name} is shown with seed 0.`;
  showNotes(byId("document-notes"), [...ignored, standIn(system), standIn(beside), seedNote(counts, hrefOf)]);

  const beyond = (one) =>
    one.source.number > source.number || (one.source === source && (!place || byPlace(one.place, place) > 0));
  const before = stop < 0 ? stops.findLastIndex((one) => !beyond(one)) : stop - 1;
  for (const [id, to] of [
    ["previous-stop", before],
    ["next-stop", stop < 0 ? before + 1 : stop + 1],
  ]) {
    const step = () =>
      goToDocument({ document: stops[to].source.name, at: keyOf(stops[to].place), stop: to + 1, page: null });
    byId(id).ariaLabel = `${byId(id).textContent} ${noun.toLowerCase()}`;
    enable(byId(id), to in stops, step);
  }
}

/** Scroll the text alone, so that the buttons and the panel stay where they are. */
function reveal(source, place) {
  const text = byId("columns");
  const row = text.querySelector(`[data-sentence="${passageOf(source).sentenceOf(place)}"]`);
  const marks = [...text.querySelectorAll(".chosen")];
  const focused = marks.find((mark) => mark.contains(document.activeElement));
  const frame = text.getBoundingClientRect();
  const fits = row.offsetHeight < 0.8 * frame.height;
  const target = (fits ? row : (focused ?? marks.at(-1) ?? row)).getBoundingClientRect();
  const heads = text.querySelector(".heads").offsetHeight;
  if (target.top < frame.top + heads || target.bottom > frame.bottom) {
    text.scrollTop += target.top - frame.top - Math.max((frame.height - target.height + heads) / 2, heads);
  }
}

const goToDocument = (changes, options) =>
  showDocuments(changed(documentView.query, changes), { save: savePlace, ...options });

/** Choose a mention, and give it the focus on the side in `column`. */
async function chooseMention(mention, column, save = savePlace) {
  await goToDocument({ at: mention.meant ?? keyOf(mention.place), stop: null, page: null }, { save });
  const { sides, drawn, place, source } = documentView;
  const controlIn = (one) => drawn[one].get(mentionAt(sides[one], keyOf(place)))?.control;
  (controlIn(column) ?? controlIn(1 - column) ?? byId("columns")).focus({ preventScroll: true });
  reveal(source, place);
}

async function jumpTo(mention) {
  await chooseMention(mention, 1);
  byId("columns").scrollIntoView({ block: "nearest" });
}

const columnOf = (target) => Number(Boolean(target.closest(".side-1")));

function steerAmongMentions(event) {
  const mention = event.target.closest(".mention")?.mention;
  if (!mention || event.altKey || event.metaKey) return;
  const { mentions } = documentView.sides[columnOf(event.target)];
  const beside = (list, step) => list[list.indexOf(mention) + step];
  const chain = mention.chain?.mentions ?? [];
  const moves = {
    ArrowLeft: beside(mentions, -1),
    ArrowRight: beside(mentions, 1),
    ArrowUp: beside(chain, -1),
    ArrowDown: beside(chain, 1),
    Home: mentions[0],
    End: mentions.at(-1),
    Enter: mention,
    " ": mention,
  };
  if (!(event.key in moves)) return;
  event.preventDefault();
  if (moves[event.key])
    chooseMention(moves[event.key], columnOf(event.target), event.repeat ? savePlaceSoon : savePlace);
}

function focusDocuments() {
  byId("steps").focus({ preventScroll: true });
  byId("steps").scrollIntoView();
}

if (documentForm) {
  offer(documentForm.elements.dataset, datasets);
  documentForm.onsubmit = (event) => {
    event.preventDefault();
    byId("next-stop").click();
  };
  documentForm.oninput = ({ target: { name, value } }) => {
    if (name === "dataset") {
      const { system, kind, type } = Object.fromEntries(documentView.query);
      return showDocuments(queryOf(Object.entries({ dataset: value, system, kind, type })), {
        save: savePlace,
      });
    }
    const seek = ["kind", "type", "text"].includes(name);
    const moved = name === "document" ? { at: null, page: null } : seek ? { page: null } : {};
    // The seed is fixed here, or else another filter could lead to another seed unasked.
    const seed = documentForm.elements.seed.length > 1 ? documentForm.elements.seed.value : null;
    goToDocument({ seed, [name]: value, stop: null, ...moved }, { seek });
  };
  byId("columns").onkeydown = steerAmongMentions;
  byId("columns").onscroll = savePlaceSoon;
  byId("columns").onclick = ({ target }) => {
    const mention = target.closest(".mention")?.mention;
    if (mention) chooseMention(mention, columnOf(target));
  };
}
