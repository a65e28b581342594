// A document's chains as the annotation or a system has them. The errors are the scorer's own.
//
// A mention has a `place`, a `chain` unless it is in none, its `errors`, and the key of the gold
// mention that it is `meant` to be, by which the two sides find each other's.

/** Each mention is in the first chain that has it, as in the scorer. */
function sideOf(name, prefix, clusters) {
  const side = { name, byKey: new Map(), byMeant: new Map(), chains: [] };
  for (const cluster of clusters) {
    const places = distinctPlaces(cluster)
      .filter((place) => !side.byKey.has(keyOf(place)))
      .sort(byPlace);
    const chain = { name: places.find((place) => !isZero(place)) ?? places[0] };
    chain.mentions = places.map((place) => addMention(side, place, { chain }));
    if (places.length) side.chains.push(chain);
  }
  side.chains.sort((a, b) => byPlace(a.mentions[0].place, b.mentions[0].place));
  side.chains.forEach((chain, index) => (chain.label = `${prefix}${index + 1}`));
  return side;
}

function addMention(side, place, more) {
  const mention = { place, meant: keyOf(place), errors: [], ...more };
  side.byKey.set(mention.meant, mention);
  return mention;
}

function finished(side) {
  side.mentions = [...side.byKey.values()].sort((a, b) => a.place[0] - b.place[0] || b.place[1] - a.place[1]);
  for (const mention of side.mentions) side.byMeant.set(mention.meant, mention);
  return side;
}

/** The scorer counts all the rivals of a document as one entity. */
const entityLabel = (mention) => mention?.chain?.label ?? (mention?.rival ? "rival" : null);

const mentionAt = (side, key) => side.byMeant.get(key) ?? side.byKey.get(key);

function goldSide(source) {
  return cached(source, "gold", () => {
    const side = sideOf("gold", "g", source.chains);
    for (const item of source.items) {
      for (const [index, place] of item.candidates.entries()) {
        const mention = side.byKey.get(keyOf(place)) ?? addMention(side, place, { rival: true });
        // Each item has its own letters.
        if (source.items.length === 1) mention.letter = letter(index);
      }
    }
    return finished(side);
  });
}

async function systemSide(data, system, seed, source, prefix) {
  const response = (await loadResponses(data, system, seed))[source.number];
  const clustersOf = await loadClusters(data, system, seed);
  const answers = source.items.map((item) => ({ item, verdict: verdictOf(data, system, seed, item) }));
  const choose = ({ item, verdict }) => choiceOf(verdict, item, clustersOf(item));
  const side = sideOf(system.name, prefix, response?.clusters ?? linkedClusters(answers, clustersOf, choose));

  const errors = (response?.errors ?? []).map(([kind, type, place, given]) => ({
    kind: data.kinds[kind],
    type: data.types[type],
    place,
    given,
  }));
  const given = new Map();
  for (const error of errors.filter((one) => one.given)) {
    given.set(
      keyOf(error.place),
      Object.assign(side.byKey.get(keyOf(error.given)), { meant: keyOf(error.place) }),
    );
  }
  // A mention that the system lacks is there without a chain, to carry what is said about it.
  const at = (place) => given.get(keyOf(place)) ?? side.byKey.get(keyOf(place)) ?? addMention(side, place);
  for (const error of errors) at(error.place).errors.push(error);
  for (const answer of answers) {
    if (answer.verdict.outcome !== "correct") at(answer.item.anaphor).outcome = answer.verdict.outcome;
  }
  const answerTo = (item) => {
    const verdict = verdictOf(data, system, seed, item);
    return { verdict, choice: choose({ item, verdict }), unanchored: isUnanchored(system, seed, item) };
  };
  const reply = response && (await loadReply(data, system, seed, source));
  return finished(Object.assign(side, { system, seed: seedOf(system, seed), response, reply, answerTo }));
}

/** For a system that answers one item at a time: the chains that its answers imply. */
function linkedClusters(answers, clustersOf, choose) {
  const nodes = new Map();
  const rootOf = (place) => {
    let node = nodes.get(keyOf(place)) ?? nodes.set(keyOf(place), { place }).get(keyOf(place));
    while (node.parent) node = node.parent = node.parent.parent ?? node.parent;
    return node;
  };
  const join = (places) => {
    const root = rootOf(places[0]);
    for (const other of places.map(rootOf)) if (other !== root) other.parent = root;
  };
  for (const cluster of new Set(answers.flatMap(({ item }) => clustersOf(item)))) join(cluster);
  for (const answer of answers) if (answer.verdict.choice) join([choose(answer), answer.item.anaphor]);
  const places = [...nodes.values()].map((node) => node.place);
  return [...Map.groupBy(places, rootOf).values()];
}

/** The places that Previous and Next step through, in the order of the documents. */
async function stopsOf(data, system, seed, { kind, type, pattern }) {
  const inOrder = (source, places) => places.sort(byPlace).map((place) => ({ source, place }));
  if (pattern) {
    const sources = data.documents.filter((source) => holds(source.text, pattern));
    const hitsIn = (source) =>
      passageOf(source)
        .hits(pattern)
        .map((hit) => hit.place);
    return { noun: "Hit", stops: sources.flatMap((source) => inOrder(source, hitsIn(source))) };
  }
  if (!answersDocuments(system, seed)) {
    const wrong = (item) => verdictOf(data, system, seed, item).outcome !== "correct";
    const stops = data.documents.flatMap((source) =>
      inOrder(
        source,
        source.items.filter(wrong).map((item) => item.anaphor),
      ),
    );
    return { noun: "Wrong item", stops };
  }
  const fits = (error) =>
    (!kind || data.kinds[error[0]] === kind) && (!type || data.types[error[1]] === type);
  const responses = await loadResponses(data, system, seed);
  const stops = responses.flatMap(({ errors }, n) =>
    inOrder(
      data.documents[n],
      errors.filter(fits).map((error) => error[2]),
    ),
  );
  return { noun: "Error", stops };
}
