import { posix } from "node:path";
import { webDirectory, webFiles } from "../base/serving.ts";
import { isWithin, type LayoutOptions, webRootOf } from "./layout.ts";
import { parentsOfAll } from "./lookup.ts";
import { findPlainChunks } from "./plain-chunks.ts";
import type { Link, Tree } from "./walk.ts";
import { findWaysToWritten, type Shortcut } from "./written.ts";

/** The build together with .pawl-web/, if there is anything to say there. The server keeps that out of the digest. */
export function withWebDirectory(build: Tree, options: LayoutOptions, singlePage: string | undefined): Tree {
  const webRoot = webRootOf(options) ?? ".";
  const links = [
    ...singlePageLinks(singlePage, webRoot),
    ...chunkLinks(build, webRoot),
    ...writtenLinks(build, webRoot, options),
  ];
  const top = posix.join(webRoot, webDirectory);
  const parents = parentsOfAll(links.map(({ path }: Link): string => path));
  const directories = [...parents].filter((path: string): boolean => isWithin(path, top));
  return { ...build, directories: build.directories.concat(directories), links: build.links.concat(links) };
}

function singlePageLinks(page: string | undefined, webRoot: string): Link[] {
  return page ? [linkTo(posix.join(webRoot, page), posix.join(webRoot, webFiles.singlePage))] : [];
}

function chunkLinks(build: Tree, webRoot: string): Link[] {
  return findPlainChunks(build, webRoot).map(
    (path: string): Link =>
      linkTo(path, posix.join(webRoot, webFiles.chunks, posix.relative(`/${webRoot}`, `/${path}`))),
  );
}

/** A mirror of the release that has only the ways to shared and writable paths, and a link to its web root. */
function writtenLinks(build: Tree, webRoot: string, options: LayoutOptions): Link[] {
  const { written, shortcuts } = findWaysToWritten(build, options);
  if (written.length === 0) return [];
  const entrance = posix.join(webRoot, webFiles.written);
  const mirrored = (path: string): string => posix.join(posix.dirname(entrance), "mirror", path);
  return [
    linkTo(mirrored(webRoot), entrance),
    ...shortcuts.map(({ path, end }: Shortcut): Link => linkTo(mirrored(end), mirrored(path))),
    ...written.map((path: string): Link => onlyIfDirectory(linkTo(path, mirrored(path)))),
  ];
}

function linkTo(end: string, path: string): Link {
  return { path, target: posix.relative(`/${posix.dirname(path)}`, `/${end}`) || "." };
}

/** With a slash at its end, a link to a file leads nowhere. So a shared index.php may still run. */
function onlyIfDirectory({ path, target }: Link): Link {
  return { path, target: `${target}/` };
}
