# A server for the part that limits its memory.
ARG BASE_IMAGE
FROM $BASE_IMAGE
RUN apt-get update && apt-get install --yes --no-install-recommends openssh-server zstd
