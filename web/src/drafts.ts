// Each session's unsent message: its text, and its images.
import { computed, signal } from "@preact/signals";
import { current, tell, whenMade } from "./store";
import { keepTyped, readTyped } from "./typed";

const MOST_IMAGE_BYTES = 20 << 20;
const MOST_IMAGES = 20;

export interface Picture {
  name: string;
  url: string;
}

export interface Draft {
  text: string;
  images: Picture[];
}

export const NO_DRAFT: Draft = { text: "", images: [] };

/** Images are too large for localStorage. */
const database = new Promise<IDBDatabase>((resolve) => {
  const opening = indexedDB.open("dshc", 1);
  opening.onupgradeneeded = () => opening.result.createObjectStore("images");
  opening.onsuccess = () => resolve(opening.result);
});
const changed = signal<Record<string, Draft>>({});

async function imageStore(): Promise<IDBObjectStore> {
  return (await database).transaction("images", "readwrite").objectStore("images");
}

function keyOf(session: string | undefined): string {
  return `draft.${session ?? "new"}`;
}

function draftOf(session: string | undefined): Draft {
  return changed.value[keyOf(session)] ?? { text: readTyped(keyOf(session)) ?? "", images: [] };
}

export const draft = computed(() => draftOf(current.value));

/** With a session of undefined, the draft of a new one. */
export function changeDraft(session: string | undefined, change: Partial<Draft>): void {
  const { text, images } = change;
  const key = keyOf(session);
  changed.value = { ...changed.value, [key]: { ...draftOf(session), ...change } };
  if (text !== undefined) keepTyped(key, text);
  if (images)
    void imageStore().then((store) => (images.length ? store.put(images, key) : store.delete(key)));
}

export function type(text: string): void {
  changeDraft(current.value, { text });
}

/** Puts a message into the box, in front of whatever is there. */
export function giveBack(session: string | undefined, given: Partial<Draft>): void {
  const { text, images } = draftOf(session);
  changeDraft(session, {
    text: [...new Set([given.text, text])].filter(Boolean).join("\n\n"),
    images: [...(given.images ?? []), ...images],
  });
}

whenMade.push((id) => {
  giveBack(id, draftOf(undefined));
  changeDraft(undefined, NO_DRAFT);
});

function readImage(file: File): Promise<Picture> {
  return new Promise((resolve, reject) => {
    const reader = new FileReader();
    reader.onload = () => resolve({ name: file.name, url: String(reader.result) });
    reader.onerror = () => reject(new Error(`${file.name} cannot be read.`));
    reader.readAsDataURL(file);
  });
}

export async function attach(files: File[]): Promise<void> {
  const session = current.value;
  for (const file of files) {
    const { images } = draftOf(session);
    const bytes = images.reduce((sum, { url }) => sum + url.length * 0.75, file.size);
    if (!file.type.startsWith("image/")) {
      tell(`${file.name} is not an image. Type @ to name a file of the workspace.`, true);
    } else if (bytes > MOST_IMAGE_BYTES || images.length >= MOST_IMAGES) {
      tell(`${file.name} is not attached: a message takes 20 images, and 20 MB of them.`, true);
    } else {
      const image = await readImage(file);
      changeDraft(session, { images: [...draftOf(session).images, image] });
    }
  }
}

current.subscribe(async (session) => {
  if (changed.peek()[keyOf(session)]) return;
  const reading: IDBRequest<Picture[] | undefined> = (await imageStore()).get(keyOf(session));
  reading.onsuccess = () => {
    if (reading.result && !draftOf(session).images.length)
      changeDraft(session, { images: reading.result });
  };
});
