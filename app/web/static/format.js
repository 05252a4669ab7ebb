// Numbers and names as the pages show them.

export const count = (number) => number.toLocaleString("en");

export function decimal(number, digits = 3) {
  const rounded = Number(number.toFixed(digits)) + 0; // adding 0 turns -0 into 0
  return rounded.toLocaleString("en", { maximumFractionDigits: digits }).replace("-", "−");
}

export function signed(number, digits = 0) {
  const text = decimal(number, digits);
  return number > 0 && text !== "0" ? `+${text}` : text;
}

export const capital = (text) => text.charAt(0).toUpperCase() + text.slice(1);

export const interval = ({ elo_low, elo_high }) => `${signed(elo_low)} to ${signed(elo_high)}`;

export const resultText = (winner) => ({ 1: "1–0", 0: "½–½", "-1": "0–1" })[winner];
