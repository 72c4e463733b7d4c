# A schedule rebuilds and publishes the default branch every night, and so does each push.
# If you undo a release, the nights that follow are refused for as long as they build its commit.
# Push a fix, or run production:approve in such a pipeline and retry its publish job.
include:
  - component: $CI_SERVER_FQDN/my-group/pawl/publish@3
    inputs:
      when: on_success
      target: deploy@vps.example.com:/srv/site
      url: https://example.com

build:
  stage: build
  image: node:24
  script:
    - npm ci
    - npm run build
  artifacts:
    paths: [dist]
