// Package demo gives the examples a registry to run against. Nothing else may import it.
package demo

import (
	"context"
	"net/http/httptest"

	"github.com/registryd/registryd/client"
	"github.com/registryd/registryd/server"
	"github.com/registryd/registryd/storage"
)

// Registry starts an empty registry in memory and returns a client of it.
func Registry() (c *client.Client, stop func()) {
	handler := Must(server.Open(context.Background(), server.Config{Database: storage.Memory}))
	node := httptest.NewServer(handler)
	return Must(client.New(node.URL)), func() {
		node.Close()
		handler.Close()
	}
}

// Must stands in for error handling.
func Must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}
