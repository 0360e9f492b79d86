// Projects and their tasks in one table.
import { Entity, Service } from "electrodb";
import assert from "node:assert/strict";
import { client, createTable } from "./table.mjs";

const table = "planner";
await createTable(table);

const entity = (name, attributes, indexes) =>
  new Entity({ model: { entity: name, version: "1", service: table }, attributes, indexes }, { client, table });
const inProject = (composite) => ({
  collection: "overview",
  pk: { field: "pk", composite: ["project"] },
  sk: { field: "sk", composite },
});
const text = { type: "string", required: true };

const projects = entity("project", { project: text, done: { type: "number", default: 0 } }, { main: inProject([]) });
const tasks = entity(
  "task",
  { project: text, task: text, state: text },
  {
    main: inProject(["task"]),
    byState: {
      index: "gsi1",
      pk: { field: "gsi1pk", composite: ["state"] },
      sk: { field: "gsi1sk", composite: ["task"] },
    },
  },
);
const planner = new Service({ projects, tasks });

const project = "launch";
await projects.create({ project }).go();
await assert.rejects(projects.create({ project }).go(), /conditional request failed/);
await tasks.put(["a", "b", "c", "d"].map((task) => ({ project, task, state: "open" }))).go();

const finish = (task) =>
  planner.transaction
    .write((entities) => [
      entities.tasks
        .patch({ project, task })
        .set({ state: "done" })
        .where(({ state }, { eq }) => eq(state, "open"))
        .commit(),
      entities.projects.patch({ project }).add({ done: 1 }).commit(),
    ])
    .go();
assert.equal((await finish("b")).canceled, false);
assert.equal((await finish("b")).canceled, true);

const open = await tasks.query.byState({ state: "open" }).go({ limit: 2, pages: "all" });
assert.deepEqual(
  open.data.map(({ task }) => task),
  ["a", "c", "d"],
);
const { data } = await planner.collections.overview({ project }).go();
assert.deepEqual(data.projects, [{ project, done: 1 }]);
assert.equal(data.tasks.length, 4);
