// One item: its text with marks and attention, and what each system said.

const MOST_SENTENCES = 12;
const CATAPHORA = -1;

/** `view` has the dataset, the seed, the systems that the filters name, and any attention. */
function card(view, index) {
  const { data, seed, attention } = view;
  const item = data.items[index];
  const passage = new Passage(data.documents[item.document]);
  const answers = answersTo(data, seed, index);
  const chosen = answers.map(({ verdict }) => verdict.choice).filter(Boolean);
  const choices = [...new Map(chosen.map((span) => [String(span), span])).values()];
  choices.sort((a, b) => a[0] - b[0] || b[1] - a[1]);
  const numberOf = (span) => choices.findIndex((choice) => String(choice) === String(span)) + 1;
  const marks = [
    { span: item.anaphor, kind: "anaphor" },
    ...(item.antecedent ? [{ span: item.antecedent, kind: "gold" }] : []),
    ...choices.map((span) => ({ span, kind: "choice", label: numberOf(span) })),
  ];
  const hops = attention ? hopsOf(attention, index) : [];
  const excerpt = excerptOf(passage, marks, hops);
  const own = [item.anaphor, item.antecedent].map(String);
  for (const span of data.chains[item.chain]) {
    if (!own.includes(String(span))) marks.push({ span, kind: "chain" });
  }

  const gold = item.antecedent ? mention(passage, item.antecedent, item) : "no antecedent";
  const list = element(
    "ul",
    "answers",
    element("li", "", element("span", "outcome", "gold"), element("div", "", gold)),
    ...answers.map(({ verdict, systems }) =>
      answer(view, passage, verdict, systems, verdict.choice && numberOf(verdict.choice)),
    ),
  );
  const title = element("h2", "", element("bdi", "", item.question), element("bdi", "id", item.id));
  const text = textPanel(passage, (shown) => sentences(passage, marks, hops, shown), excerpt);
  return element("article", "", title, text, list);
}

/** Systems that said the same share a row. The correct ones come first. */
function answersTo(data, seed, index) {
  const verdict = (system) => verdictOf(data, system, seed, index);
  const key = (v) => JSON.stringify([v.outcome, v.choice ?? v.said, v.rivals, v.zero]);
  const rank = (row) => (row.verdict.outcome === "correct" ? -1 : (row.verdict.choice?.[0] ?? 1e9));
  return [...Map.groupBy(data.systems, (system) => key(verdict(system))).values()]
    .map((systems) => ({ systems, verdict: verdict(systems[0]) }))
    .sort((a, b) => rank(a) - rank(b));
}

function mention(passage, span, { distance, zero }) {
  const where = distance ? `${counted(distance, "sentence")} back` : "same sentence";
  const words = `${zero ? "a zero at " : ""}“${passage.textOf(span)}”`;
  return `${words}, ${distance === CATAPHORA ? "after the anaphor" : where}`;
}

function answer({ seed, named }, passage, verdict, systems, number) {
  const { outcome, choice, said, rivals } = verdict;
  const words = [];
  if (choice) words.push(tag(number), " ", mention(passage, choice, verdict));
  else if (outcome === "failed") words.push(said);
  else words.push(said ? `said “${said}”` : "no antecedent");
  if (outcome === "merged") words.push(`; its cluster holds ${counted(rivals, "rival")}`);
  const names = systems.map((system) => {
    const standIn = seedOf(system, seed) === seed ? "" : " (seed 0)";
    return element("bdi", named.has(system) ? "named" : "", system.name + standIn);
  });
  return element(
    "li",
    outcome === "correct" ? "right" : "wrong",
    element("span", "outcome", outcome),
    element("div", "", element("div", "said", ...words), element("div", "systems", ...names)),
  );
}

/** Whether to show each sentence: in a long text, those with a mark or a hop's highest weight. */
function excerptOf(passage, marks, hops) {
  const shown = passage.sentences.map(() => passage.sentences.length <= MOST_SENTENCES);
  for (const { span } of marks) {
    shown.fill(true, passage.sentenceOf(span[0]), passage.sentenceOf(span[1] - 1) + 1);
  }
  for (const peak of hops.map((hop) => hop.highest.indexOf(1))) shown.fill(true, peak, peak + 1);
  const anaphor = passage.sentenceOf(marks[0].span[0]);
  shown.fill(true, Math.max(anaphor - 1, 0), anaphor);
  // A row that says "1 sentence" would take the room of the sentence.
  return shown.map((on, i) => on || ((shown[i - 1] ?? true) && (shown[i + 1] ?? true)));
}

function textPanel(passage, draw, excerpt) {
  const text = element("div", "scroll", draw(excerpt));
  if (excerpt.every(Boolean)) return element("div", "", text);
  const button = element("button", "whole", "Whole text");
  button.ariaExpanded = "false";
  button.onclick = () => {
    const whole = button.ariaExpanded === "false";
    button.ariaExpanded = String(whole);
    text.replaceChildren(draw(excerpt.map((on) => on || whole)));
    text.classList.toggle("long", whole);
    const row = text.querySelector(".anaphor").closest("tr");
    text.scrollTop = row.offsetTop - text.clientHeight / 2;
    text.parentNode.scrollIntoView({ block: "nearest" });
  };
  return element("div", "", button, text);
}

function sentences(passage, marks, hops, shown) {
  const body = element("tbody");
  const row = (className, number, content, from, to) => {
    const text = element("td", "words", ...content);
    text.dir = "auto";
    const weights = hops.map((hop) => weight(hop, from, to));
    body.append(element("tr", className, element("th", "", number), text, ...weights));
  };
  const size = shown.length;
  const largest = hops.length ? " (largest weight)" : "";
  for (let from = 0, to = 1; from < size; from = to++) {
    if (shown[from]) {
      row("sentence", from + 1, passage.sentence(from, marks), from, to);
    } else {
      while (to < size && !shown[to]) to++;
      row("gap", "⋮", [`${counted(to - from, "sentence")} left out${largest}`], from, to);
    }
  }
  if (hops.some((hop) => hop.hundredths.length > size)) {
    row("gap", "", [`slots that hold no sentence${largest}`], size, Infinity);
  }
  const names = hops.map((_, hop) => element("th", "", `hop ${hop + 1}`));
  const head = element("thead", "", element("tr", "", element("td"), element("td"), ...names));
  return element("table", "text", ...(hops.length ? [head] : []), body);
}

/** The weight of a sentence, or the largest of several: a sum of rounded weights would be off. */
function weight(hop, from, to) {
  const slots = hop.hundredths.slice(from, to);
  if (!slots.length) return element("td");
  const value = slots.reduce((a, b) => Math.max(a, b)) / 100;
  const highest = hop.highest.slice(from, to).includes(1);
  const cell = element("td", highest ? "weight peak" : "weight", value.toFixed(2));
  cell.style.setProperty("--share", `${Math.min(Math.max(100 * value, 0), 100)}%`);
  return cell;
}
