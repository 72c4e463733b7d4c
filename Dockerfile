# Node's official image on Debian 13, or a mirror of it.
ARG BASE_IMAGE=docker.io/library/node:24-trixie-slim

# The same steps as the job `image:build`, which needs no Docker.
FROM $BASE_IMAGE AS recipe
WORKDIR /pawl
COPY package.json package-lock.json .npmrc ./
RUN npm ci --include=dev --ignore-scripts --no-audit --no-fund
COPY . .
RUN npm run image:assemble -- /image

FROM scratch
COPY --from=recipe /image /
ENV PATH=/usr/local/bin:/usr/bin:/bin NODE_USE_SYSTEM_CA=1
USER 1000:1000
ENTRYPOINT ["pawl"]
CMD ["--help"]
