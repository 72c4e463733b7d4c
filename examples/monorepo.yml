# Two sites in one repository. Each is built and published only when its directory changes,
# and has its own root and environment, so a pipeline for one never makes the other's stale.
include:
  - component: $CI_SERVER_FQDN/my-group/pawl/publish@3
    inputs:
      environment: docs
      build_job: docs:build
      dir: docs/dist
      when: on_success
      target: deploy@vps.example.com:/srv/docs
      url: https://docs.example.com
      rules: &docs-changed
        - if: $CI_COMMIT_BRANCH == $CI_DEFAULT_BRANCH
          changes: [docs/**/*]
  - component: $CI_SERVER_FQDN/my-group/pawl/publish@3
    inputs:
      environment: shop
      build_job: shop:build
      dir: shop/dist
      when: on_success
      target: deploy@vps.example.com:/srv/shop
      url: https://shop.example.com
      rules: &shop-changed
        - if: $CI_COMMIT_BRANCH == $CI_DEFAULT_BRANCH
          changes: [shop/**/*]

.build:
  stage: build
  image: node:24
  script:
    - cd "$SITE"
    - npm ci
    - npm run build
  artifacts:
    paths: [$SITE/dist]

docs:build:
  extends: .build
  variables: { SITE: docs }
  rules: *docs-changed

shop:build:
  extends: .build
  variables: { SITE: shop }
  rules: *shop-changed
