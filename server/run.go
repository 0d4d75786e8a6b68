package server

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"net/http"
	"os"
	"time"
)

const (
	maxHeaderBytes = 128 << 10
	// idleTimeout is longer than those of common proxies and clients, so that they are the ones to close.
	idleTimeout = 15 * time.Minute
)

// Run serves until ctx ends, and then lets the requests under way finish.
// It listens only once the registry is loaded.
func Run(ctx context.Context, config Config) (err error) {
	address, err := listenAddress(&config)
	if err != nil {
		return err
	}
	s, err := Open(ctx, config)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, s.Close()) }()
	listener, err := net.ListenTCP("tcp", address)
	if err != nil {
		return err
	}
	return s.serve(ctx, listener)
}

// listenAddress resolves the address once, so that the one that is judged is the one that is bound.
func listenAddress(config *Config) (*net.TCPAddr, error) {
	address, err := net.ResolveTCPAddr("tcp", config.Listen)
	switch {
	case err != nil:
		return nil, fmt.Errorf("--listen takes host:port: %w", err)
	case config.isPrivate() && !address.IP.IsLoopback():
		return nil, fmt.Errorf("other machines can reach %q, and anyone could then delete schemas: "+
			"require tokens with --auth-file (see `registryd token --help`), or accept that with --allow-anonymous", config.Listen)
	}
	return address, nil
}

func (s *Server) serve(ctx context.Context, tcp *net.TCPListener) error {
	listener, scheme := net.Listener(patientListener{tcp, s.config.ClientTimeout}), "http"
	if s.certificate != nil {
		// HTTP/2 is not offered: a stream could stall there without its connection doing so.
		listener, scheme = tls.NewListener(listener, &tls.Config{
			NextProtos:     []string{"http/1.1"},
			GetCertificate: func(*tls.ClientHelloInfo) (*tls.Certificate, error) { return s.certificate.Load(), nil },
		}), "https"
	} else if s.tokens != nil && !tcp.Addr().(*net.TCPAddr).IP.IsLoopback() {
		s.log.Warn("tokens cross the network in the clear unless a proxy adds TLS: see --tls-cert")
	}
	httpServer := &http.Server{
		Handler: s, ReadTimeout: s.config.ClientTimeout, IdleTimeout: idleTimeout, MaxHeaderBytes: maxHeaderBytes,
		ErrorLog: slog.NewLogLogger(s.log.Handler(), slog.LevelWarn),
	}
	s.log.Info("listening", "url", scheme+"://"+tcp.Addr().String(), "tokens", s.tokens != nil, "revision", s.registry.Status().Revision)
	failed := make(chan error, 1)
	go func() { failed <- httpServer.Serve(listener) }()
	select {
	case err := <-failed:
		return errors.Join(err, httpServer.Close())
	case <-ctx.Done():
		return s.drain(context.WithoutCancel(ctx), httpServer)
	}
}

func (s *Server) drain(ctx context.Context, httpServer *http.Server) error {
	s.draining.Store(true)
	s.log.Info("draining")
	time.Sleep(s.config.DrainDelay)
	ctx, cancel := context.WithTimeout(ctx, s.config.DrainTimeout)
	defer cancel()
	if httpServer.Shutdown(ctx) != nil {
		s.log.Warn("cutting off the requests that outlasted --drain-timeout")
		return httpServer.Close()
	}
	s.log.Info("stopped")
	return nil
}

// patientListener accepts connections that wait for a slow reader, but not for one that has stopped.
// http.Server's WriteTimeout would limit a whole reply, and so break a long export.
type patientListener struct {
	*net.TCPListener
	timeout time.Duration
}

func (l patientListener) Accept() (net.Conn, error) {
	conn, err := l.AcceptTCP()
	if err != nil {
		return nil, err
	}
	patient := &patientConn{conn, l.timeout}
	patient.extend()
	return patient, nil
}

// halfCloser leaves out TCPConn's ReadFrom, which would write past patientConn.Write.
type halfCloser interface {
	net.Conn
	CloseWrite() error
}

type patientConn struct {
	halfCloser
	timeout time.Duration
}

// Write fails once a whole timeout passes without progress. The deadline is moved only
// after it has passed, so an ordinary write pays nothing for it.
func (c *patientConn) Write(p []byte) (written int, err error) {
	for extended := false; ; extended = true {
		n, err := c.halfCloser.Write(p[written:])
		if written += n; !errors.Is(err, os.ErrDeadlineExceeded) || extended && n == 0 {
			return written, err
		}
		c.extend()
	}
}

func (c *patientConn) extend() {
	_ = c.halfCloser.SetWriteDeadline(time.Now().Add(c.timeout)) // it fails on a closed connection, as the next write will
}

// SetWriteDeadline keeps net/http from clearing the deadline after each reply.
func (*patientConn) SetWriteDeadline(time.Time) error { return nil }
