// The page's state lives after the # of its URL: #game=ring&opponent=hard&moves=4@a1+3@b1r90
// A game is a name or, for a design, a game file in JSON.

export function readAddress() {
  const fields = Object.fromEntries(new URLSearchParams(location.hash.slice(1)));
  if (!fields.game?.startsWith('{')) return fields;
  try {
    return {...fields, game: JSON.parse(fields.game)};
  } catch {
    throw new Error('the game in this link is damaged or cut short');
  }
}

export function addressOf(fields) {
  const given = Object.entries(fields).filter(([, value]) => value);
  const text = (value) => (typeof value === 'object' ? JSON.stringify(value) : value);
  const query = new URLSearchParams(given.map(([name, value]) => [name, text(value)]));
  return `#${query}`.replaceAll('%40', '@');
}

export function writeAddress(fields) {
  history.replaceState(null, '', addressOf(fields));
}
