// A user, a group and a pool of php-fpm for one root's code.
import { quote, shellWord } from "../../base/text.ts";
import { uploadMegabytes } from "../../web/block.ts";
import type { Machine } from "../machine.ts";
import type { SetupRecord } from "../record.ts";
import { giveRootToGroup } from "../server-steps.ts";
import type { Web } from "./facts.ts";
import { codeUserOf, phpSocketOf } from "./paths.ts";

/** The group of every site's code. Each root shuts it out, and lets in only its own. */
const allCode: string = "pawl-sites";

// php-fpm has no umask for one pool.
const umaskFile: string = "/usr/local/lib/pawl/umask.php";
const umaskScript: string =
  "<?php\n// Lets the deploy user remove the directories that PHP makes in a release.\numask(0002);\n";

export async function preparePhp(machine: Machine, web: Web, record: SetupRecord): Promise<void> {
  const { admin, root, user } = machine;
  const change = record.change.bind(record, machine.address.name);
  const codeUser = codeUserOf(root);
  if (!web.codeGroups) {
    await change(`Make the user and the group ${codeUser}, for the site's code.`, () =>
      admin.run("make_code_user", codeUser, allCode),
    );
  }
  await shareGroup(machine, web, record);
  if (!web.rootAcl.includes(`group:${allCode}:---`)) {
    await change(`Shut other sites' code out of ${quote(root)}.`, () =>
      admin.run("shut_out_group", user, root, allCode),
    ).catch((): void =>
      record.leave(
        `${quote(root)} took no ACL, so other sites' code can read what is in it.\nTurn on ACLs for that file system, and run setup again.`,
        "failed",
      ),
    );
  }
  await startPool(machine, web, record);
}

/** What a site has written already belongs to the root's present group, so such a root keeps that. */
async function shareGroup(machine: Machine, web: Web, record: SetupRecord): Promise<void> {
  const { admin, root, user, account, place, webGroup } = machine;
  const change = record.change.bind(record, machine.address.name);
  const codeUser = codeUserOf(root);
  const present = place.root?.owner === user ? place.root.group : user;
  const group = place.hasCurrent && present !== user ? present : codeUser;
  if (group === codeUser) {
    if (!account?.groups.includes(group)) {
      await change(`Add ${user} to the group ${group}.`, () => admin.run("join_group", user, group));
    }
    if (present !== group) await giveRootToGroup(machine, group, record);
  } else if (group === webGroup && !web.codeGroups?.includes(group)) {
    await change(`Add ${codeUser} to the root's group, ${group}.`, () => admin.run("join_group", codeUser, group));
  } else if (!web.codeGroups?.includes(group)) {
    record.leave(
      `The root has the group ${group}. To let the site write: usermod -aG ${group} ${codeUser}, and restart php-fpm.`,
    );
  }
  if (place.hasCurrent && web.pools.length === 0 && present !== codeUser) {
    const shared = shellWord(`${root}/shared`);
    record.leave(
      `The site's code now runs as ${codeUser}. Give it what PHP has written so far: chown -R --from=${web.nginx?.user ?? "www-data"} ${codeUser} ${shared}\nThe group ${group} must also be able to read the secrets there.`,
    );
  }
}

/** The pool is written once, and is then the owner's to tune. */
async function startPool({ admin, root, address }: Machine, web: Web, record: SetupRecord): Promise<void> {
  const fileOf = (version: string): string => `/etc/php/${version}/fpm/pool.d/${codeUserOf(root)}.conf`;
  const present = web.phpVersions.find((version: string): boolean => web.pools.includes(fileOf(version)));
  if (present) {
    if (!web.isPoolRunning)
      await record.change(address.name, "Load the site's pool.", () =>
        admin.run("start_pool", present, phpSocketOf(root)),
      );
    return;
  }
  const newest = web.phpVersions.toSorted((a, b): number => a.localeCompare(b, "en", { numeric: true })).at(-1) ?? "";
  await record.change(
    address.name,
    `Give php-fpm the pool ${codeUserOf(root)}, and reload it.`,
    async (): Promise<void> => {
      await admin.run("install_file", umaskFile, "644", umaskScript);
      await admin.run(
        "start_pool",
        newest,
        phpSocketOf(root),
        fileOf(newest),
        poolText(root, web.nginx?.user ?? "nobody"),
      );
    },
  );
}

function poolText(root: string, nginxUser: string): string {
  const user = codeUserOf(root);
  return `; pawl setup wrote this pool, and does not change it again. It is yours to tune.
[${user}]
user = ${user}
group = ${user}
listen = ${phpSocketOf(root)}
listen.owner = ${nginxUser}
listen.mode = 0600
pm = ondemand
pm.max_children = 10
php_value[upload_max_filesize] = ${uploadMegabytes}M
php_value[post_max_size] = ${uploadMegabytes}M
php_value[auto_prepend_file] = ${umaskFile}
; All pools share the cache of compiled code, and this one may take only what it could read.
php_admin_flag[opcache.validate_permission] = on
`;
}
