# A version tag publishes by itself. Protect the tags v*, or they do not get the protected key.
# The order is of pipelines, not of versions: v1.9.1 replaces v2.0.0 if it is tagged later.
include:
  - component: $CI_SERVER_FQDN/my-group/pawl/publish@3
    inputs:
      when: on_success
      target: deploy@vps.example.com:/srv/site
      url: https://example.com
      rules:
        - if: $CI_COMMIT_TAG =~ /^v\d/

build:
  stage: build
  image: node:24
  script:
    - npm ci
    - npm run build
  artifacts:
    paths: [dist]
