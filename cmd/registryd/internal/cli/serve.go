package cli

import (
	"context"
	"errors"
	"log/slog"

	"github.com/registryd/registryd/internal/registry"
	"github.com/registryd/registryd/server"
)

type serverCommands struct {
	Serve serveCommand `cmd:"" help:"Run a registry."`
}

type serveCommand struct {
	Listen   string `default:"127.0.0.1:8081" help:"The address to listen on."`
	Database string `default:"registryd.db" help:"The file of an embedded database, or a postgres:// URL."`
}

func (serveCommand) Help() string {
	return `Any number of nodes on one Postgres database act as one registry.

Examples:

    registryd serve
    registryd serve --database postgres://registryd@db.internal/registryd`
}

func (s serveCommand) Run(ctx context.Context, c *console) error {
	if s.Database == "" {
		return errors.New("name a database that lasts with --database or REGISTRYD_DATABASE: a postgres:// URL, or a file on a volume; " +
			"one that is thrown away would give the same IDs to other schemas")
	}
	log := slog.New(slog.NewTextHandler(c.log, nil))
	return server.Run(ctx, server.Config{Listen: s.Listen, Database: s.Database, Registry: registry.Options{Log: log}})
}
