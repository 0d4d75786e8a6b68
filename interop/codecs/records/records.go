// Package records holds the types and values that the codec benchmarks run on.
package records

import "fmt"

//go:generate sh -c "go -C ../../.. run ./cmd/registryd gen --package records interop/codecs/records/behavior.avsc interop/codecs/records/order.avsc > avro.gen.go"

// Small returns a record of about 35 bytes.
func Small() *Behavior {
	return &Behavior{UserID: 48_213_907, Category: "electronics", Score: 0.87, Ts: 1_767_225_600_000}
}

// OrderOf returns an order, which takes about 300 bytes with 5 items and 7,000 with 200.
func OrderOf(items int) *Order {
	order := &Order{
		ID: 901_234_567, Reference: "6f1c2a9e-4b7d-4e0a-9c35-81d2f7b0a6e4", CreatedAt: 1_767_225_600_000, Status: StatusPaid,
		Customer: Customer{ID: 48_213_907, Name: "Customer 4821", Email: "customer4821@example.com", City: "Zürich"},
		Tags:     []string{"express", "repeat"}, Coupon: new("WINTER10"), Total: 412.75, Gift: true,
	}
	titles := []string{"USB cable", "Desk lamp", "Wireless keyboard, black", "Notebook A5", "Monitor stand 27in"}
	for i := range items {
		order.Items = append(order.Items, Item{
			SKU: fmt.Sprintf("SKU-%06d", i*7919%1_000_000), Title: titles[(i+i/7)%len(titles)], Quantity: int32(1 + i%9), Price: 4.99 + float64(i),
		})
	}
	return order
}
