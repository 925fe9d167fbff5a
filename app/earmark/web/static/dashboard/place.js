// Where the dashboard stands, as kept in the address after #. The admin key is never part of it.

export function place() {
  return Object.fromEntries(new URLSearchParams(location.hash.slice(1)));
}

export function address(fields) {
  return `#${new URLSearchParams(Object.entries(fields).filter(([, value]) => value))}`;
}

/** The address of this place with some changes, back on its first page unless they say otherwise. */
export function changed(fields) {
  return address({ ...place(), before: "", offset: "", key: "", ...fields });
}
