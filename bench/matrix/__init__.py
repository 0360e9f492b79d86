"""Every operation, on both kinds of shard, beside the best peer and the floor."""
