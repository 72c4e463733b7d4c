spec:
  component: [sha]
  inputs:
    target:
      type: string
      default: ""
      description: >-
        Where the site lives: user@host:/path or ssh://user@host:port/path. Empty reads PAWL_TARGET.
        The key and the host's key come from the CI/CD variables PAWL_SSH_KEY and PAWL_KNOWN_HOSTS.
    url:
      type: string
      default: $PAWL_URL
      description: The site's address. It is checked after each switch and shown on the environment.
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
      description: The stage of the publish job.
    environment:
      type: string
      default: production
      regex: ^[\w${}][\w${}/. -]*$
      description: The GitLab environment. It also names the jobs, their resource group and the stream.
    when:
      type: string
      default: manual
      options: [manual, on_success]
      description: Whether the publish job waits for a click.
    rules:
      type: array
      default:
        - if: $CI_COMMIT_BRANCH == $CI_DEFAULT_BRANCH
      description: Which pipelines get the jobs. Use no allow_failure here, and no when except never.
    prestage:
      type: boolean
      default: false
      description: Upload ahead of the click, so that the click only switches. Uses the key before anyone clicks.
    operations:
      type: string
      default: web
      options: [web, always, never]
      description: Which of those pipelines also get the operator's jobs. web means started from GitLab's page. never takes away approve too.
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
    keep_releases:
      type: number
      default: 5
      description: How many releases to keep on the server, counting the live one.
    passport:
      type: string
      default: ""
      description: A passport that pawl pack wrote, as a path in the build job's artifacts. The build must match it.
    require_head:
      type: boolean
      default: false
      description: Publish only if the commit is still the head of its protected branch.
    dry_run:
      type: boolean
      default: false
      description: Make the publish, undo and return jobs say what they would do, and change nothing. Turns prestage off.
    no_check:
      type: boolean
      default: false
      description: Switch without the HTTP check. Needed when there is no url.
    check_path:
      type: string
      default: ""
      description: The page to check, for a site with no front page.
    check_body:
      type: string
      default: ""
      description: Text that the checked page must contain, such as build-$CI_PIPELINE_ID. It proves that an app runs the new code.
    check_ca:
      type: string
      default: ""
      description: The private CA that signed the site's certificate, as a file variable such as $SITE_CA.
    check_timeout:
      type: number
      default: 30
      description: Seconds to wait for the site to serve the new release.
    rollback_unverified:
      type: boolean
      default: false
      description: Return to the previous release if the check fails. The job still fails.
    jump:
      type: string
      default: ""
      description: A jump host, as user@host:port.
    connect_timeout:
      type: number
      default: 15
      description: Seconds to wait for the server to answer.
    lock_timeout:
      type: number
      default: 60
      description: Seconds to wait for the server's lock.
    hook_timeout:
      type: number
      default: 60
      description: Seconds that each of the server's hooks may take.
    adopt:
      type: string
      default: ""
      description: A plain directory on the server that the init job copies in as the first release.
