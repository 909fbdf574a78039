// Takes single tensors out of .npz and .safetensors files, which the API only reads whole.

/** @typedef {{file: File, datatype: string, shape: string}} Member A .npy file states its own. */
/** @typedef {Map<string, () => Promise<Member>>} Members */

/** @param {File} file */
export const isArchive = (file) => /\.(npz|safetensors)$/i.test(file.name);

/** @param {Blob} file @param {number} start @param {number} [end] */
const viewOf = async (file, start, end) => new DataView(await file.slice(start, end).arrayBuffer());

/** @param {Blob} blob @param {TransformStream} transform */
export const piped = (blob, transform) =>
  new Response(/** @type {any} */ (blob).stream().pipeThrough(transform)).blob();

/**
 * @param {File} file
 * @param {DataView} entry Of the ZIP directory.
 * @param {string} name
 */
async function zipMember(file, entry, name) {
  const at = entry.getUint32(42, true),
    header = await viewOf(file, at, at + 30);
  const start = at + 30 + header.getUint16(26, true) + header.getUint16(28, true);
  const stored = file.slice(start, start + entry.getUint32(20, true));
  const isDeflated = entry.getUint16(10, true) !== 0;
  const bytes = isDeflated ? await piped(stored, new DecompressionStream("deflate-raw")) : stored;
  return { file: new File([bytes], name), datatype: "", shape: "" };
}

/** @param {File} file @returns {Promise<Members>} */
async function zipMembers(file) {
  const END_MARK = 0x06054b50,
    END_SIZE = 22,
    ENTRY_SIZE = 46,
    LONGEST_COMMENT = 0xffff;
  const tail = await viewOf(file, -(END_SIZE + LONGEST_COMMENT));
  let end = tail.byteLength - END_SIZE;
  while (tail.getUint32(end, true) !== END_MARK) end--;
  const { buffer } = await viewOf(file, tail.getUint32(end + 16, true));
  const members = new Map();
  for (let at = 0, left = tail.getUint16(end + 10, true); left > 0; left--) {
    const entry = new DataView(buffer, at, ENTRY_SIZE),
      nameSize = entry.getUint16(28, true);
    const name = new TextDecoder().decode(new Uint8Array(buffer, at + ENTRY_SIZE, nameSize));
    members.set(name.replace(/\.npy$/, ""), () => zipMember(file, entry, name));
    at += ENTRY_SIZE + nameSize + entry.getUint16(30, true) + entry.getUint16(32, true);
  }
  return members;
}

/** @param {File} file @returns {Promise<Members>} */
async function safetensorsMembers(file) {
  const start = 8 + Number((await viewOf(file, 0, 8)).getBigUint64(0, true));
  const { __metadata__, ...tensors } = JSON.parse(await file.slice(8, start).text());
  const members = new Map();
  for (const [name, { dtype, shape, data_offsets }] of Object.entries(tensors)) {
    const [from, to] = data_offsets;
    members.set(name, async () => ({
      file: new File([file.slice(start + from, start + to)], `${name}.bin`),
      datatype: dtype.replace(/^F/, "FP").replace(/^I/, "INT").replace(/^U/, "UINT"),
      shape: JSON.stringify(shape),
    }));
  }
  return members;
}

/** @param {File} file */
export const membersOf = (file) =>
  (/\.npz$/i.test(file.name) ? zipMembers(file) : safetensorsMembers(file)).catch(() => {
    throw new Error(`${file.name} is cut short, or is not what its name says. Save it again.`);
  });

/**
 * np.savez(file, x, w) names its arrays arr_0 and arr_1.
 * @param {string} name
 * @param {{name: string}[]} inputs
 */
export const tensorNamed = (name, inputs) =>
  inputs[Number(name.match(/^arr_(\d+)$/)?.[1])]?.name ?? name;
