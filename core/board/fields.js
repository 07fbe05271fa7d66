// Boxes in which a number is typed.

import { el } from "./dom.js";

/** @param {Record<string, string>} attributes */
export const numberField = (attributes = {}) => el("input", { type: "text", inputmode: "decimal", ...attributes });

/** @param {HTMLInputElement} field @param {string} text */
export function fill(field, text) {
  field.value = field.defaultValue = text;
  if (!field.validity.valid) field.setCustomValidity("");
}

/** A point or a comma may mark the decimals; 1,000 is a thousand. @param {HTMLInputElement} field */
export function typedNumber(field) {
  const text = field.value.replace(/ |%$/g, "");
  const grouped = /^[1-9]\d{0,2}(,\d{3})+(\.\d*)?$/.test(text);
  const value = Number(grouped ? text.replaceAll(",", "") : text.replace(",", "."));
  return text && Number.isFinite(value) ? value : null;
}
