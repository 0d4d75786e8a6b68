// Package confluent holds only tests. They run confluent-kafka-go's serializers and franz-go's
// sr against a real registry, and exchange records between each of them and package client.
package confluent
