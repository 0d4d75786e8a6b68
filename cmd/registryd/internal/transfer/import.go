package transfer

import (
	"context"
	"errors"
	"fmt"
	"io"
	"math"
	"sync/atomic"

	"golang.org/x/sync/errgroup"

	"github.com/registryd/registryd/api"
	"github.com/registryd/registryd/client"
	"github.com/registryd/registryd/internal/subject"
)

// A chunk is one request and one transaction. Even with every byte escaped it stays under a registry's default body limit.
const (
	chunkLines = 2000
	chunkBytes = 2 << 20
)

// maxListed bounds the conflicts that a Result spells out.
const maxListed = 100

// Import copies an export into a registry.
type Import struct {
	// Name is how messages call the export.
	Name   string
	Export io.ReaderAt
	To     *client.Client
	// DryRun stops after the search for conflicts.
	DryRun bool
	// SkipSettings leaves out all configs and modes, and SkipWideMode the mode of the registry as a whole.
	SkipSettings, SkipWideMode bool
	// Progress is kept up to date while the import runs.
	Progress *Progress
}

// Progress says what a transfer is doing. It is safe for concurrent use.
type Progress struct {
	step atomic.Pointer[string]
	done atomic.Int64
}

func (p *Progress) start(step string) {
	p.done.Store(0)
	p.step.Store(&step)
}

func (p *Progress) String() string {
	if step := p.step.Load(); step != nil {
		return fmt.Sprintf("%s: %d", *step, p.done.Load())
	}
	return ""
}

// Result says what an import did, or in a dry run would do. With conflicts it has written nothing.
type Result struct {
	// Versions counts those in the export.
	Versions int `json:"versions"`
	// Changed counts the entries that the registry did not hold, and Unchanged the others.
	Changed   int `json:"changed"`
	Unchanged int `json:"unchanged"`
	// Conflicts spells out the first of ConflictCount.
	Conflicts     []string `json:"conflicts,omitempty"`
	ConflictCount int      `json:"conflictCount"`
	// SelfContradictory is set if some conflicts are between lines of the export.
	SelfContradictory bool `json:"-"`
	// Verified is set once the registry has been seen to hold all of the export.
	Verified bool     `json:"verified"`
	Notes    []string `json:"notes,omitempty"`
}

func (r *Result) add(part api.ImportResult) {
	r.Changed, r.Unchanged, r.ConflictCount = r.Changed+part.Changed, r.Unchanged+part.Unchanged, r.ConflictCount+len(part.Conflicts)
	r.Conflicts = append(r.Conflicts, part.Conflicts[:min(len(part.Conflicts), maxListed-len(r.Conflicts))]...)
}

// Run looks for conflicts, then writes, then verifies.
func (i Import) Run(ctx context.Context) (Result, error) {
	source := newIndex()
	result, err := i.check(ctx, source)
	if err != nil || result.ConflictCount > 0 || i.DryRun {
		return result, err
	}
	if result.Changed > 0 {
		if _, err := i.pass(ctx, "Writing entries", false, nil); err != nil {
			return result, fmt.Errorf("%w\nthe copy is incomplete: run the import again to finish it", err)
		}
	}
	if err := i.verify(ctx, source, &result); err != nil {
		return result, fmt.Errorf("the copy could not be verified: %w", err)
	}
	return result, nil
}

func (i Import) check(ctx context.Context, source *index) (Result, error) {
	var own Result
	inspect := func(e entry) bool {
		if e.Setting != nil {
			own.Notes = append(own.Notes, i.modeNotes(e.Setting)...)
		}
		conflict := source.add(e)
		if conflict != "" {
			own.add(api.ImportResult{Conflicts: []string{conflict}})
		}
		return conflict == ""
	}
	result, err := i.pass(ctx, "Checking entries", true, inspect)
	result.add(api.ImportResult{Conflicts: own.Conflicts})
	result.ConflictCount += own.ConflictCount - len(own.Conflicts)
	result.Versions, result.Notes, result.SelfContradictory = len(source.versions), own.Notes, own.ConflictCount > 0
	return result, err
}

