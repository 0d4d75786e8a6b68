// Package registrytest gives tests a registry of their own, and assertions about schemas.
package registrytest

import (
	"net/http/httptest"
	"testing"

	"github.com/registryd/registryd/server"
	"github.com/registryd/registryd/storage"
)

// Registry is the real server on a loopback port, with an empty database in memory.
type Registry struct {
	// URL is the base URL, for client.New or any Confluent client.
	URL string
}

// New starts a registry that stops when the test ends.
func New(t testing.TB) *Registry {
	t.Helper()
	handler, err := server.Open(t.Context(), server.Config{Database: storage.Memory})
	if err != nil {
		t.Fatalf("registrytest: %v", err)
	}
	listening := httptest.NewServer(handler)
	t.Cleanup(func() {
		listening.Close()
		if err := handler.Close(); err != nil {
			t.Errorf("registrytest: %v", err)
		}
	})
	return &Registry{URL: listening.URL}
}
