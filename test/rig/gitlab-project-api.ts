export const TOKEN = "glpat-of-the-maintainer";

/** Who each token is: a role in the project, and a scope. */
const people = {
  [TOKEN]: { role: "maintainer", scope: "api" },
  "glpat-of-the-owner": { role: "owner", scope: "api" },
  "glpat-of-a-developer": { role: "developer", scope: "api" },
  "glpat-that-only-reads": { role: "maintainer", scope: "read_api" },
};

const forbidden = [403, { message: "403 Forbidden" }];
const insufficientScope = [
  403,
  {
    error: "insufficient_scope",
    error_description: "The request requires higher privileges than provided by the access token.",
  },
];

/**
 * The endpoints that setup calls for my-group/site, with GitLab's rights, paging, masking rule and error bodies.
 * Tests read and change the returned state. `home` is the path that GitLab lives below, `denied` holds routes to refuse, and `writes` those that changed something.
 */
export function makeProjectApi() {
  const state = {
    home: "",
    variables: [],
    groupVariables: [],
    pipelines: [],
    forwardOnly: true,
    denied: [],
    writes: [],
  };

  const describeProject = ({ role }) => ({
    id: 42,
    path_with_namespace: "my-group/site",
    web_url: "https://gitlab.example.com/my-group/site",
    ...(["maintainer", "owner"].includes(role) && { ci_forward_deployment_enabled: state.forwardOnly }),
  });

  const show = (variable) => ({ description: null, ...variable, value: variable.hidden ? null : variable.value });

  const page = (items, query) => {
    const [size, number] = [Math.min(query.get("per_page") ?? 20, 100), Number(query.get("page") ?? 1)];
    const next = number * size < items.length ? number + 1 : "";
    return [200, items.slice((number - 1) * size, number * size), { "x-next-page": next }];
  };

  const findFault = ({ value, masked, raw }) => {
    if (value.length > 10_000) return { value: ["is too long (maximum is 10000 characters)"] };
    if (masked && !(raw ? /^\S{8,}$/ : /^[\w+=/@:.~-]{8,}$/).test(value)) return { value: ["is invalid"] };
    return undefined;
  };

  const create = (body) => {
    const variable = { environment_scope: "*", protected: false, masked: false, variable_type: "env_var", ...body };
    const isTaken = state.variables.some(
      ({ key, environment_scope }) => key === variable.key && environment_scope === variable.environment_scope,
    );
    const message = isTaken ? { key: [`(${variable.key}) has already been taken`] } : findFault(variable);
    if (message) return [400, { message }];
    state.variables.push(variable);
    return [201, show(variable)];
  };

  const update = (key, { filter, ...changes }) => {
    const found = state.variables.filter(
      (variable) => variable.key === key && (!filter || variable.environment_scope === filter.environment_scope),
    );
    if (found.length === 0) return [404, { message: "404 Variable Not Found" }];
    if (found.length > 1) {
      const message = "There are multiple variables with provided parameters. Please use 'filter[environment_scope]'";
      return [409, { message }];
    }
    const message = findFault({ ...found[0], ...changes });
    return message ? [400, { message }] : [200, show(Object.assign(found[0], changes))];
  };

  const maintain = (route, query, body, person) => {
    if (route === "GET /variables") return page(state.variables.map(show), query);
    if (route === "POST /variables") return create(body);
    if (route.startsWith("PUT /variables/")) return update(route.split("/")[2], body);
    if (route !== "PUT ") return [404, { error: "404 Not Found" }];
    state.forwardOnly = body.ci_forward_deployment_enabled;
    return [200, describeProject(person)];
  };

  function answer({ method, headers }, { pathname, searchParams: query }, body) {
    if (!pathname.startsWith(`${state.home}/api/v4/`))
      return [404, "<html>Not found</html>", { "content-type": "text/html" }];
    const token = headers["private-token"];
    const person = people[token] ?? {};
    if (token && !person.role) return [401, { message: "401 Unauthorized" }];
    if (method !== "GET" && person.scope === "read_api") return insufficientScope;
    if (pathname.endsWith("/v4/groups/my-group/variables")) {
      return person.role === "owner" ? page(state.groupVariables.map(show), query) : forbidden;
    }
    const [, id, path] = /\/api\/v4\/projects\/([^/]+)(.*)$/.exec(pathname) ?? [];
    if (!person.role || !["42", "my-group%2Fsite"].includes(id)) return [404, { message: "404 Project Not Found" }];
    const route = `${method} ${path}`;
    if (route === "GET ") return [200, describeProject(person)];
    if (route === "GET /pipelines")
      return page(
        state.pipelines.toSorted((a, b) => b.id - a.id),
        query,
      );
    if (person.role === "developer" || state.denied.includes(route)) return forbidden;
    const answered = maintain(route, query, body, person);
    if (method !== "GET" && answered[0] < 300) state.writes.push(route);
    return answered;
  }

  /** The variable of that name and scope. */
  state.find = (key, scope) => state.variables.find((own) => own.key === key && own.environment_scope === scope);
  return { state, answer };
}
