// Which items pass the filters. Some filters ask about the item itself, and some about the answers.

const isDistance = (bin) => /^\d/.test(bin);

/** A filter for one bin, or for the bins from one to another. Null if neither is chosen. */
function binFilter(bins, from, to) {
  if (!from && !to) return null;
  // Only cataphora, the first bin, lies on one scale with the distances.
  const ranged = to && (!from || isDistance(from) || from === bins[0]);
  const ends = (ranged ? [from || "0", to] : [from, from]).map((bin) => bins.indexOf(bin));
  const [low, high] = ends.sort((a, b) => a - b);
  return {
    text: low < high ? `${bins[low]} to ${bins[high]}` : bins[low],
    fits: (bin) => low <= bin && bin <= high,
  };
}

/** Each has a `text` for the reader, and says whether an item `fits`. */
function itemFilters(data, filters, id, pattern) {
  const found = [];
  if (id) found.push({ text: `id ${id}`, fits: (item) => item.id === id });
  for (const [name, value] of filters) {
    const label = name.slice("by-".length);
    if (name.startsWith("by-") && value) {
      found.push({ text: `${label} ${value}`, fits: (item) => item.slices[label] === value });
    }
  }
  const gold = binFilter(data.bins, filters.get("gold"), filters.get("gold-to"));
  if (gold) found.push({ text: `gold distance ${gold.text}`, fits: (item) => gold.fits(item.bin) });
  if (pattern) {
    const inDocument = data.documents.map((source) => holds(source.text, pattern));
    found.push({
      text: `“${filters.get("text").trim()}” in the text, question or id`,
      fits: (item) => inDocument[item.document] || holds(item.question, pattern) || holds(item.id, pattern),
    });
  }
  return found;
}

/** Each has a `text`, the `systems` that it asks about, and says whether one of their verdicts `fits`. */
function answerFilters(data, filters, { system, right, wrong }) {
  const found = [];
  const outcome = filters.get("outcome");
  const predicted = binFilter(data.bins, filters.get("predicted"), filters.get("predicted-to"));
  const hasOutcome =
    {
      "not correct": (verdict) => verdict.outcome !== "correct",
      "correct, not anchored": (_, ...answer) => isUnanchored(...answer),
    }[outcome] ?? ((verdict) => !outcome || verdict.outcome === outcome);
  if (outcome || predicted) {
    const asked = [outcome, predicted && `predicted distance ${predicted.text}`].filter(Boolean);
    found.push({
      text: `${system?.name ?? "any system"}: ${asked.join(", ")}`,
      systems: system ? [system] : data.systems,
      fits: (verdict, ...answer) =>
        hasOutcome(verdict, ...answer) && (!predicted || predicted.fits(verdict.bin)),
    });
  }
  if (right)
    found.push({ text: `${right.name} right`, systems: [right], fits: (v) => v.outcome === "correct" });
  if (wrong)
    found.push({ text: `${wrong.name} wrong`, systems: [wrong], fits: (v) => v.outcome !== "correct" });
  return found;
}

/** `pool` has the items that their own filters keep, and `bySeed` those of them whose answers pass. */
function selection(data, filters, id) {
  const find = (key) => data.systems.find((system) => system.name === filters.get(key));
  const [system, right, wrong] = ["system", "right", "wrong"].map(find);
  const pattern = searchPattern(filters.get("text"));
  const ofItems = itemFilters(data, filters, id, pattern);
  const ofAnswers = answerFilters(data, filters, { system, right, wrong });
  const pool = data.items.filter((item) => ofItems.every(({ fits }) => fits(item)));
  const involved = ofAnswers.flatMap((filter) => filter.systems);
  const passing = (seed) =>
    pool.filter((item) =>
      ofAnswers.every(({ systems, fits }) =>
        systems.some((one) => fits(verdictOf(data, one, seed, item), one, seed, item)),
      ),
    );
  const named = new Set([system, right, wrong].filter(Boolean));
  const attending = find("attention") ?? [...named, ...data.systems].find((one) => one.attends);
  return {
    pool,
    ofItems,
    ofAnswers,
    involved,
    passing,
    bySeed: seedsOf(involved).map(passing),
    named,
    attending,
    pattern,
  };
}

/** Each item that passes, with the seeds in which it does. `seed` is null for all seeds. */
function passingItems({ pool, passing, bySeed }, seed) {
  if (seed !== null) return passing(seed).map((item) => [item, [seed]]);
  const seeds = new Map(pool.map((item) => [item, []]));
  bySeed.forEach((items, one) => items.forEach((item) => seeds.get(item).push(one)));
  return [...seeds].filter(([, passed]) => passed.length);
}

function countText(data, { pool, ofItems, ofAnswers, bySeed }, found, seed) {
  const whole =
    ofItems.length && ofAnswers.length
      ? `the ${counted(pool.length, "item")} with ${ofItems.map((filter) => filter.text).join(" and ")}`
      : counted(data.items.length, "item");
  const overSeeds = bySeed.length > 1 ? `, in at least one of ${bySeed.length} seeds` : "";
  return `${numeral(found)} of ${whole}${seed === null ? overSeeds : `, with seed ${seed}`}`;
}
