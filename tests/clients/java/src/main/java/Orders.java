import java.net.URI;
import java.util.List;
import software.amazon.awssdk.core.util.VersionInfo;
import software.amazon.awssdk.enhanced.dynamodb.DynamoDbEnhancedClient;
import software.amazon.awssdk.enhanced.dynamodb.DynamoDbTable;
import software.amazon.awssdk.enhanced.dynamodb.Key;
import software.amazon.awssdk.enhanced.dynamodb.TableSchema;
import software.amazon.awssdk.enhanced.dynamodb.extensions.annotations.DynamoDbVersionAttribute;
import software.amazon.awssdk.enhanced.dynamodb.mapper.annotations.DynamoDbBean;
import software.amazon.awssdk.enhanced.dynamodb.mapper.annotations.DynamoDbPartitionKey;
import software.amazon.awssdk.enhanced.dynamodb.mapper.annotations.DynamoDbSecondaryPartitionKey;
import software.amazon.awssdk.enhanced.dynamodb.model.QueryConditional;
import software.amazon.awssdk.services.dynamodb.DynamoDbClient;
import software.amazon.awssdk.services.dynamodb.model.ConditionalCheckFailedException;

/** Orders as beans, with optimistic locking, an index and a transaction. */
public class Orders {
    @DynamoDbBean
    public static class Order {
        private Integer id;
        private String stage;
        private Long version;

        @DynamoDbPartitionKey
        public Integer getId() { return id; }
        public void setId(Integer id) { this.id = id; }

        @DynamoDbSecondaryPartitionKey(indexNames = "by-stage")
        public String getStage() { return stage; }
        public void setStage(String stage) { this.stage = stage; }

        @DynamoDbVersionAttribute
        public Long getVersion() { return version; }
        public void setVersion(Long version) { this.version = version; }
    }

    private static Order find(DynamoDbTable<Order> orders, int id) {
        return orders.getItem(Key.builder().partitionValue(id).build());
    }

    private static boolean saves(DynamoDbTable<Order> orders, Order order) {
        try {
            orders.putItem(order);
            return true;
        } catch (ConditionalCheckFailedException refused) {
            return false;
        }
    }

    public static void main(String[] arguments) {
        URI endpoint = URI.create(System.getenv("CLEAVE_ENDPOINT"));
        try (DynamoDbClient client = DynamoDbClient.builder().endpointOverride(endpoint).build()) {
            var mapper = DynamoDbEnhancedClient.builder().dynamoDbClient(client).build();
            var orders = mapper.table("orders", TableSchema.fromBean(Order.class));
            orders.createTable();
            client.waiter().waitUntilTableExists(request -> request.tableName("orders"));
            for (int id = 0; id < 5; id++) {
                Order order = new Order();
                order.setId(id);
                order.setStage("open");
                orders.putItem(order);
            }

            Order first = find(orders, 1), second = find(orders, 3), stale = find(orders, 3);
            first.setStage("shipped");
            second.setStage("shipped");
            mapper.transactWriteItems(
                    request -> request.addUpdateItem(orders, first).addUpdateItem(orders, second));
            if (saves(orders, stale)) throw new AssertionError("a stale version was saved");

            var isOpen = QueryConditional.keyEqualTo(key -> key.partitionValue("open"));
            List<Integer> open = orders.index("by-stage")
                    .query(request -> request.queryConditional(isOpen).limit(2)).stream()
                    .flatMap(page -> page.items().stream()).map(Order::getId).sorted().toList();
            if (!open.equals(List.of(0, 2, 4))) throw new AssertionError(open);
            orders.deleteTable();
        }
        System.out.println("AWS SDK for Java " + VersionInfo.SDK_VERSION);
    }
}
