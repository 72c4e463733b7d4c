import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { execa } from "execa";

/** A locale's resources, such as `zone/pt_BR.res`, unless the language is English. */
const OTHER_LANGUAGE = /^(\w+\/)?(?!en[_.]|res_index)[a-z]{2,3}(_\w+)?\.res$/;

/** Copies the running Node without its debugging symbols and its translations, which every job would download. */
export async function copyNode(to: string): Promise<void> {
  writeFileSync(to, await withEnglishOnly(process.execPath), { mode: 0o755 });
  await execa("strip", [to]);
}

/** A program's bytes, with a smaller ICU package in its own package's place. Nothing moves: the rest is zeros. */
export async function withEnglishOnly(program: string): Promise<Buffer> {
  const bytes = readFileSync(program);
  const { name, offset, size } = await findIcuPackage(program);
  const place = bytes.subarray(offset, offset + size);
  const trimmed = await removeOtherLanguages(`${name}l.dat`, place);
  place.fill(0).set(trimmed);
  return bytes;
}

/** The package is one symbol, such as `icudt78_dat`. Its section turns its address into a place in the file. */
async function findIcuPackage(program: string): Promise<{ name: string; offset: number; size: number }> {
  const { stdout } = await execa("readelf", ["--sections", "--symbols", "--wide", program]);
  const [, address, size, section, name] = /: (\w+) +(\w+) OBJECT .* (\d+) (icudt\d+)_dat$/m.exec(stdout) ?? [];
  if (name === undefined) throw new Error(`${program} holds no ICU package. Build on an official image of Node.`);
  const [, start, offset] = new RegExp(`\\[ *${section}\\] \\S+ +PROGBITS +(\\w+) (\\w+)`).exec(stdout) ?? [];
  return { name, offset: Number(`0x${address}`) - Number(`0x${start}`) + Number(`0x${offset}`), size: Number(size) };
}

/** icupkg is the tool that Node's own build trims this package with. It takes the package's name from the file's. */
async function removeOtherLanguages(file: string, data: Buffer): Promise<Buffer> {
  const cwd = mkdtempSync(join(tmpdir(), "pawl-icu-"));
  try {
    writeFileSync(join(cwd, file), data);
    const { stdout: items } = await execa("icupkg", ["--list", "--ignore-deps", file], { cwd, lines: true });
    writeFileSync(
      join(cwd, "others.txt"),
      items.filter((item: string): boolean => OTHER_LANGUAGE.test(item)).join("\n"),
    );
    await execa("icupkg", ["--remove", "others.txt", "--ignore-deps", file], { cwd });
    return readFileSync(join(cwd, file));
  } finally {
    rmSync(cwd, { recursive: true });
  }
}
