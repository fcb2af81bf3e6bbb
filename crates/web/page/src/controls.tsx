// Labelled fields that all screens share.

import type { JSX } from "preact";
import { useId } from "preact/hooks";

interface SelectProps<T> {
  label: string;
  options: readonly (readonly [value: T, text: string])[];
  value: T;
  onChange: (value: T) => void;
}

export function Select<T>({ label, options, value, onChange }: SelectProps<T>): JSX.Element {
  const id = useId();
  function choose(index: number): void {
    const option = options[index];
    if (option !== undefined) {
      onChange(option[0]);
    }
  }
  return (
    <div class="field">
      <label for={id}>{label}</label>
      <select
        id={id}
        value={options.findIndex(([option]) => option === value)}
        onChange={(event) => choose(event.currentTarget.selectedIndex)}
      >
        {options.map(([, text], index) => (
          <option value={index}>{text}</option>
        ))}
      </select>
    </div>
  );
}

/** The options for a choice of a whole number. */
export function range(first: number, last: number): [number, string][] {
  return Array.from({ length: last - first + 1 }, (_, index) => [first + index, String(first + index)]);
}

interface ToggleProps {
  label: string;
  checked: boolean;
  onChange: (checked: boolean) => void;
}

export function Toggle({ label, checked, onChange }: ToggleProps): JSX.Element {
  return (
    <label class="toggle">
      <input type="checkbox" checked={checked} onChange={(event) => onChange(event.currentTarget.checked)} />
      {label}
    </label>
  );
}

export function FileButton({ label, onFile }: { label: string; onFile: (file: File) => void }): JSX.Element {
  function take(input: HTMLInputElement): void {
    const file = input.files?.[0];
    if (file !== undefined) {
      onFile(file);
    }
    // Otherwise the same file could not be chosen twice.
    input.value = "";
  }
  return (
    <label class="button">
      {label}
      <input type="file" class="unseen" onChange={(event) => take(event.currentTarget)} />
    </label>
  );
}
