package server

import (
	"cmp"
	"errors"
	"log/slog"
	"time"

	"github.com/registryd/registryd/internal/registry"
)

// The settings that apply where Config has zero.
const (
	DefaultMaxBodyBytes  = 32 << 20
	DefaultMaxHeavyBytes = 128 << 20
	DefaultClientTimeout = time.Minute
	DefaultDrainTimeout  = 20 * time.Second
)

// Config describes one node.
type Config struct {
	// Listen is the address for Run, as host:port.
	Listen string
	// Database is a postgres:// URL, the path of an SQLite file, or storage.Memory.
	Database string

	// AuthFile is the token file. Without one, every caller may do everything.
	AuthFile string
	// AllowAnonymous lets a registry without tokens be reached from other machines and under any host name.
	AllowAnonymous bool
	// TLSCert and TLSKey are PEM files. With them, Run serves HTTPS.
	TLSCert, TLSKey string

	// MaxBodyBytes limits a request's body.
	MaxBodyBytes int
	// MaxHeavyRequests is how many requests with a large body are worked on at once. Others wait.
	// It also sets Registry.MaxHeavy.
	MaxHeavyRequests int
	// MaxHeavyBytes limits the large bodies that are held at once. It is at least MaxBodyBytes.
	MaxHeavyBytes int
	// ClientTimeout is how long Run gives a client to send a request, or to take more of a reply.
	ClientTimeout time.Duration
	// Registry holds the limits on schemas. Its Log is the server's too.
	Registry registry.Options

	// DrainDelay is how long Run goes on serving, with /readyz failing, after it is told to stop.
	DrainDelay time.Duration
	// DrainTimeout is how long Run then waits for the requests under way.
	DrainTimeout time.Duration
}

func (c *Config) fillDefaults() {
	c.MaxBodyBytes = cmp.Or(c.MaxBodyBytes, DefaultMaxBodyBytes)
	c.MaxHeavyRequests = cmp.Or(c.MaxHeavyRequests, registry.DefaultMaxHeavy)
	c.Registry.MaxHeavy = c.MaxHeavyRequests
	c.MaxHeavyBytes = max(cmp.Or(c.MaxHeavyBytes, DefaultMaxHeavyBytes), c.MaxBodyBytes)
	c.ClientTimeout = cmp.Or(c.ClientTimeout, DefaultClientTimeout)
	c.DrainTimeout = cmp.Or(c.DrainTimeout, DefaultDrainTimeout)
	c.Registry.Log = cmp.Or(c.Registry.Log, slog.New(slog.DiscardHandler))
}

func (c *Config) validate() error {
	switch {
	case c.AuthFile != "" && c.AllowAnonymous:
		return errors.New("--auth-file and --allow-anonymous contradict each other: give one of them")
	case (c.TLSCert == "") != (c.TLSKey == ""):
		return errors.New("TLS needs both --tls-cert and --tls-key")
	}
	return nil
}

// isPrivate reports whether the registry's only protection is that other machines cannot reach it.
func (c *Config) isPrivate() bool { return c.AuthFile == "" && !c.AllowAnonymous }
