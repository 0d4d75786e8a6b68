package gate

import (
	"context"
	"fmt"
	"os"
	"slices"
	"strconv"
	"strings"

	"github.com/registryd/registryd/api"
	"github.com/registryd/registryd/cmd/registryd/internal/schemafiles"
	"github.com/registryd/registryd/compat/report"
	"github.com/registryd/registryd/internal/access"
	"github.com/registryd/registryd/internal/registry"
	"github.com/registryd/registryd/internal/subject"
	"github.com/registryd/registryd/storage"
)

// Baseline is the older files that stand in for a registry.
type Baseline struct {
	// Source is a folder, or "git:" and a revision.
	Source  string
	Level   report.Level
	Lenient bool
}

// CheckOffline is Check against a registry in memory that holds the baseline, so the rules are the server's own.
func CheckOffline(ctx context.Context, b Baseline, r Request) (Outcome, error) {
	old, set, err := b.load(ctx, r)
	if err != nil {
		return Outcome{}, err
	}
	items, err := set.OfflineItems()
	if err != nil {
		return Outcome{}, err
	}
	store, err := storage.Open(ctx, storage.Options{Database: storage.Memory})
	if err != nil {
		return Outcome{}, err
	}
	defer store.Close()
	memory, err := registry.Open(ctx, store, registry.Options{})
	if err != nil {
		return Outcome{}, err
	}
	defer memory.Close()
	if err := b.fill(ctx, memory, old); err != nil {
		return Outcome{}, err
	}
	return r.submit(ctx, items, func(ctx context.Context, batch api.Batch) (api.BatchResult, error) {
		answer, err := memory.Check(ctx, access.Anonymous, batch)
		for i := range answer.Results {
			answer.Results[i].ID = 0 // it would be taken for the real registry's
		}
		return answer, err
	})
}

// load returns the baseline's files, and the request's as read against them.
func (b Baseline) load(ctx context.Context, r Request) (old, set *schemafiles.Set, err error) {
	if ref, ok := strings.CutPrefix(b.Source, "git:"); ok {
		return loadCommit(ctx, ref, r)
	}
	if info, err := os.Stat(b.Source); err != nil || !info.IsDir() {
		return nil, nil, fmt.Errorf("--against takes a folder or git:REF, and %s is neither (`registryd diff` compares two files)", b.Source)
	}
	if old, err = schemafiles.Load(ctx, []string{b.Source}, schemafiles.Options{}); err != nil {
		return nil, nil, err
	}
	if r.Subject != "" {
		old.Adopt(r.Subject, r.Paths[0])
	}
	set, err = r.load(ctx, old)
	return old, set, err
}

// fill registers the baseline's files and sets the level.
func (b Baseline) fill(ctx context.Context, memory *registry.Registry, old *schemafiles.Set) error {
	items, err := old.OfflineItems()
	if err != nil {
		return err
	}
	outcome, err := Request{}.submit(ctx, items, func(ctx context.Context, batch api.Batch) (api.BatchResult, error) {
		return memory.Push(ctx, access.Anonymous, batch, false)
	})
	if err != nil {
		return err
	}
	if i := slices.IndexFunc(outcome.Results, func(r Result) bool { return r.Blocking }); i >= 0 {
		return schemafiles.Problems{outcome.Results[i].Problem()}
	}
	settings := registry.ConfigPatch{"compatibility": []byte(strconv.Quote(string(b.Level)))}
	if b.Lenient {
		settings["compatibilityPolicy"] = []byte(`"LENIENT"`)
	}
	_, err = memory.SetConfig(ctx, access.Anonymous, subject.Join(subject.GlobalContext, ""), settings)
	return err
}
