/** Fetches a file of the site, and throws unless it is there. */
export async function download(file: string): Promise<Response> {
  const response = await fetch(file).catch(() => {
    throw new Error("the server cannot be reached, and this browser has no copy");
  });
  if (!response.ok) {
    throw new Error(`the server answered ${response.status} for ${file}`);
  }
  return response;
}
