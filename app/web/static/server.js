// Talking to the server, and the addresses of the pages.

const problem = document.querySelector("#problem");

export class Refusal extends Error {}

export async function call(name, question, signal) {
  const request = { method: "POST", headers: { "Content-Type": "application/json" }, signal };
  const response = await fetch(`/api/${name}`, { ...request, body: JSON.stringify(question) }).catch((error) => {
    throw signal?.aborted ? error : new Refusal("the server does not answer. Start it again with plytune serve");
  });
  const answer = await response.json().catch(() => ({}));
  signal?.throwIfAborted();
  if (!response.ok) throw new Refusal(answer.error ?? `the server failed with status ${response.status}`);
  return answer;
}

export function showProblem(text) {
  problem.textContent = text;
  problem.hidden = !text;
}

/** For the end of a chain of calls. Anything but a refusal or a call given up is a fault of ours, and is thrown on. */
export function report(error) {
  if (error instanceof Refusal) showProblem(`Error: ${error.message}`);
  else if (error.name !== "AbortError") throw error;
}

export function pause(milliseconds, signal) {
  return new Promise((resolve, reject) => {
    setTimeout(() => (signal.aborted ? reject(signal.reason) : resolve()), milliseconds);
  });
}

export function address(page, parameters = {}) {
  const given = Object.entries(parameters).filter(([, value]) => value !== "" && value != null);
  return `#${page}${given.length ? "?" : ""}${new URLSearchParams(given)}`;
}

/** Make a reload come back to this, without adding to the browser's history. */
export function remember(page, parameters, state = null) {
  history.replaceState(state, "", address(page, parameters));
}
