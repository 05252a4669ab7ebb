// Numbers and names as the pages show them.

export const count = (number) => number.toLocaleString("en");

export const counted = (number, noun) => `${count(number)} ${noun}${number === 1 ? "" : "s"}`;

export function decimal(number, digits = 3) {
  const rounded = Number(number.toFixed(digits)) + 0; // adding 0 turns -0 into 0
  return rounded.toLocaleString("en", { maximumFractionDigits: digits }).replace("-", "−");
}

export function signed(number, digits = 0) {
  const text = decimal(number, digits);
  return number > 0 && text !== "0" ? `+${text}` : text;
}

/** With its sign and all its digits, so that a column of them lines up. */
export const signedFixed = (number, digits) =>
  number.toLocaleString("en", { signDisplay: "exceptZero", minimumFractionDigits: digits, maximumFractionDigits: digits }).replace("-", "−");

/** For our own words. A name keeps its case, even where it begins a sentence. */
export const capital = (text) => text.charAt(0).toUpperCase() + text.slice(1);

/** How a run's strength is shown, by the key that its figures have. */
const SCALES = {
  elo: {
    label: "Elo",
    text: (elo) => signed(elo),
    headline: (text) => `${text} Elo`,
    title: (opponent) => `Elo against ${opponent}`,
    leastRise: 20,
    leastStep: 1,
  },
  mean_score: {
    label: "mean score",
    text: (score) => decimal(score, Math.abs(score) < 10 ? 3 : Math.abs(score) < 1000 ? 1 : 0),
    headline: (text) => `mean score ${text}`,
    title: () => "Mean score",
    leastRise: 0.001,
    leastStep: 0.001,
  },
  share: {
    label: "share",
    text: (share) => `${decimal(100 * share, 1)}%`,
    headline: (text) => `${text} of the points`,
    title: (opponent) => `Share of the points against ${opponent}`,
    leastRise: 0.03,
    leastStep: 0.001,
  },
};

export function scaleOf({ scale: key }) {
  const { text, headline } = SCALES[key];
  const [low, high] = [`${key}_low`, `${key}_high`];
  const interval = (found) => `${text(found[low])} to ${text(found[high])}`;
  return { ...SCALES[key], key, low, high, interval, headline: (found) => headline(text(found[key])) };
}

/** The kind of a round, as a heading. */
export const roundName = (kind) => (kind === "mcts" ? "Against mcts" : capital(kind));

export const resultText = (winner) => ({ 1: "1–0", 0: "½–½", "-1": "0–1" })[winner];
