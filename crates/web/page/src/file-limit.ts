/** A file's contents. One that is over the limit is refused before it is read. */
export async function readWithin(file: Blob, mostMegabytes: number): Promise<ArrayBuffer> {
  if (file.size > mostMegabytes * 1e6) {
    throw new Error(`it is over the page's limit of ${mostMegabytes} MB`);
  }
  return file.arrayBuffer();
}