---
# Hidden jobs carry the environment's name too: GitLab would merge those of two includes.
".pawl:$[[ inputs.environment ]]":
  image:
    name: $[[ inputs.image ]]
    entrypoint: [""]
  inherit:
    default: [tags]
  interruptible: false
  rules: $[[ inputs.rules ]]
  environment:
    name: $[[ inputs.environment ]]
    action: access
  # Inputs reach pawl as variables, so no shell parses them. A trailing space makes a number or a boolean a string.
  variables:
    GIT_STRATEGY: empty
    PAWL_COMPONENT_SHA: $[[ component.sha ]]
    PAWL_INPUT_TARGET: $[[ inputs.target ]]
    PAWL_INPUT_URL: $[[ inputs.url ]]
    PAWL_INPUT_DIR: $[[ inputs.dir ]]
    PAWL_INPUT_EXCLUDE: $[[ inputs.exclude ]]
    PAWL_INPUT_ALLOW: $[[ inputs.allow ]]
    PAWL_INPUT_WEB_ROOT: $[[ inputs.web_root ]]
    PAWL_INPUT_SHARED: $[[ inputs.shared ]]
    PAWL_INPUT_WRITABLE: $[[ inputs.writable ]]
    PAWL_INPUT_KEEP_RELEASES: "$[[ inputs.keep_releases ]] "
    PAWL_INPUT_PASSPORT: $[[ inputs.passport ]]
    PAWL_INPUT_REQUIRE_HEAD: "$[[ inputs.require_head ]] "
    PAWL_INPUT_DRY_RUN: "$[[ inputs.dry_run ]] "
    PAWL_INPUT_NO_CHECK: "$[[ inputs.no_check ]] "
    PAWL_INPUT_CHECK_PATH: $[[ inputs.check_path ]]
    PAWL_INPUT_CHECK_BODY: $[[ inputs.check_body ]]
    PAWL_INPUT_CHECK_CA: $[[ inputs.check_ca ]]
    PAWL_INPUT_CHECK_TIMEOUT: "$[[ inputs.check_timeout ]] "
    PAWL_INPUT_ROLLBACK_UNVERIFIED: "$[[ inputs.rollback_unverified ]] "
    PAWL_INPUT_JUMP: $[[ inputs.jump ]]
    PAWL_INPUT_CONNECT_TIMEOUT: "$[[ inputs.connect_timeout ]] "
    PAWL_INPUT_LOCK_TIMEOUT: "$[[ inputs.lock_timeout ]] "
    PAWL_INPUT_HOOK_TIMEOUT: "$[[ inputs.hook_timeout ]] "
    PAWL_INPUT_ADOPT: $[[ inputs.adopt ]]

# The jobs that can switch take turns, and tell later jobs what is live.
".pawl:$[[ inputs.environment ]]:switch":
  resource_group: $[[ inputs.environment ]]
  artifacts:
    when: always
    reports: { dotenv: pawl.env }

# Every script ends in `|| exit $?`: runners before 19.1 would turn exit code 80 into 1.
".pawl:$[[ inputs.environment ]]:prestage-false":
  dependencies: ["$[[ inputs.build_job ]]"]
  script: pawl publish --dotenv pawl.env -- "$PAWL_INPUT_DIR" || exit $?

".pawl:$[[ inputs.environment ]]:prestage-true":
  needs: [{ job: "$[[ inputs.environment ]]:stage", artifacts: false }]
  variables: { PAWL_INPUT_PASSPORT: "" }
  script: pawl publish --dotenv pawl.env || exit $?

# Only `start` records a deployment, and a dry run is not one. Nor does it upload ahead.
".pawl:$[[ inputs.environment ]]:dry-run-false":
  extends: ".pawl:$[[ inputs.environment ]]:prestage-$[[ inputs.prestage ]]"
  environment: { action: start, url: "$[[ inputs.url ]]" }

".pawl:$[[ inputs.environment ]]:dry-run-true":
  extends: ".pawl:$[[ inputs.environment ]]:prestage-false"
  environment: { action: verify }

"$[[ inputs.environment ]]:publish":
  extends:
    - ".pawl:$[[ inputs.environment ]]"
    - ".pawl:$[[ inputs.environment ]]:switch"
    - ".pawl:$[[ inputs.environment ]]:dry-run-$[[ inputs.dry_run ]]"
  stage: $[[ inputs.stage ]]
  when: $[[ inputs.when ]]
  allow_failure: { exit_codes: [80] }

"$[[ inputs.environment ]]:stage":
  extends: ".pawl:$[[ inputs.environment ]]"
  stage: $[[ inputs.stage ]]
  rules:
    - if: '"$[[ inputs.prestage ]]" == "false" || "$[[ inputs.dry_run ]]" == "true"'
      when: never
    - $[[ inputs.rules ]]
  dependencies: ["$[[ inputs.build_job ]]"]
  environment: { name: "$[[ inputs.environment ]]", action: prepare }
  allow_failure: { exit_codes: [80] }
  script: pawl stage -- "$PAWL_INPUT_DIR" || exit $?

