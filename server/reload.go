package server

import (
	"bytes"
	"context"
	"crypto/tls"
	"fmt"
	"log/slog"
	"os"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	"github.com/registryd/registryd/internal/access"
)

const reloadInterval = 250 * time.Millisecond

// reloaded is a value that follows the files that it is read from. While they are broken, it stays as it was.
type reloaded[T any] struct {
	atomic.Pointer[T]
	broken atomic.Bool

	what  string
	paths []string
	parse func(texts [][]byte) (*T, error)
	log   *slog.Logger
	// seen is what the last poll read, and judged what was last parsed.
	seen, judged reading
}

// reading is compared by content, so it does not matter how a file is replaced or what its times say.
type reading struct {
	texts [][]byte
	err   error
}

func (r reading) equal(other reading) bool {
	return (r.err == nil) == (other.err == nil) && slices.EqualFunc(r.texts, other.texts, bytes.Equal)
}

func loadTokens(path string, log *slog.Logger) (*reloaded[access.Tokens], error) {
	r := &reloaded[access.Tokens]{what: "token file", paths: []string{path}, log: log}
	r.parse = func(texts [][]byte) (*access.Tokens, error) {
		tokens, err := access.ParseTokens(texts[0])
		if err == nil && tokens.Len() == 0 {
			log.Warn("the token file holds no token, so nobody can use the registry", "file", path)
		}
		return tokens, err
	}
	return r, r.load(r.read())
}

func loadCertificate(certPath, keyPath string, log *slog.Logger) (*reloaded[tls.Certificate], error) {
	r := &reloaded[tls.Certificate]{what: "TLS certificate", paths: []string{certPath, keyPath}, log: log}
	r.parse = func(texts [][]byte) (*tls.Certificate, error) {
		pair, err := tls.X509KeyPair(texts[0], texts[1])
		return &pair, err
	}
	return r, r.load(r.read())
}

func (r *reloaded[T]) read() (now reading) {
	for _, path := range r.paths {
		text, err := os.ReadFile(path)
		if err != nil {
			return reading{err: err}
		}
		now.texts = append(now.texts, text)
	}
	return now
}

func (r *reloaded[T]) load(now reading) error {
	if r.judged = now; now.err != nil {
		return fmt.Errorf("the %s: %w", r.what, now.err)
	}
	value, err := r.parse(now.texts)
	if err != nil {
		return fmt.Errorf("the %s %s: %w", r.what, strings.Join(r.paths, " and "), err)
	}
	r.Store(value)
	return nil
}

// poll takes up a change once it has lasted from one call to the next, since a file may be half written.
func (r *reloaded[T]) poll() {
	now := r.read()
	settled := now.equal(r.seen)
	if r.seen = now; !settled || now.equal(r.judged) {
		return
	}
	err := r.load(now)
	if r.broken.Store(err != nil); err != nil {
		r.log.Error("the "+r.what+" was not reloaded, and the one before stays in force", "error", err)
	} else {
		r.log.Info("reloaded the "+r.what, "file", r.paths[0])
	}
}

func (r *reloaded[T]) follow(ctx context.Context) {
	for ticks := time.Tick(reloadInterval); ; {
		select {
		case <-ticks:
			r.poll()
		case <-ctx.Done():
			return
		}
	}
}
