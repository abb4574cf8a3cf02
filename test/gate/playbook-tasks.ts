/** Lists every task that a playbook can reach, whatever its conditions say. */
import { existsSync, readdirSync, readFileSync, realpathSync } from "node:fs";
import { basename, dirname, join, relative, resolve } from "node:path";
import { load } from "js-yaml";

// eslint-disable-next-line @typescript-eslint/no-explicit-any -- a task may have any module with any arguments
type Fields = Record<string, any>;

export interface Task {
  /** The file that holds it, from the checkout's root. */
  file: string;
  role?: string;
  /** Whether it, or a block around it, has `ignore_errors` or `failed_when: false`. */
  ignored: boolean;
  fields: Fields;
}

type Place = Pick<Task, "role" | "ignored"> & { folder: string };

function entriesOf(path: string): Fields[] {
  const content = load(readFileSync(path, "utf8"), { json: true });
  return [content ?? []].flat().filter(Boolean);
}

/** A name with a template in it stands for every file that could fit. */
function filesNamed(path: string) {
  if (!path.includes("{")) return [path, `${path}.yml`, `${path}.yaml`].filter(existsSync).slice(0, 1);
  const [folder] = /^[^{]*\//.exec(path) ?? [""];
  if (!existsSync(folder)) return [];
  const pattern = new RegExp(`^${path.slice(folder.length).replace(/\{[{%].*[%}]\}/, ".*")}$`);
  const names = readdirSync(folder, { recursive: true, encoding: "utf8" });
  return names.filter((name) => /\.ya?ml$/.test(name) && pattern.test(name)).map((name) => join(folder, name));
}

export function reachableTasks(root: string, playbooks: string[]): Task[] {
  const tasks: Task[] = [];
  const seen = new Set<string>();
  const isNew = (path: string) => !seen.has(realpathSync(path)) && seen.add(realpathSync(path));

  function readTasks(list: Fields[] | undefined, file: string, place: Place) {
    for (const fields of list ?? []) {
      const ignored = place.ignored || fields.ignore_errors === true || fields.failed_when === false;
      const included = fields.include_tasks ?? fields.import_tasks ?? fields.include;
      const role = fields.include_role ?? fields.import_role;
      if (fields.block) {
        for (const part of [fields.block, fields.rescue, fields.always]) readTasks(part, file, { ...place, ignored });
      } else if (included) {
        const name = (included.file ?? included).replace(/\{\{ ?role_path ?\}\}/, join(place.folder, ".."));
        const [found = []] = [dirname(file), place.folder].map((at) => filesNamed(resolve(at, name))).filter(String);
        if (!found.length) throw new Error(`${file} includes ${name}, which was not found.`);
        for (const path of found) readFile(path, place);
      } else if (role) readRole(role.name ?? role.role, role.tasks_from);
      else tasks.push({ file: relative(root, realpathSync(file)), role: place.role, ignored, fields });
    }
  }

  function readFile(path: string, place: Place) {
    if (isNew(path)) readTasks(entriesOf(path), path, place);
  }

  function readRole(name: string, from = "main") {
    const folder = join(root, "roles", name.replace(/.*roles\//, ""));
    if (!existsSync(folder)) throw new Error(`The role ${name} was not found.`);
    const place = { role: basename(folder), folder: join(folder, "tasks"), ignored: false };
    for (const meta of filesNamed(join(folder, "meta/main")).filter(isNew)) {
      for (const needed of entriesOf(meta)[0]?.dependencies ?? []) readRole(needed.role ?? needed);
    }
    for (const part of [`tasks/${from}`, "handlers/main"]) {
      for (const path of filesNamed(join(folder, part))) readFile(path, place);
    }
  }

  function readPlaybook(path: string) {
    if (!isNew(path)) return;
    for (const play of entriesOf(path)) {
      if (play.import_playbook) readPlaybook(resolve(dirname(path), play.import_playbook));
      for (const role of play.roles ?? []) readRole(role.role ?? role);
      for (const part of [play.pre_tasks, play.tasks, play.post_tasks, play.handlers]) {
        readTasks(part, path, { folder: dirname(path), ignored: false });
      }
    }
  }

  for (const playbook of playbooks) readPlaybook(join(root, playbook));
  return tasks;
}
