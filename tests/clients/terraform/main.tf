terraform {
  required_providers {
    aws = { source = "registry.terraform.io/hashicorp/aws" }
  }
}

variable "endpoint" { type = string }
variable "second_index" { type = bool }

provider "aws" {
  region                      = "us-east-1"
  skip_credentials_validation = true
  skip_metadata_api_check     = true
  skip_requesting_account_id  = true
  endpoints {
    dynamodb = var.endpoint
  }
}

locals {
  indexed = var.second_index ? ["stage", "depot"] : ["stage"]
}

resource "aws_dynamodb_table" "orders" {
  name             = "orders"
  billing_mode     = "PAY_PER_REQUEST"
  hash_key         = "customer"
  range_key        = "placed"
  stream_enabled   = true
  stream_view_type = "NEW_AND_OLD_IMAGES"
  tags             = { "cleave:partitioning" = "range", indexes = length(local.indexed) }

  dynamic "attribute" {
    for_each = concat(["customer", "placed", "due"], local.indexed)
    content {
      name = attribute.value
      type = "S"
    }
  }

  dynamic "global_secondary_index" {
    for_each = local.indexed
    content {
      name               = "by-${global_secondary_index.value}"
      hash_key           = global_secondary_index.value
      range_key          = "placed"
      projection_type    = "INCLUDE"
      non_key_attributes = ["total"]
    }
  }

  local_secondary_index {
    name            = "by-due"
    range_key       = "due"
    projection_type = "KEYS_ONLY"
  }

  ttl {
    enabled        = true
    attribute_name = "expires"
  }
}

resource "aws_dynamodb_table" "settings" {
  name           = "settings"
  hash_key       = "name"
  read_capacity  = var.second_index ? 10 : 5
  write_capacity = 5

  attribute {
    name = "name"
    type = "S"
  }
}

resource "aws_dynamodb_table_item" "currency" {
  table_name = aws_dynamodb_table.settings.name
  hash_key   = aws_dynamodb_table.settings.hash_key
  item       = jsonencode({ name = { S = "currency" }, value = { S = "EUR" } })
}