// verify has the registry confirm that no entry is left to write, and then reads the versions back.
func (i Import) verify(ctx context.Context, source *index, result *Result) error {
	if result.Changed > 0 {
		left, err := i.pass(ctx, "Verifying entries", true, nil)
		if err != nil {
			return err
		}
		if n := left.Changed + left.ConflictCount; n > 0 {
			return fmt.Errorf("the registry lacks or contradicts %d of the entries; it may be taking other writes", n)
		}
	}
	i.Progress.start("Reading versions back")
	found, deletedHere := 0, 0
	err := download(ctx, i.To, io.Discard, func(e entry) error {
		if e.Version == nil {
			return nil
		}
		v := &e.Version.Version
		want, wanted := source.versions[versionKey(v.Subject, v.Version)]
		switch {
		case !wanted:
			return nil
		case source.stored(v, want.hasGUID) != want.digest, want.deleted && !isDeleted(v):
			return fmt.Errorf("version %d of %q differs from line %d of %s", v.Version, v.Subject, want.line, i.Name)
		case isDeleted(v) && !want.deleted:
			deletedHere++
		}
		found++
		i.Progress.done.Add(1)
		return nil
	})
	if err != nil {
		return err
	}
	if found != len(source.versions) {
		return fmt.Errorf("the registry holds %d of the %d versions", found, len(source.versions))
	}
	if deletedHere > 0 {
		result.Notes = append(result.Notes, fmt.Sprintf("Of the versions that are live in the source, this registry has deleted %d. They stay deleted.", deletedHere))
	}
	result.Verified = true
	return nil
}

// pass sends the export a chunk at a time, and reads the next chunk meanwhile. It leaves out the
// entries that admit, which may be nil, refuses. A pass that writes stops at the first conflict.
func (i Import) pass(ctx context.Context, step string, dryRun bool, admit func(entry) bool) (Result, error) {
	i.Progress.start(step)
	group, ctx := errgroup.WithContext(ctx)
	chunks := make(chan []api.ExportLine)
	group.Go(func() error {
		defer close(chunks)
		return i.readChunks(admit, func(chunk []api.ExportLine) error {
			select {
			case chunks <- chunk:
				return nil
			case <-ctx.Done():
				return ctx.Err()
			}
		})
	})
	var result Result
	group.Go(func() error {
		for chunk := range chunks {
			if err := i.send(ctx, api.ImportRequest{Lines: chunk, DryRun: dryRun}, &result); err != nil {
				return err
			}
			i.Progress.done.Add(int64(len(chunk)))
		}
		return nil
	})
	err := group.Wait()
	return result, err
}

// readChunks yields at least one chunk, so that even an empty export asks the registry.
func (i Import) readChunks(admit func(entry) bool, yield func([]api.ExportLine) error) error {
	var chunk []api.ExportLine
	size := 0
	err := readExport(i.Name, io.NewSectionReader(i.Export, 0, math.MaxInt64), func(e entry) error {
		if e.Setting != nil && i.SkipSettings || admit != nil && !admit(e) {
			return nil
		}
		if e.Setting != nil && i.SkipWideMode && isWide(e.Setting.Subject) {
			e.Setting.Mode = ""
		}
		if len(chunk) == chunkLines || len(chunk) > 0 && size+e.size > chunkBytes {
			if err := yield(chunk); err != nil {
				return err
			}
			chunk, size = nil, 0
		}
		chunk, size = append(chunk, e.ExportLine), size+e.size
		return nil
	})
	if err != nil {
		return err
	}
	return yield(chunk)
}

// send halves a request that the registry, or a proxy before it, finds too large.
func (i Import) send(ctx context.Context, request api.ImportRequest, result *Result) error {
	part, err := i.To.Import(ctx, request)
	if half := len(request.Lines) / 2; client.Code(err) == api.TooLarge && half > 0 {
		if err := i.send(ctx, api.ImportRequest{Lines: request.Lines[:half], DryRun: request.DryRun}, result); err != nil {
			return err
		}
		return i.send(ctx, api.ImportRequest{Lines: request.Lines[half:], DryRun: request.DryRun}, result)
	}
	if err == nil && !request.DryRun && len(part.Conflicts) > 0 {
		return errors.New("the registry changed during the import: " + part.Conflicts[0])
	}
	result.add(part)
	return err
}

// isWide reports whether a setting is that of the default context or of all contexts.
func isWide(scope string) bool {
	context, name := subject.Split(scope)
	return name == "" && (context == subject.DefaultContext || context == subject.GlobalContext)
}

// modeNotes tells of a mode that would surprise: one that closes a whole registry or context to producers.
func (i Import) modeNotes(s *api.Setting) []string {
	if _, name := subject.Split(s.Subject); name != "" || s.Mode == "" || s.Mode == api.ReadWrite {
		return nil
	}
	if i.SkipWideMode && isWide(s.Subject) {
		return []string{fmt.Sprintf("The source as a whole is in %s mode. That is not copied: this registry keeps its own mode.", s.Mode)}
	}
	scope := "the registry"
	if s.Subject != "" {
		scope = s.Subject
	}
	return []string{fmt.Sprintf("The %s mode of %s is part of the copy: producers cannot register there until `registryd mode set READWRITE`.", s.Mode, scope)}
}
