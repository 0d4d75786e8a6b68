// Package shoppb holds the generated messages that the Protobuf serde's tests and benchmarks run on.
package shoppb

//go:generate protoc --go_out=paths=source_relative:. customer.proto order.proto
