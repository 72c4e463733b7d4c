// The calls that setup makes with a person's token.
import * as z from "zod/mini";
import { type Access, ApiError, type Call, send } from "./api.ts";

const projectSchema = z.object({
  id: z.number(),
  path_with_namespace: z.string(),
  web_url: z.optional(z.url()),
  /** Only Maintainers are told. */
  ci_forward_deployment_enabled: z.optional(z.nullable(z.boolean())),
});

const variableSchema = z.object({
  key: z.string(),
  /** Null if the variable is hidden. */
  value: z.nullable(z.string()),
  environment_scope: z._default(z.string(), "*"),
  description: z.optional(z.nullable(z.string())),
});

export type Variable = z.output<typeof variableSchema> & { group?: string };

export interface NewVariable {
  key: string;
  value: string;
  environment_scope: string;
  protected: boolean;
  description: string;
}

/** The parts of a project's address: the origin, and the names in its path. */
export function splitProjectUrl(address: string): { origin: string; names: string[] } {
  const { origin, pathname } = new URL(address);
  return {
    origin,
    names: pathname
      .replace(/\/-\/.*|(\.git)?\/*$/, "")
      .split("/")
      .filter(Boolean),
  };
}

/** GitLab may itself live below a path, so each start of the address is tried as its home. */
export async function findProject(address: string, token: string | undefined): Promise<Project> {
  const { origin, names } = splitProjectUrl(address);
  for (let depth = 0; ; depth++) {
    const access = { url: [origin, ...names.slice(0, depth), "api/v4"].join("/"), headers: { "private-token": token } };
    try {
      const { json } = await send(access, { path: `projects/${encodeURIComponent(names.slice(depth).join("/"))}` });
      return new Project(access, parse(projectSchema, json));
    } catch (error) {
      const isNotGitlab = error instanceof ApiError && error.reason === undefined && error.status < 500;
      if (!isNotGitlab || depth + 2 >= names.length) throw error;
    }
  }
}

export class Project {
  constructor(
    private readonly access: Access,
    readonly facts: z.output<typeof projectSchema>,
  ) {}

  /** As a job has it in CI_SERVER_HOST and CI_PROJECT_ID. The address that was typed may be another name of the host. */
  get binding(): string {
    return `${new URL(this.facts.web_url ?? this.access.url).hostname}/${this.facts.id}`;
  }

  async latestPipeline(): Promise<number | undefined> {
    const { json } = await this.call({ path: "/pipelines?order_by=id&sort=desc&per_page=1" });
    return parse(z.array(z.object({ id: z.number() })), json)[0]?.id;
  }

  /** With those of its groups that the token may read, which takes an Owner. */
  async variables(): Promise<Variable[]> {
    const variables = await this.listVariables(`projects/${this.facts.id}`);
    const names = this.facts.path_with_namespace.split("/").slice(0, -1);
    for (const group of names.map((_name, index): string => names.slice(0, index + 1).join("/"))) {
      const inherited = await this.listVariables(`groups/${encodeURIComponent(group)}`).catch(noneIfDenied);
      variables.push(...inherited.map((variable: Variable): Variable => ({ ...variable, group })));
    }
    return variables;
  }

  async createVariable(variable: NewVariable): Promise<void> {
    await this.call({ method: "POST", path: "/variables", body: { ...variable, masked: true, raw: true } });
  }

  /** Without the filter, GitLab refuses a key that is in several scopes. */
  async setValue({ key, environment_scope }: Variable, value: string): Promise<void> {
    await this.call({ method: "PUT", path: `/variables/${key}`, body: { value, filter: { environment_scope } } });
  }

  async allowOutdatedDeployments(): Promise<void> {
    await this.call({ method: "PUT", path: "", body: { ci_forward_deployment_enabled: false } });
  }

  private call(call: Call): ReturnType<typeof send> {
    return send(this.access, { ...call, path: `projects/${this.facts.id}${call.path}` });
  }

  private async listVariables(owner: string): Promise<Variable[]> {
    const variables: Variable[] = [];
    for (let page = 1; ; page++) {
      const { json, headers } = await send(this.access, { path: `${owner}/variables?per_page=100&page=${page}` });
      const listed = parse(z.array(variableSchema), json);
      variables.push(...listed);
      if (!headers["x-next-page"] || listed.length === 0) return variables;
    }
  }
}

/** A personal namespace is no group, and gets 404. */
function noneIfDenied(error: unknown): never[] {
  if (error instanceof ApiError && [403, 404].includes(error.status)) return [];
  throw error;
}

function parse<Value>(schema: z.ZodMiniType<Value>, json: unknown): Value {
  const parsed = schema.safeParse(json);
  if (!parsed.success) throw new Error("GitLab's answer was not what its API describes");
  return parsed.data;
}
