// JSON Schemas as trees that open a level at a time.
import { make } from "./dom.js";

/** Text whose `backticks` are set as code. @param {string | undefined} text */
export const prose = (text = "") =>
  make("p", "", ...text.split("`").map((part, i) => (i % 2 ? make("code", "", part) : part)));

export class SchemaTree {
  /** @param {Spec} document */
  constructor(document) {
    this.document = document;
  }

  /** Follows a $ref; what stands beside it wins. @type {(node: Spec) => Spec} */
  resolve({ $ref, ...rest }) {
    if (!$ref) return rest;
    /** @type {string[]} */
    const keys = $ref.split("/").slice(1);
    return { ...this.resolve(keys.reduce((parent, key) => parent[key], this.document)), ...rest };
  }

  /** @type {(node: Spec) => string} */
  typeOf(node) {
    const schema = this.resolve(node), choices = schema.oneOf ?? schema.anyOf;
    if (schema.enum) return schema.enum.join(" | ");
    if ("const" in schema) return JSON.stringify(schema.const);
    if (node.$ref) return node.$ref.split("/").at(-1);
    if (choices) return choices.map((/** @type {Spec} */ choice) => this.typeOf(choice)).join(" | ");
    if (schema.items) return `array of ${this.typeOf(schema.items)}`;
    return [schema.type ?? "object"].flat().join(" | ");
  }

  /**
   * What lies one level down: members, or the forms that it may take.
   * @type {(node: Spec) => {name: string, node: Spec, required?: boolean}[]}
   */
  childrenOf(node) {
    const schema = this.resolve(node);
    if (schema.items) return this.childrenOf(schema.items);
    /** @type {Spec[]} */
    const choices = schema.oneOf ?? schema.anyOf ?? [];
    return [
      ...(schema.allOf ?? []).flatMap((/** @type {Spec} */ part) => this.childrenOf(part)),
      ...Object.entries(schema.properties ?? {}).map(([name, member]) =>
        ({ name, node: member, required: schema.required?.includes(name) })),
      ...choices.map((choice, i) => ({ name: i ? "or" : "either", node: choice })),
    ];
  }

  /** @type {(child: ReturnType<SchemaTree["childrenOf"]>[0]) => HTMLElement} */
  member({ name, node, required }) {
    const { description, minimum, maximum } = this.resolve(node);
    const range = [minimum !== undefined && `from ${minimum}`, maximum !== undefined && `up to ${maximum}`];
    const parts = [
      make("code", "", name), make("span", "type", this.typeOf(node)),
      make("span", "hint", [required && "required", ...range].filter(Boolean).join(", ")), prose(description),
    ];
    if (!this.childrenOf(node).length) return make("div", "member", ...parts);
    const details = make("details", "", make("summary", "member", ...parts));
    details.addEventListener("toggle", () => details.append(this.members(this.childrenOf(node))), { once: true });
    return details;
  }

  /** @param {ReturnType<SchemaTree["childrenOf"]>} children */
  members(children) {
    return make("div", "members", ...children.map((child) => this.member(child)));
  }
}
