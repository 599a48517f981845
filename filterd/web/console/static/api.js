// A GET, or a POST if there is a body. Throws an Error whose message is for the operator.
export async function ask(path, body, milliseconds = 60_000) {
  const post = body && {
    method: "POST",
    headers: { "Content-Type": "application/json" },
    body: JSON.stringify(body),
  };
  // `fetch` refuses an address with the token in it, which the page's base address may have.
  const url = new URL(path, location.origin + location.pathname);
  const response = await fetch(url, { signal: AbortSignal.timeout(milliseconds), ...post }).catch(() => {
    throw new Error("filterd does not answer.");
  });
  const answer = await response.json().catch(() => null);
  if (response.ok && answer) return answer;
  throw new Error(answer?.error ?? `The answer was HTTP ${response.status}, and not from filterd.`);
}
