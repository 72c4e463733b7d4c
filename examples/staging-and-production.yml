# Staging follows the default branch by itself. Production is uploaded ahead, then waits for a click.
# Scope PAWL_SSH_KEY and PAWL_KNOWN_HOSTS to each environment, so that each server has its own key.
stages: [build, staging, production]

include:
  - component: $CI_SERVER_FQDN/my-group/pawl/publish@3
    inputs:
      environment: staging
      stage: staging
      when: on_success
      target: deploy@staging.example.com:/srv/site
      url: https://staging.example.com
  - component: $CI_SERVER_FQDN/my-group/pawl/publish@3
    inputs:
      stage: production
      prestage: true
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
