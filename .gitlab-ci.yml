stages: [test, image, trial, release]

workflow:
  rules:
    - if: $CI_COMMIT_BRANCH || $CI_COMMIT_TAG

# Project variables override these. docs/releasing.md says when to.
variables:
  IMAGE_BASE: docker.io/library/node:24-trixie-slim
  IMAGE_COMPRESSION: zstd

# The component from this very commit publishes to a directory inside the image that was just built.
include:
  - component: $CI_SERVER_FQDN/$CI_PROJECT_PATH/publish@$CI_COMMIT_SHA
    inputs:
      image: $CI_REGISTRY_IMAGE:$CI_COMMIT_SHA
      environment: trial
      stage: trial
      build_job: trial:site
      target: /tmp/trial
      no_check: true
      when: on_success
      operations: never
      rules:
        - if: $CI_COMMIT_REF_NAME

.node:
  image: $IMAGE_BASE
  stage: test

.on-version-tag:
  rules:
    - if: $CI_COMMIT_TAG =~ /^v?\d+\.\d+\.\d+(-[0-9A-Za-z.-]+)?$/

# Lints first. Some tests mount file systems and start containers, so it runs only where a privileged runner is named.
test:
  stage: test
  image: docker.io/library/node:24-bookworm
  rules:
    - if: $PRIVILEGED_RUNNER_TAG
  tags: [$PRIVILEGED_RUNNER_TAG]
  interruptible: true
  script: npm test

check-image-path:
  extends: [.node, .on-version-tag]
  script: npm run check-image-path

image:build:
  extends: .node
  stage: image
  dependencies: []
  script:
    - npm ci --include=dev --ignore-scripts --no-audit --no-fund
    - npm run image:assemble -- /image
    - npm run image:push -- /image

trial:site:
  extends: .node
  script: mkdir dist && echo "$CI_COMMIT_SHA" > dist/index.html
  artifacts:
    paths: [dist]
    expire_in: 1 week

trial:publish:
  environment: { name: trial, action: verify }
  before_script: [pawl init]
  script:
    - !reference [".pawl:trial:prestage-false", script]
    - grep -x "$CI_COMMIT_SHA" /tmp/trial/current/index.html

release:
  extends: .on-version-tag
  stage: release
  image: registry.gitlab.com/gitlab-org/cli:latest
  dependencies: []
  variables:
    # glab then trusts the chain that the runner does, besides the public authorities.
    SSL_CERT_FILE: $CI_SERVER_TLS_CA_FILE
  script: echo "Releasing $CI_COMMIT_TAG to the CI/CD Catalog"
  release:
    tag_name: $CI_COMMIT_TAG
    description: See CHANGELOG.md. The image is $CI_REGISTRY_IMAGE:$CI_COMMIT_SHA.
