// What each system said about an item: its choice, the chain that it made, and the rivals in it.

const CATAPHORA = -1;
const MOST_MENTIONS = 8;
const MOST_ENTITIES = 4;
const UNANCHORED = ". It is not anchored: its chain does not lead back to a right name or noun.";

/** A to Z, and then AA. */
const letter = (index) =>
  (index < 26 ? "" : letter(Math.floor(index / 26) - 1)) + String.fromCharCode(65 + (index % 26));

/** What the annotation says of the places in an item's document. */
function annotationOf(data, item) {
  const { source } = item;
  const passage = passageOf(source);
  const chain = data.chains[item.chain];
  const own = cached(data.chains, item.chain, () => new Set(chain.map(keyOf)));
  const letters = new Map(item.candidates.map((place, index) => [keyOf(place), letter(index)]));
  const entityOf = (place) => goldSide(source).byKey.get(keyOf(place))?.chain;
  const roleOf = (place) => {
    if (own.has(keyOf(place))) return keyOf(place) === keyOf(item.anaphor) ? "anaphor" : "own";
    return letters.has(keyOf(place)) || (source.complete && entityOf(place)) ? "rival" : "unknown";
  };
  const name = (place) => [
    element("bdi", "", passage.quote(place)),
    letters.has(keyOf(place)) && tag(letters.get(keyOf(place)), "candidate"),
  ];
  return { item, passage, chain, letters, entityOf, roleOf, name };
}

/** A verdict gives a zero as the word that stands in for it. */
function choiceOf(verdict, item, clusters) {
  if (!verdict.zero) return verdict.choice;
  const zeros = clusters.flat().filter(isZero).sort(byPlace);
  const chosen =
    verdict.distance === CATAPHORA
      ? zeros.find((zero) => byPlace(zero, item.anaphor) > 0)
      : zeros.findLast((zero) => byPlace(zero, item.anaphor) < 0);
  const position = item.source.zeros.find(([, word]) => word === verdict.choice[0])?.[0];
  return chosen ?? (position ? [position, position] : verdict.choice);
}

/** Systems that said the same share a row. The correct ones come first. */
async function answersTo(data, seed, item) {
  const answers = [];
  for (const system of data.systems) {
    const verdict = verdictOf(data, system, seed, item);
    const clusters = (await loadClusters(data, system, seed))(item);
    const chain = clusters.length > 1 ? distinctPlaces(clusters.flat()).sort(byPlace) : (clusters[0] ?? []);
    const reply = await loadReply(data, system, seed, answersDocuments(system, seed) ? item.source : item);
    const unanchored = isUnanchored(system, seed, item);
    answers.push({ system, verdict, chain, reply, unanchored, choice: choiceOf(verdict, item, clusters) });
  }
  const key = (one) =>
    JSON.stringify([one.verdict.outcome, one.choice ?? one.verdict.said, one.chain, one.unanchored]);
  const rank = (row) => (row.verdict.outcome === "correct" ? -1 : (row.choice?.[0] ?? 1e9));
  return [...Map.groupBy(answers, key).values()]
    .map((same) => ({ ...same[0], same, systems: same.map((answer) => answer.system) }))
    .sort((a, b) => rank(a) - rank(b));
}

function distanceText(distance) {
  if (distance === CATAPHORA) return "after the anaphor";
  return distance ? `${counted(distance, "sentence")} back` : "same sentence";
}

function goldAnswer({ item, name }) {
  const none = item.candidates.length ? "none of the candidates" : "no antecedent";
  const said = item.antecedent ? [name(item.antecedent), `, ${distanceText(item.distance)}`] : none;
  return element("li", "", element("span", "outcome", "gold"), element("div", "", said));
}

const unknownText = (item) => (item.source.complete ? "not a gold mention" : "not annotated");