".pawl:$[[ inputs.environment ]]:optional":
  extends: ".pawl:$[[ inputs.environment ]]"
  stage: .post
  needs: []
  when: manual
  allow_failure: true
  # A `when` in the user's rules outranks the job's, and would roll back or freeze with no click.
  # CI_JOB_MANUAL is true for a delayed job too, so that is looked for in the rules: inside a string, they become text.
  variables:
    PAWL_COMPONENT_RULES: { value: "rules: $[[ inputs.rules ]] ", expand: false }
  before_script:
    - |
      clicked=$CI_JOB_MANUAL
      case $PAWL_COMPONENT_RULES in *'"delayed"'*start_in* | *start_in*'"delayed"'*) clicked=false ;; esac
      if [ "$GITLAB_CI" = true ] && [ "$clicked" != true ]; then
        echo "This job runs only by a click, so nothing changed. Take 'when' out of the component's rules input." >&2
        exit 2
      fi

".pawl:$[[ inputs.environment ]]:operation":
  extends: ".pawl:$[[ inputs.environment ]]:optional"
  rules:
    - if: '"$[[ inputs.operations ]]" == "never"'
      when: never
    - if: '"$[[ inputs.operations ]]" == "web" && $CI_PIPELINE_SOURCE != "web"'
      when: never
    - $[[ inputs.rules ]]

"$[[ inputs.environment ]]:undo-this-release":
  extends: [".pawl:$[[ inputs.environment ]]:optional", ".pawl:$[[ inputs.environment ]]:switch"]
  manual_confirmation: Take this pipeline's release off $[[ inputs.environment ]], and go back to the one before?
  script: pawl rollback --dotenv pawl.env || exit $?

"$[[ inputs.environment ]]:return-to-this-release":
  extends: [".pawl:$[[ inputs.environment ]]:optional", ".pawl:$[[ inputs.environment ]]:switch"]
  manual_confirmation: Make this pipeline's release live on $[[ inputs.environment ]] again, in place of whatever is live?
  script: pawl rollback --expect current --to "${PAWL_PIPELINE_ID:-$CI_PIPELINE_ID}" --dotenv pawl.env || exit $?

"$[[ inputs.environment ]]:init":
  extends: [".pawl:$[[ inputs.environment ]]:optional", ".pawl:$[[ inputs.environment ]]:switch"]
  script: pawl init --dotenv pawl.env || exit $?

# Any pipeline's publish can be refused for want of an approval, so this job does not wait for GitLab's page.
"$[[ inputs.environment ]]:approve":
  extends: ".pawl:$[[ inputs.environment ]]:optional"
  rules:
    - if: '"$[[ inputs.operations ]]" == "never"'
      when: never
    - $[[ inputs.rules ]]
  script: pawl approve || exit $?

"$[[ inputs.environment ]]:status":
  extends: ".pawl:$[[ inputs.environment ]]:operation"
  environment: { name: "$[[ inputs.environment ]]", action: verify }
  script: pawl status || exit $?

"$[[ inputs.environment ]]:doctor":
  extends: ".pawl:$[[ inputs.environment ]]:operation"
  script: pawl doctor || exit $?

"$[[ inputs.environment ]]:finish":
  extends: [".pawl:$[[ inputs.environment ]]:operation", ".pawl:$[[ inputs.environment ]]:switch"]
  script: pawl recover --finish --dotenv pawl.env || exit $?

"$[[ inputs.environment ]]:keep":
  extends: [".pawl:$[[ inputs.environment ]]:operation", ".pawl:$[[ inputs.environment ]]:switch"]
  script: pawl recover --keep --dotenv pawl.env || exit $?

"$[[ inputs.environment ]]:restore":
  extends: [".pawl:$[[ inputs.environment ]]:operation", ".pawl:$[[ inputs.environment ]]:switch"]
  manual_confirmation: Take $[[ inputs.environment ]] back to its last completed switch?
  script: pawl recover --restore --dotenv pawl.env || exit $?

"$[[ inputs.environment ]]:freeze":
  extends: ".pawl:$[[ inputs.environment ]]:operation"
  manual_confirmation: Stop every pipeline from publishing to $[[ inputs.environment ]] until it is approved?
  script: pawl freeze || exit $?

"$[[ inputs.environment ]]:unfreeze":
  extends: ".pawl:$[[ inputs.environment ]]:operation"
  script: pawl unfreeze || exit $?
