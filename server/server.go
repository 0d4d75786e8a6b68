// Package server is the registry's HTTP face: Confluent's REST API, /api/v1, the probes and the web pages.
package server

import (
	"cmp"
	"context"
	"errors"
	"log/slog"
	"net"
	"net/http"
	"time"

	"github.com/labstack/echo/v4"

	"github.com/registryd/registryd/internal/registry"
	"github.com/registryd/registryd/storage"
)

// DefaultMaxBodyBytes is the size limit of a request's body where Config has zero.
const DefaultMaxBodyBytes = 32 << 20

const (
	readHeaderTimeout = 10 * time.Second
	drainTimeout      = 20 * time.Second
)

// Config describes one node.
type Config struct {
	// Listen is the address for Run, as host:port.
	Listen string
	// Database is a postgres:// URL, the path of an SQLite file, or storage.Memory.
	Database string
	// MaxBodyBytes limits a request's body.
	MaxBodyBytes int
	// Registry holds the limits on schemas. Its Log is the server's too.
	Registry registry.Options
}

// Server is an open registry as an http.Handler.
type Server struct {
	config   Config
	log      *slog.Logger
	store    *storage.Store
	registry *registry.Registry
	echo     *echo.Echo
}

// Open connects to the database and loads the registry.
func Open(ctx context.Context, config Config) (*Server, error) {
	config.MaxBodyBytes = cmp.Or(config.MaxBodyBytes, DefaultMaxBodyBytes)
	config.Registry.Log = cmp.Or(config.Registry.Log, slog.New(slog.DiscardHandler))
	store, err := storage.Open(ctx, storage.Options{Database: config.Database})
	if err != nil {
		return nil, err
	}
	reg, err := registry.Open(ctx, store, config.Registry)
	if err != nil {
		return nil, errors.Join(err, store.Close())
	}
	s := &Server{config: config, log: config.Registry.Log, store: store, registry: reg, echo: echo.New()}
	s.echo.HTTPErrorHandler = s.replyWithError
	s.route()
	return s, nil
}

// Close releases the database. No request may be under way.
func (s *Server) Close() error {
	s.registry.Close()
	return s.store.Close()
}

// Run serves until ctx ends, and then lets the requests under way finish.
// It listens only once the registry is loaded.
func Run(ctx context.Context, config Config) (err error) {
	s, err := Open(ctx, config)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, s.Close()) }()
	listener, err := new(net.ListenConfig).Listen(ctx, "tcp", config.Listen)
	if err != nil {
		return err
	}
	s.log.Info("listening", "url", "http://"+listener.Addr().String())
	httpServer := &http.Server{Handler: s, ReadHeaderTimeout: readHeaderTimeout}
	failed := make(chan error, 1)
	go func() { failed <- httpServer.Serve(listener) }()
	select {
	case err := <-failed:
		return err
	case <-ctx.Done():
	}
	drain, cancel := context.WithTimeout(context.WithoutCancel(ctx), drainTimeout)
	defer cancel()
	return httpServer.Shutdown(drain)
}
