package main

import (
	"context"
	"errors"
	"net/http/httptest"

	"github.com/registryd/registryd/client"
	"github.com/registryd/registryd/server"
)

// withRegistry runs what `registryd serve` runs, on a free loopback port, for as long as use takes.
func withRegistry(ctx context.Context, database string, use func(*client.Client) error) (err error) {
	handler, err := server.Open(ctx, server.Config{Database: database})
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, handler.Close()) }()
	listening := httptest.NewServer(handler)
	defer listening.Close()
	registry, err := client.New(listening.URL)
	if err != nil {
		return err
	}
	return use(registry)
}
