// A document with marks on its mentions, which may nest, cross and run over sentences.

const ZERO = "∅";
const LONGEST_QUOTE = 44;

/** With pictures for control characters, which would not be seen. */
const visible = (text) =>
  text.replace(/[\0-\b\v\f\x0e-\x1f]/g, (control) => String.fromCharCode(0x2400 + control.charCodeAt(0)));

/** The index of the last of the sorted numbers that is at most `value`, or 0. */
function lastAtMost(numbers, value) {
  let [low, high] = [0, numbers.length];
  while (high - low > 1) {
    const middle = (low + high) >> 1;
    if (numbers[middle] <= value) low = middle;
    else high = middle;
  }
  return low;
}

const passageOf = (source) => cached(source, "passage", () => new Passage(source));

class Passage {
  constructor({ text, steps, lengths, sentences }) {
    // Offsets count code points, as Python does, and a string's indices do not.
    const indices = [0];
    for (const character of text) indices.push(indices.at(-1) + character.length);
    let offset = 0;
    const offsets = steps.map((step) => (offset += step));
    this.starts = offsets.map((start) => indices[start]);
    this.ends = offsets.map((start, token) => indices[start + lengths[token]]);
    this.text = visible(text);
    this.sentences = sentences;
    this.bounds = [...sentences.map((token, i) => (i ? this.starts[token] : 0)), text.length];
  }

  tokenOf(place) {
    return Math.min(Math.max(Math.round(place[0]), 0), this.starts.length - 1);
  }

  /** In the text. A zero has no width, and stands before or after its nearest token. */
  range(place) {
    if (!isZero(place)) return [this.starts[place[0]], this.ends[place[1] - 1]];
    const token = this.tokenOf(place);
    const at = place[0] > token ? this.ends[token] : this.starts[token];
    return [at, at];
  }

  /** The tokens that a range of the text touches. */
  placeAt([start, end]) {
    return [lastAtMost(this.starts, start), lastAtMost(this.starts, end - 1) + 1];
  }

  quote(place) {
    if (isZero(place)) {
      const token = this.tokenOf(place);
      return `${ZERO} ${place[0] > token ? "after" : "before"} ${this.quote([token, token + 1])}`;
    }
    const characters = Array.from(this.text.slice(...this.range(place)));
    if (characters.length <= LONGEST_QUOTE) return `“${characters.join("")}”`;
    const first = characters
      .slice(0, 28)
      .join("")
      .replace(/\s+\S*$/, "");
    const last = characters
      .slice(-14)
      .join("")
      .replace(/^\S*\s+/, "");
    return `“${first} … ${last}”`;
  }

  sentenceOf(place) {
    return lastAtMost(this.sentences, this.tokenOf(place));
  }

  /** A mark for each hit of a search. */
  hits(pattern) {
    const found = pattern ? [...this.text.matchAll(pattern)] : [];
    return found.map(({ index, 0: words }) => {
      const range = [index, index + words.length];
      return { kind: "hit", range, place: this.placeAt(range) };
    });
  }

  /** The marks that touch each sentence. A mark has a `place`, and gets a `range`. */
  bySentence(marks) {
    const found = new Map();
    for (const mark of marks) {
      mark.range ??= this.range(mark.place);
      const first = this.sentenceOf(mark.place);
      const last = isZero(mark.place) ? first : this.sentenceOf([mark.place[1] - 1]);
      for (let index = first; index <= last; index++) {
        (found.get(index) ?? found.set(index, []).get(index)).push(mark);
      }
    }
    return found;
  }

  /** A sentence as flat runs of text. The marks `over` a run go from the outermost inward. */
  *runs(index, marks = []) {
    const [start, end] = this.bounds.slice(index, index + 2);
    const spans = marks.filter((mark) => !isZero(mark.place));
    spans.sort((a, b) => a.range[0] - b.range[0] || b.range[1] - a.range[1]);
    const zeros = marks.filter((mark) => isZero(mark.place)).sort((a, b) => byPlace(a.place, b.place));
    const zerosAt = Map.groupBy(zeros, (mark) => mark.range[0]);
    const inside = marks.flatMap((mark) => mark.range).filter((at) => at > start && at < end);
    const cuts = [...new Set([start, ...inside, end])].sort((a, b) => a - b);
    let over = [];
    let next = 0;
    for (const [i, from] of cuts.entries()) {
      over = over.filter((mark) => mark.range[1] > from);
      for (const same of Map.groupBy(zerosAt.get(from) ?? [], (mark) => keyOf(mark.place)).values()) {
        yield { text: ZERO, zero: true, over: [...over, ...same], opens: same, closes: same.toReversed() };
      }
      if (from === end) break;
      while (spans[next]?.range[0] <= from) over.push(spans[next++]);
      yield {
        text: this.text.slice(from, cuts[i + 1]),
        over,
        opens: over.filter((mark) => mark.range[0] === from),
        closes: over.filter((mark) => mark.range[1] === cuts[i + 1]).reverse(),
      };
    }
  }
}

function runElement({ text, zero, over }, kinds = []) {
  const hit = over.some((mark) => mark.kind === "hit");
  return element(hit ? "mark" : "span", [...kinds, ...(zero ? ["zero"] : [])].join(" "), text);
}

/** The style sheet draws labels and brackets, so that copied text is free of them. */
function tag(label, className = "") {
  const made = element("span", `tag ${className}`);
  made.dataset.label = label;
  return made;
}

/** It takes any letter case, and any white space for a space. Null if nothing is searched for. */
function searchPattern(text) {
  const literal = visible(text.trim()).replace(/[\\^$.*+?()[\]{}|]/g, "\\$&");
  return literal ? new RegExp(literal.replace(/\s+/g, "\\s+"), "giu") : null;
}

const holds = (text, pattern) => visible(text).search(pattern) >= 0;

function withHits(words, pattern) {
  const text = visible(words);
  const parts = [];
  let end = 0;
  for (const { index, 0: hit } of pattern ? text.matchAll(pattern) : []) {
    parts.push(text.slice(end, index), element("mark", "", hit));
    end = index + hit.length;
  }
  return [...parts, text.slice(end)];
}
