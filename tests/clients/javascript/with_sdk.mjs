// Sign-ups with a unique handle, through the document client.
import { TransactionCanceledException } from "@aws-sdk/client-dynamodb";
import { DynamoDBDocument, paginateQuery } from "@aws-sdk/lib-dynamodb";
import assert from "node:assert/strict";
import { client, createTable } from "./table.mjs";

const TableName = "members";
const documents = DynamoDBDocument.from(client);
await createTable(TableName);

const create = (Item) => ({ Put: { TableName, Item, ConditionExpression: "attribute_not_exists(pk)" } });
const signUp = (id, handle) =>
  documents.transactWrite({
    TransactItems: [
      create({ pk: id, sk: "profile", gsi1pk: "members", gsi1sk: handle, roles: new Set(["reader"]) }),
      create({ pk: handle, sk: "handle" }),
    ],
  });

await Promise.all(["c", "a", "b"].map((handle, id) => signUp(`member-${id}`, handle)));
await assert.rejects(signUp("member-3", "a"), (error) => {
  assert(error instanceof TransactionCanceledException);
  assert.deepEqual(
    error.CancellationReasons.map((reason) => reason.Code),
    ["None", "ConditionalCheckFailed"],
  );
  return true;
});

const { Attributes } = await documents.update({
  TableName,
  Key: { pk: "member-0", sk: "profile" },
  UpdateExpression: "ADD #roles :role",
  ExpressionAttributeNames: { "#roles": "roles" },
  ExpressionAttributeValues: { ":role": new Set(["editor"]) },
  ReturnValues: "UPDATED_NEW",
});
assert.deepEqual(Attributes, { roles: new Set(["editor", "reader"]) });

const members = [];
const byHandle = {
  TableName,
  IndexName: "gsi1",
  KeyConditionExpression: "gsi1pk = :all",
  ExpressionAttributeValues: { ":all": "members" },
};
for await (const page of paginateQuery({ client: documents, pageSize: 2 }, byHandle))
  members.push(...page.Items.map((item) => item.pk));
assert.deepEqual(members, ["member-1", "member-2", "member-0"]);
