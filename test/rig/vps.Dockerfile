# A VPS as it is rented. Its tests run with no network, so what the README installs waits in apt's cache.
ARG BASE_IMAGE
FROM $BASE_IMAGE
RUN apt-get update && apt-get install --yes --no-install-recommends openssh-server sudo sudo-rs \
  && apt-get install --yes --download-only nginx zstd && rm /etc/ssh/ssh_host_*
