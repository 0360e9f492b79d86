const { startCleave } = require("./cleave");

let cleave;
beforeEach(async () => (cleave = await startCleave()));
afterEach(() => cleave.stop());

test("a user is stored", async () => {
  await cleave.client.createTable({
    TableName: "users",
    AttributeDefinitions: [{ AttributeName: "id", AttributeType: "S" }],
    KeySchema: [{ AttributeName: "id", KeyType: "HASH" }],
    BillingMode: "PAY_PER_REQUEST",
  });
  await cleave.client.putItem({ TableName: "users", Item: { id: { S: "u1" }, posts: { N: "3" } } });
  const { Item } = await cleave.client.getItem({ TableName: "users", Key: { id: { S: "u1" } } });
  expect(Item.posts).toEqual({ N: "3" });
});

test("each test starts empty", async () => {
  expect((await cleave.client.listTables({})).TableNames).toEqual([]);
});
