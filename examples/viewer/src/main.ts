import type { LanepackFile } from 'lanepack/io';
import { getElement } from './dom.ts';
import { describeError } from './errors.ts';
import { createFileView } from './file-view.ts';
import { formatByteLength } from './numbers.ts';
import { type OpenedInput, type OpenOptions, openLocalFile, openUrl } from './open-input.ts';

const content = getElement('content', HTMLElement);
const statusMessage = getElement('status', HTMLElement);
const errorMessage = getElement('error', HTMLElement);
const fileInput = getElement('file-input', HTMLInputElement);
const urlForm = getElement('url-form', HTMLFormElement);

let displayedFile: LanepackFile | undefined;
/** Aborts the input that is being opened. */
let pendingOpen: AbortController | undefined;

function showMessages(status: string, error = ''): void {
  statusMessage.textContent = status;
  errorMessage.textContent = error;
}

/** A later call cancels this one. If it fails, the displayed file stays open. */
async function showInput(name: string, openInput: (options: OpenOptions) => Promise<OpenedInput>): Promise<void> {
  pendingOpen?.abort();
  pendingOpen = new AbortController();
  const { signal } = pendingOpen;
  const onProgress = (byteLength: number) => showMessages(`Converting ${name}: ${formatByteLength(byteLength)} read…`);
  showMessages(`Opening ${name}…`);
  try {
    const input = await openInput({ signal, onProgress });
    if (signal.aborted) return await input.file.close();
    content.replaceChildren(createFileView(name, input));
    displayedFile?.close();
    [displayedFile, pendingOpen] = [input.file, undefined];
    document.title = `${name} - lanepack viewer`;
    showMessages('');
  } catch (error) {
    if (!signal.aborted) showMessages('', `Cannot open ${name}: ${describeError(error)}`);
  }
}

function showLocalFile(file: File | undefined): void {
  if (file) showInput(file.name, (options) => openLocalFile(file, options));
}

getElement('choose-file', HTMLElement).addEventListener('click', () => fileInput.click());
fileInput.addEventListener('change', () => {
  showLocalFile(fileInput.files?.[0]);
  // Otherwise choosing the same file again would raise no event.
  fileInput.value = '';
});

urlForm.addEventListener('submit', (event) => {
  event.preventDefault();
  const url = new URL(new FormData(urlForm).get('url') as string);
  showInput(url.host + url.pathname, (options) => openUrl(url, options));
});

for (const type of ['dragover', 'dragleave', 'drop'] as const) {
  document.addEventListener(type, (event) => {
    if (!event.dataTransfer?.types.includes('Files')) return;
    event.preventDefault();
    document.body.classList.toggle('dragging', type === 'dragover');
    if (type === 'drop') showLocalFile(event.dataTransfer.files[0]);
  });
}
