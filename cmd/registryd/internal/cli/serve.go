package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"math"
	"time"

	"github.com/dustin/go-humanize"

	"github.com/registryd/registryd/internal/heap"
	"github.com/registryd/registryd/internal/registry"
	"github.com/registryd/registryd/server"
)

type serverCommands struct {
	Serve serveCommand `cmd:"" help:"Run a registry."`
	Token tokenCommand `cmd:"" help:"Make a token and add its hash to a token file."`
}

type serveCommand struct {
	Listen       string        `default:"127.0.0.1:8081" help:"The address to listen on."`
	Database     string        `default:"registryd.db" help:"The file of an embedded database, or a postgres:// URL."`
	LogFormat    string        `default:"text" enum:"text,json" help:"The log's format: ${enum}."`
	LogLevel     slog.Level    `default:"info" help:"debug, info, warn or error. debug adds a line for each request."`
	DrainDelay   time.Duration `default:"0s" help:"How long to go on serving after SIGTERM, with /readyz failing."`
	DrainTimeout time.Duration `default:"20s" help:"How long to wait then for the requests under way."`

	Access accessFlags `embed:"" group:"Access:"`
	Limits limitFlags  `embed:"" group:"Limits:"`
}

type accessFlags struct {
	AuthFile       string `placeholder:"FILE" help:"Require one of this file's tokens. The file is reloaded when it changes."`
	AllowAnonymous bool   `help:"Let anyone who can reach the address do everything."`
	TLSCert        string `name:"tls-cert" placeholder:"FILE" help:"Serve HTTPS with this PEM certificate chain. It is reloaded when it changes."`
	TLSKey         string `name:"tls-key" placeholder:"FILE" help:"The key of that certificate."`
}

type limitFlags struct {
	MaxBodyBytes     byteSize      `default:"32MiB" help:"The size of a request's body."`
	MaxSchemaBytes   byteSize      `default:"8MiB" help:"The size of a schema's text."`
	MaxDepth         int           `default:"1000" help:"The nesting of brackets in a schema."`
	MaxReferences    int           `default:"1000" help:"The direct references of a schema."`
	MaxNameLength    int           `default:"1024" help:"The bytes in a subject's name, with its context."`
	MaxHeavyRequests int           `default:"4" help:"How many requests over 128 KiB are worked on at once. Others wait."`
	MaxHeavyBytes    byteSize      `default:"128MiB" help:"The total size of such requests, waiting ones included."`
	CacheBytes       byteSize      `default:"256MiB" help:"The memory for schemas' texts and parsed forms."`
	ClientTimeout    time.Duration `default:"1m" help:"How long a client may take to send a request, or to take more of a reply."`
}

// The highest values of the limits.
const (
	// highestBody keeps a text within what one database value holds.
	highestBody = 512 << 20
	// highestDepth is where the JSON libraries stop by themselves.
	highestDepth = 5000
	// highestNameLength keeps a name within Postgres' index row of 2,700 bytes.
	highestNameLength = 2500
)

func (f limitFlags) validate() error {
	for _, limit := range []struct {
		flag           string
		value, highest int
	}{
		{"max-body-bytes", int(f.MaxBodyBytes), highestBody},
		{"max-schema-bytes", int(f.MaxSchemaBytes), highestBody},
		{"max-depth", f.MaxDepth, highestDepth},
		{"max-references", f.MaxReferences, math.MaxInt},
		{"max-name-length", f.MaxNameLength, highestNameLength},
		{"max-heavy-requests", f.MaxHeavyRequests, math.MaxInt},
		{"max-heavy-bytes", int(f.MaxHeavyBytes), math.MaxInt},
		{"cache-bytes", int(f.CacheBytes), math.MaxInt},
		{"client-timeout", int(f.ClientTimeout.Milliseconds()), math.MaxInt},
	} {
		if limit.value <= 0 {
			return fmt.Errorf("--%s must be more than 0", limit.flag)
		} else if limit.value > limit.highest {
			return fmt.Errorf("--%s can be %d at most", limit.flag, limit.highest)
		}
	}
	return nil
}

// byteSize is a flag such as 4096, 10MB or 1GiB.
type byteSize int

func (b *byteSize) UnmarshalText(text []byte) error {
	size, err := humanize.ParseBytes(string(text))
	if err != nil || size > math.MaxInt {
		return errors.New("expected a size such as 4096, 10MB or 1GiB")
	}
	*b = byteSize(size)
	return nil
}

func (serveCommand) Help() string {
	return `Any number of nodes on one Postgres database act as one registry. An address other than loopback needs --auth-file or --allow-anonymous.

Examples:

    registryd serve
    registryd serve --database postgres://registryd@db.internal/registryd
    registryd serve --listen :8081 --auth-file tokens --tls-cert cert.pem --tls-key key.pem`
}

func (s serveCommand) Run(ctx context.Context, c *console) error {
	if s.Database == "" {
		return errors.New("name a database that lasts with --database or REGISTRYD_DATABASE: a postgres:// URL, or a file on a volume; " +
			"one that is thrown away would give the same IDs to other schemas")
	}
	if err := s.Limits.validate(); err != nil {
		return err
	}
	heap.Pace()
	return server.Run(ctx, s.config(c.log))
}

func (s serveCommand) config(log io.Writer) server.Config {
	options := &slog.HandlerOptions{Level: s.LogLevel}
	handler := slog.Handler(slog.NewTextHandler(log, options))
	if s.LogFormat == "json" {
		handler = slog.NewJSONHandler(log, options)
	}
	access, limits := s.Access, s.Limits
	return server.Config{
		Listen: s.Listen, Database: s.Database, DrainDelay: s.DrainDelay, DrainTimeout: s.DrainTimeout,
		AuthFile: access.AuthFile, AllowAnonymous: access.AllowAnonymous, TLSCert: access.TLSCert, TLSKey: access.TLSKey,
		MaxBodyBytes: int(limits.MaxBodyBytes), ClientTimeout: limits.ClientTimeout,
		MaxHeavyRequests: limits.MaxHeavyRequests, MaxHeavyBytes: int(limits.MaxHeavyBytes),
		Registry: registry.Options{
			MaxDepth: limits.MaxDepth, MaxReferences: limits.MaxReferences, MaxNameLength: limits.MaxNameLength,
			MaxSchemaBytes: int(limits.MaxSchemaBytes), CacheBytes: int(limits.CacheBytes), Log: slog.New(handler),
		},
	}
}