function saidIn({ verdict, choice, chain, number }, annotation) {
  const { item, passage, name, roleOf, entityOf } = annotation;
  if (verdict.outcome === "failed") return visible(verdict.said);
  if (!choice) return verdict.said ? `said “${visible(verdict.said)}”` : "no antecedent";
  const nearest = [tag(number), " ", name(choice), `, ${distanceText(verdict.distance)}`];
  if (verdict.outcome === "merged") {
    const names = (role) => joined(chain.filter((place) => roleOf(place) === role).map(name), ", ");
    const rivals = verdict.rivals > 1 ? "rivals" : "rival";
    return [
      "chained to ",
      names("own"),
      `, but also to the ${rivals} `,
      names("rival"),
      ". The nearest is ",
      nearest,
    ];
  }
  if (verdict.outcome === "correct" && !item.antecedent)
    return [nearest, "; it is none of the candidates either"];
  if (roleOf(choice) === "unknown") return [nearest, `; it is ${unknownText(item)}`];
  const entity = item.source.complete && roleOf(choice) === "rival" && entityOf(choice);
  const renamed = entity && keyOf(entity.name) !== keyOf(choice);
  return [nearest, renamed && ["; it stands for ", element("bdi", "", passage.quote(entity.name))]];
}

/** The mentions of a predicted chain near the anaphor, and what all of a long chain consists of. */
function predictedChain({ chain }, annotation) {
  const { item, name, roleOf, entityOf } = annotation;
  const roles = {
    anaphor: "the anaphor",
    own: "of the anaphor's entity",
    rival: "a rival",
    unknown: unknownText(item),
  };
  const draw = (place) =>
    Object.assign(element("span", `is-${roleOf(place)}`, name(place)), { title: roles[roleOf(place)] });
  const at = chain.findIndex((place) => roleOf(place) === "anaphor");
  const { own = [], rival = [], unknown = [] } = Object.groupBy(chain, roleOf);
  const shares = [
    own.length && `${numeral(own.length)} of its entity`,
    rival.length && counted(rival.length, "rival"),
    unknown.length && `${numeral(unknown.length)} ${item.source.complete ? "not gold" : "not annotated"}`,
  ];
  const entities = [...Map.groupBy(rival, (place) => entityOf(place)?.name ?? place)];
  entities.sort((a, b) => b[1].length - a[1].length);
  const rivals = entities
    .slice(0, MOST_ENTITIES)
    .map(([place, { length }]) => [name(place), length > 1 && ` (${numeral(length)} mentions)`]);
  const more = entities.length - MOST_ENTITIES;
  const named = item.source.complete || chain.length > MOST_MENTIONS;
  return element(
    "div",
    "predicted",
    chain.length > 2 && `Chained to the anaphor: ${shares.filter(Boolean).join(", ")}.`,
    around(chain, at, MOST_MENTIONS, draw),
    named &&
      chain.length > 2 &&
      rivals.length &&
      element("div", "rivals", "Rivals: ", joined(rivals, ", "), more > 0 && ` and ${more} more`),
  );
}

function answerRow({ data, named }, seed, row, annotation, markButton) {
  const { item } = annotation;
  const names = row.systems.map((system) => {
    const standIn = seedOf(system, seed) === seed ? "" : " (seed 0)";
    return element("bdi", named.has(system) ? "named" : "", system.name + standIn);
  });
  const system = row.systems.find((one) => named.has(one)) ?? row.system;
  const inDocument = address("documents", {
    dataset: data.name,
    system: system.name,
    seed: system.seeds.length > 1 ? seedOf(system, seed) : null,
    document: item.source.name,
    at: keyOf(item.anaphor),
  });
  const body = element(
    "div",
    "",
    element("div", "systems", names),
    element("div", "said", saidIn(row, annotation), row.unanchored && UNANCHORED),
    row.chain.length > 1 && predictedChain(row, annotation),
    element("div", "actions", link(inDocument, "Open in the document"), markButton),
    row.same.map((answer) => rawReply(answer.system, answer.reply)),
  );
  const { outcome } = row.verdict;
  return element("li", outcome === "correct" ? "right" : "wrong", element("span", "outcome", outcome), body);
}
