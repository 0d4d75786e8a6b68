package cli

import (
	"io"
	"os"
	"strings"
	"testing"

	"github.com/alecthomas/kong"

	"github.com/registryd/registryd/internal/registry"
	"github.com/registryd/registryd/schema"
	"github.com/registryd/registryd/server"
)

func TestServeStatesThePackagesDefaults(t *testing.T) {
	var command serveCommand
	if _, err := kong.Must(&command).Parse(nil); err != nil {
		t.Fatal(err)
	}
	got := command.config(io.Discard)
	want := server.Config{
		Listen: "127.0.0.1:8081", Database: "registryd.db", DrainTimeout: server.DefaultDrainTimeout, ClientTimeout: server.DefaultClientTimeout,
		MaxBodyBytes: server.DefaultMaxBodyBytes, MaxHeavyRequests: registry.DefaultMaxHeavy, MaxHeavyBytes: server.DefaultMaxHeavyBytes,
		Registry: registry.Options{
			MaxDepth: schema.DefaultMaxDepth, MaxReferences: registry.DefaultMaxReferences, MaxNameLength: registry.DefaultMaxNameLength,
			MaxSchemaBytes: registry.DefaultMaxSchemaBytes, CacheBytes: registry.DefaultCacheBytes, Log: got.Registry.Log,
		},
	}
	if got != want {
		t.Errorf("got %+v, want %+v", got, want)
	}
}

func TestTheManualNamesEveryFlagOfServe(t *testing.T) {
	manual, err := os.ReadFile("../../../../docs/operations.md")
	if err != nil {
		t.Fatal(err)
	}
	for _, flag := range kong.Must(&serveCommand{}, kong.NoDefaultHelp()).Model.Flags {
		if !strings.Contains(string(manual), "--"+flag.Name) {
			t.Errorf("--%s is not in the manual", flag.Name)
		}
	}
}
