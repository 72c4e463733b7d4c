/** What GitLab's predefined variables say about the running job. Outside CI, every field is undefined. */
export interface Job {
  pipelineId?: string;
  isChildPipeline: boolean;
  isManual: boolean;
  pipelineUrl?: string;
  project?: string;
  projectId?: string;
  environment?: string;
  commit?: string;
  ref?: string;
  branch?: string;
  tag?: string;
  user?: string;
  url?: string;
  apiUrl?: string;
  token?: string;
  serverCa?: string;
}

/** Whether the job has what a call to GitLab needs. */
export function canCallApi({ apiUrl, token, projectId }: Job): boolean {
  return Boolean(apiUrl && token && projectId);
}

export function readJob(env: NodeJS.ProcessEnv): Job {
  const read = (name: string): string | undefined => env[name]?.trim() || undefined;
  const host = read("CI_SERVER_HOST")?.toLowerCase();
  const projectId = read("CI_PROJECT_ID");
  return {
    pipelineId: read("CI_PIPELINE_ID"),
    isChildPipeline: read("CI_PIPELINE_SOURCE") === "parent_pipeline",
    isManual: read("CI_JOB_MANUAL") === "true",
    pipelineUrl: read("CI_PIPELINE_URL"),
    project: host && projectId && `${host}/${projectId}`,
    projectId,
    environment: read("CI_ENVIRONMENT_NAME"),
    commit: read("CI_COMMIT_SHA"),
    ref: read("CI_COMMIT_REF_NAME"),
    branch: read("CI_COMMIT_BRANCH"),
    tag: read("CI_COMMIT_TAG"),
    user: read("GITLAB_USER_LOGIN"),
    url: read("CI_JOB_URL"),
    apiUrl: read("CI_API_V4_URL"),
    token: read("CI_JOB_TOKEN"),
    serverCa: read("CI_SERVER_TLS_CA_FILE"),
  };
}
