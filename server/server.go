// Package server is the registry's HTTP face: Confluent's REST API, /api/v1, the probes and the web pages.
package server

import (
	"context"
	"crypto/tls"
	"errors"
	"log/slog"
	"sync"
	"sync/atomic"

	"github.com/labstack/echo/v4"

	"github.com/registryd/registryd/internal/access"
	"github.com/registryd/registryd/internal/registry"
	"github.com/registryd/registryd/storage"
)

// Server is an open registry as an http.Handler.
type Server struct {
	config   Config
	log      *slog.Logger
	store    *storage.Store
	registry *registry.Registry
	echo     *echo.Echo
	metrics  *metrics
	heavy    *heavyRequests
	// tokens and certificate are nil unless Config names their files.
	tokens      *reloaded[access.Tokens]
	certificate *reloaded[tls.Certificate]
	draining    atomic.Bool

	stop      context.CancelFunc
	reloaders sync.WaitGroup
}

// Open connects to the database and loads the registry.
func Open(ctx context.Context, config Config) (_ *Server, err error) {
	config.fillDefaults()
	if err := config.validate(); err != nil {
		return nil, err
	}
	s := &Server{config: config, log: config.Registry.Log, echo: echo.New(), heavy: newHeavyRequests(&config)}
	if err := s.loadFiles(); err != nil {
		return nil, err
	}
	if s.store, err = storage.Open(ctx, storage.Options{Database: config.Database}); err != nil {
		return nil, err
	}
	if s.registry, err = registry.Open(ctx, s.store, config.Registry); err != nil {
		return nil, errors.Join(err, s.store.Close())
	}
	s.echo.HTTPErrorHandler = s.replyWithError
	s.route()
	s.metrics = newMetrics(s)
	s.followFiles(context.WithoutCancel(ctx))
	return s, nil
}

func (s *Server) loadFiles() (err error) {
	if s.config.AuthFile != "" {
		s.tokens, err = loadTokens(s.config.AuthFile, s.log)
	}
	if s.config.TLSCert != "" && err == nil {
		s.certificate, err = loadCertificate(s.config.TLSCert, s.config.TLSKey, s.log)
	}
	return err
}

func (s *Server) followFiles(ctx context.Context) {
	ctx, s.stop = context.WithCancel(ctx)
	if s.tokens != nil {
		s.reloaders.Go(func() { s.tokens.follow(ctx) })
	}
	if s.certificate != nil {
		s.reloaders.Go(func() { s.certificate.follow(ctx) })
	}
}

// Close releases the database. No request may be under way.
func (s *Server) Close() error {
	s.stop()
	s.reloaders.Wait()
	s.registry.Close()
	return s.store.Close()
}
