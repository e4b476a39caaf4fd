// The API, listed from its OpenAPI description.

import { get } from "../api.js";
import { card, fill, h } from "../dom.js";

const withCode = (text) => text.split("`").map((part, index) => (index % 2 ? h("code", null, part) : part));

function operationRow(route, method, { summary, description, parameters = [], requestBody }, schemas) {
  const schema = requestBody?.content?.["application/json"]?.schema;
  const body = schemas[schema?.$ref?.split("/").at(-1)] ?? schema;
  const inputs = [...parameters.filter((each) => each.in === "query").map(({ name }) => name), ...Object.keys(body?.properties ?? {})];
  return h("li", null,
    h("div.row.nowrap", null, h(method === "get" ? "span.tag" : "span.tag.good", null, method.toUpperCase()), h("code", null, route)),
    h("div", null,
      h("p", null, withCode(description ?? summary ?? "")),
      inputs.length > 0 && h("p.muted", null, "Takes ", h("code", null, inputs.join(", ")))));
}

export function referencePanel() {
  const list = h("ul.operations");
  async function update() {
    if (list.childElementCount) return;
    const { paths, components } = await get("/openapi.json");
    fill(list, Object.entries(paths).map(([route, methods]) =>
      Object.entries(methods).map(([method, operation]) => operationRow(route, method, operation, components?.schemas ?? {}))));
  }
  const about = h("p.muted", null, "The console uses nothing else. The full description is ", h("a", { href: "/openapi.json" }, "openapi.json"), ".");
  return { element: card("HTTP API", about, list), update };
}
