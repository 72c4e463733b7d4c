import { join } from "node:path";
import { execa } from "execa";
import { compressedSize, podman, podmanCommand } from "../../rig/image.ts";
import { startRegistry } from "../../rig/registry.ts";
import { startRelay } from "../../rig/relay.ts";
import { measure } from "../measure.ts";
import { remove } from "../root.ts";
import { storeImages } from "./images.ts";

/** A runner that pulls from a real registry, over a link such as a data centre has. It records the size of pawl's image. */
export async function startRunner(bench) {
  const registry = await startRegistry(await storeImages(bench));
  const relay = await startRelay(registry.port, { roundTripMs: 2, megabitsPerSecond: 1000 });
  await recordSize(registry, bench);
  const store = join(bench.work, "runner");
  const engine = [...podmanCommand, `--root=${store}/root`, `--runroot=${store}/run`, `--tmpdir=${store}/tmp`];
  const nameOf = (image) => `127.0.0.1:${relay.port}/my-group/${image}`;
  const pull = (image) => measure([...engine, "pull", "--quiet", ...registry.access, nameOf(image)]);
  return {
    /** Times a pull onto an empty runner, then the one that a runner with the image makes to see if it has changed. */
    async pull(image) {
      // This makes the empty store, which a runner has before its first job.
      await execa(engine[0], [...engine.slice(1), "images"]);
      const before = relay.bytes().received;
      const { ms: coldPull } = await pull(image);
      const pulled = relay.bytes().received - before;
      return { coldPull, pulled, warmPull: (await pull(image)).ms };
    },
    /** The start of a command line that runs the rest in an image that was pulled, with these `podman run` options. */
    container: (image, options) => [
      ...engine,
      "run",
      "--rm",
      "--pull=never",
      "--entrypoint=",
      ...options,
      nameOf(image),
    ],
    /** Throws the runner away, with its images. */
    async discard() {
      await execa("umount", [`${store}/root/overlay`], { reject: false });
      await remove(store);
    },
    stop: () => Promise.all([relay.stop(), registry.stop()]),
  };
}

async function recordSize(registry, { record }) {
  const image = `${registry.host}/my-group/pawl`;
  await podman(["pull", ...registry.access, image]);
  record({ part: "image" }, { amount: await compressedSize(image) });
  await podman(["rmi", image]);
}
