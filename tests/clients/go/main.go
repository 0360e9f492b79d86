// A stock counter: an idempotent transaction, a failed condition and a paged query.
package main

import (
	"context"
	"errors"
	"fmt"
	"log"
	"os"
	"strconv"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/config"
	"github.com/aws/aws-sdk-go-v2/service/dynamodb"
	"github.com/aws/aws-sdk-go-v2/service/dynamodb/types"
	"github.com/aws/smithy-go/logging"
)

type item = map[string]types.AttributeValue

var table = aws.String("stock")

func must[T any](value T, err error) T {
	if err != nil {
		log.Fatal(err)
	}
	return value
}

func expect(holds bool, what string) {
	if !holds {
		log.Fatal("expected ", what)
	}
}

func number(value int) types.AttributeValue {
	return &types.AttributeValueMemberN{Value: strconv.Itoa(value)}
}

func key(part int) item {
	return item{"depot": number(1), "part": number(part)}
}

func take(part, count int) types.TransactWriteItem {
	return types.TransactWriteItem{Update: &types.Update{
		TableName:                           table,
		Key:                                 key(part),
		UpdateExpression:                    aws.String("SET held = held - :n, touched = :one"),
		ConditionExpression:                 aws.String("held >= :n"),
		ExpressionAttributeValues:           item{":n": number(count), ":one": number(1)},
		ReturnValuesOnConditionCheckFailure: types.ReturnValuesOnConditionCheckFailureAllOld,
	}}
}

func held(attributes item) string {
	return attributes["held"].(*types.AttributeValueMemberN).Value
}

func main() {
	ctx := context.Background()
	endpoint := os.Getenv("CLEAVE_ENDPOINT")
	expect(endpoint != "", "CLEAVE_ENDPOINT")
	client := dynamodb.NewFromConfig(must(config.LoadDefaultConfig(ctx)), func(o *dynamodb.Options) {
		o.BaseEndpoint = &endpoint
		// The SDK only warns of a missing checksum.
		o.Logger = logging.LoggerFunc(func(_ logging.Classification, format string, v ...any) {
			log.Fatalf(format, v...)
		})
	})

	must(client.CreateTable(ctx, &dynamodb.CreateTableInput{
		TableName: table,
		AttributeDefinitions: []types.AttributeDefinition{
			{AttributeName: aws.String("depot"), AttributeType: types.ScalarAttributeTypeN},
			{AttributeName: aws.String("part"), AttributeType: types.ScalarAttributeTypeN},
		},
		KeySchema: []types.KeySchemaElement{
			{AttributeName: aws.String("depot"), KeyType: types.KeyTypeHash},
			{AttributeName: aws.String("part"), KeyType: types.KeyTypeRange},
		},
		BillingMode: types.BillingModePayPerRequest,
	}))
	must(dynamodb.NewTableExistsWaiter(client).WaitForOutput(
		ctx, &dynamodb.DescribeTableInput{TableName: table}, time.Minute))
	for part := range 5 {
		stocked := key(part)
		stocked["held"] = number(10)
		must(client.PutItem(ctx, &dynamodb.PutItemInput{TableName: table, Item: stocked}))
	}

	// Go writes a map's members in a new order each time.
	for range 20 {
		must(client.TransactWriteItems(ctx, &dynamodb.TransactWriteItemsInput{
			ClientRequestToken: aws.String("order-1"),
			TransactItems:      []types.TransactWriteItem{take(1, 3), take(2, 4)},
		}))
	}
	_, err := client.TransactWriteItems(ctx, &dynamodb.TransactWriteItemsInput{
		TransactItems: []types.TransactWriteItem{take(0, 1), take(2, 7)},
	})
	var cancelled *types.TransactionCanceledException
	expect(errors.As(err, &cancelled), "a cancellation")
	expect(held(cancelled.CancellationReasons[1].Item) == "6", "the item that fell short")

	var counts []string
	pages := dynamodb.NewQueryPaginator(client, &dynamodb.QueryInput{
		TableName:                 table,
		KeyConditionExpression:    aws.String("depot = :depot"),
		ExpressionAttributeValues: item{":depot": number(1)},
		Limit:                     aws.Int32(2),
	})
	for pages.HasMorePages() {
		for _, found := range must(pages.NextPage(ctx)).Items {
			counts = append(counts, held(found))
		}
	}
	expect(fmt.Sprint(counts) == "[10 7 6 10 10]", "one order to have been taken")
	fmt.Println(aws.SDKName, aws.SDKVersion)
}
