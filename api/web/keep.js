// Keeps the user's work in the browser's own database, so that a reload or Back finds it again.
// In the store "work", a record lies under [id], and each of its files once under [id, number].
// The store "used" has the time of each id's last use.

const KEPT_FOR_MS = 7 * 24 * 60 * 60 * 1000;
/** By then the page has used the records that it starts from, however old they were. */
const SWEEP_AFTER_MS = 10_000;

/** @param {IDBRequest} request @returns {Promise<any>} */
const outcomeOf = (request) =>
  new Promise((resolve, reject) => {
    request.onsuccess = () => resolve(request.result);
    request.onerror = () => reject(request.error);
  });

export const newId = () => Math.random();

/** @param {number} id */
const keysOf = (id) => IDBKeyRange.bound([id], [id, Infinity]);

async function forgetOldWork() {
  const store = await storeFor("readwrite"),
    used = store.transaction.objectStore("used");
  for (const { id, time } of await outcomeOf(used.getAll())) {
    if (Date.now() - time < KEPT_FOR_MS) continue;
    store.delete(keysOf(id));
    used.delete(id);
  }
}

/** @returns {Promise<IDBDatabase>} */
async function openDatabase() {
  const request = indexedDB.open("opserve", 1);
  request.onupgradeneeded = () => {
    request.result.createObjectStore("work");
    request.result.createObjectStore("used", { keyPath: "id" });
  };
  request.addEventListener("success", () => setTimeout(forgetOldWork, SWEEP_AFTER_MS));
  return outcomeOf(request);
}

/** @type {Promise<IDBDatabase> | undefined} */
let database;

/** @param {IDBTransactionMode} mode */
const storeFor = async (mode) =>
  (await (database ??= openDatabase())).transaction(["work", "used"], mode).objectStore("work");

/**
 * By record: the files that are stored, with their numbers.
 * @type {Map<number, Map<File, number>>}
 */
const storedFiles = new Map();

/**
 * A copy of plain data, in which `replace` gives something else for each value that it takes.
 * @param {any} value
 * @param {(value: any) => any} replace
 * @returns {any}
 */
function mapped(value, replace) {
  if (typeof value !== "object" || value === null) return value;
  if (Array.isArray(value)) return value.map((item) => mapped(item, replace));
  return (
    replace(value) ??
    Object.fromEntries(Object.entries(value).map(([key, item]) => [key, mapped(item, replace)]))
  );
}

/** @param {number} id @param {object} record Plain data and files. */
async function write(id, record) {
  const store = await storeFor("readwrite"),
    before = storedFiles.get(id) ?? new Map(),
    files = new Map();
  const plain = mapped(record, (value) => {
    if (!(value instanceof File)) return undefined;
    if (!files.has(value)) files.set(value, before.get(value) ?? Math.random());
    return { keptFile: files.get(value) };
  });
  storedFiles.set(id, files);
  for (const [file, number] of files) if (!before.has(file)) store.put(file, [id, number]);
  for (const [file, number] of before) if (!files.has(file)) store.delete([id, number]);
  store.put(plain, [id]);
  store.transaction.objectStore("used").put({ id, time: Date.now() });
  // Without this, a page that closes at once takes the transaction with it.
  store.transaction.commit();
  await new Promise((resolve, reject) => {
    store.transaction.oncomplete = resolve;
    store.transaction.onabort = () => {
      storedFiles.set(id, before);
      reject(store.transaction.error);
    };
  });
}

/** @type {Set<number>} The records whose last change is not stored. */
const unsaved = new Set();
let writing = 0;

/**
 * If the browser cannot store it, or has not yet, it asks before the page is left.
 * @param {number} id
 * @param {object} record
 */
export async function keep(id, record) {
  const hasNewFiles = [...filesOf(record)].some((file) => !storedFiles.get(id)?.has(file));
  writing += Number(hasNewFiles);
  await write(id, record).then(
    () => unsaved.delete(id),
    () => unsaved.add(id),
  );
  writing -= Number(hasNewFiles);
}

/** @param {object} record */
function filesOf(record) {
  /** @type {Set<File>} */
  const files = new Set();
  mapped(record, (value) => (value instanceof File ? files.add(value) : undefined));
  return files;
}

addEventListener("beforeunload", (event) => {
  if (writing > 0 || unsaved.size > 0) event.preventDefault();
});

/** @param {number} id @returns {Promise<any>} The record, or undefined if it is not there whole. */
export async function recall(id) {
  const store = await storeFor("readonly").catch(() => null);
  if (!store) return undefined;
  const [keys, [plain, ...values]] = await Promise.all(
    [store.getAllKeys(keysOf(id)), store.getAll(keysOf(id))].map(outcomeOf),
  );
  /** @type {Map<number, File>} */
  const files = new Map();
  for (const [position, file] of values.entries()) files.set(keys[position + 1][1], file);
  storedFiles.set(id, new Map([...files].map(([number, file]) => [file, number])));
  let isWhole = true;
  const record = mapped(plain, ({ keptFile }) => {
    isWhole &&= keptFile === undefined || files.has(keptFile);
    return files.get(keptFile);
  });
  return isWhole ? record : undefined;
}
