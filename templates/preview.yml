spec:
  component: [sha]
  inputs:
    target:
      type: string
      description: >-
        The root that holds the previews: user@host:/path or ssh://user@host:port/path.
        The key and the host's key come from the CI/CD variables PAWL_SSH_KEY and PAWL_KNOWN_HOSTS.
    url:
      type: string
      description: A preview's address, with $PAWL_PREVIEW for its name. It is checked, and shown on the merge request.
    name:
      type: string
      default: mr-$CI_MERGE_REQUEST_IID
      regex: ^[\w${}-]+$
      description: The preview's name, which must come out as a DNS label. Its environment is review/NAME.
    job_prefix:
      type: string
      default: preview
      regex: ^\w[\w/. -]*$
      description: What the jobs' names start with. A second include needs its own, and its own name.
    dir:
      type: string
      default: dist
      description: The built site, as a path in the build job's artifacts.
    build_job:
      type: string
      default: build
      description: The job, in an earlier stage, whose artifacts hold the site.
    stage:
      type: string
      default: deploy
      description: The stage of both jobs.
    rules:
      type: array
      default:
        - if: $CI_MERGE_REQUEST_IID
      description: Which merge requests get a preview. Use no allow_failure here, and no when except never.
    keep_days:
      type: number
      default: 30
      description: Days after its last publish at which a preview is removed, even if GitLab never stops it.
    image:
      type: string
      default: $CI_REGISTRY/$CI_PROJECT_ROOT_NAMESPACE/pawl:$PAWL_COMPONENT_SHA
      description: The image that holds pawl. PAWL_COMPONENT_SHA is the commit of this component.
    exclude:
      type: string
      default: ""
      description: Globs to leave out of the release, as a list, one a line or separated by commas.
    allow:
      type: string
      default: ""
      description: Globs to publish though they look private, such as .env.example, as a list, one a line or separated by commas.
    web_root:
      type: string
      default: ""
      description: The subdirectory of the release that the web server serves.
    shared:
      type: string
      default: ""
      description: Paths that live beside the releases and are linked into each, as a list, one a line or separated by commas.
    writable:
      type: string
      default: ""
      description: Directories of each release that the site may write to, such as a cache, as a list, one a line or separated by commas.
    check_path:
      type: string
      default: ""
      description: The page to check, for a site with no front page.
---
# The hidden job carries the prefix too: GitLab would merge those of two includes.
".pawl-preview:$[[ inputs.job_prefix ]]":
  image:
    name: $[[ inputs.image ]]
    entrypoint: [""]
  inherit:
    default: [tags]
  interruptible: false
  # GitLab can stop an environment only if both jobs have the same rules and resource group.
  stage: $[[ inputs.stage ]]
  rules:
    - if: $CI_MERGE_REQUEST_IID == null || $CI_MERGE_REQUEST_SOURCE_PROJECT_ID != $CI_MERGE_REQUEST_PROJECT_ID
      when: never
    - $[[ inputs.rules ]]
  resource_group: review/$[[ inputs.name ]]
  artifacts:
    when: always
    reports: { dotenv: pawl.env }
  # Inputs reach pawl as variables, so no shell parses them. A trailing space makes a number a string.
  variables:
    GIT_STRATEGY: empty
    PAWL_COMPONENT_SHA: $[[ component.sha ]]
    PAWL_PREVIEW: $[[ inputs.name ]]
    PAWL_INPUT_TARGET: $[[ inputs.target ]]
    PAWL_INPUT_URL: $[[ inputs.url ]]
    PAWL_INPUT_DIR: $[[ inputs.dir ]]
    PAWL_INPUT_KEEP_DAYS: "$[[ inputs.keep_days ]] "
    PAWL_INPUT_EXCLUDE: $[[ inputs.exclude ]]
    PAWL_INPUT_ALLOW: $[[ inputs.allow ]]
    PAWL_INPUT_WEB_ROOT: $[[ inputs.web_root ]]
    PAWL_INPUT_SHARED: $[[ inputs.shared ]]
    PAWL_INPUT_WRITABLE: $[[ inputs.writable ]]
    PAWL_INPUT_CHECK_PATH: $[[ inputs.check_path ]]

# Every script ends in `|| exit $?`: runners before 19.1 would turn exit code 80 into 1.
# The name is a flag, because an empty variable would count as no preview at all.
"$[[ inputs.job_prefix ]]:publish":
  extends: ".pawl-preview:$[[ inputs.job_prefix ]]"
  dependencies: ["$[[ inputs.build_job ]]"]
  allow_failure: { exit_codes: [80] }
  environment:
    name: review/$[[ inputs.name ]]
    url: $[[ inputs.url ]]
    on_stop: "$[[ inputs.job_prefix ]]:stop"
    auto_stop_in: 1 week
  script: pawl publish --preview="$PAWL_PREVIEW" --dotenv pawl.env -- "$PAWL_INPUT_DIR" || exit $?

# It needs neither the branch nor the build, which may both be gone by then.
"$[[ inputs.job_prefix ]]:stop":
  extends: ".pawl-preview:$[[ inputs.job_prefix ]]"
  needs: []
  when: manual
  allow_failure: true
  environment:
    name: review/$[[ inputs.name ]]
    action: stop
  # A `when` in the user's rules outranks the job's, and would remove each preview as it is published.
  before_script:
    - |
      if [ "$GITLAB_CI" = true ] && [ "$CI_JOB_MANUAL" != true ]; then
        echo "This job is not manual, so nothing was removed. Take 'when' out of the component's rules input." >&2
        exit 2
      fi
  script: pawl remove --preview="$PAWL_PREVIEW" --dotenv pawl.env || exit $?
