package transfer

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/registryd/registryd/api"
	"github.com/registryd/registryd/client"
	"github.com/registryd/registryd/internal/subject"
)

// Source is a registry to copy from.
type Source struct {
	// Connect returns a client for the registry's URL with a path added, which may be empty.
	Connect func(path string) (*client.Client, error)
	// Concurrency is how many requests may be under way at once.
	Concurrency int
	// UnifyMetadata gives the versions that share an ID the metadata and rules of the highest of them.
	UnifyMetadata bool
	Progress      *Progress
}

// Snapshot writes an export of the source: its own if it gives one, and otherwise
// what Confluent's API shows of it. The notes say what that export may lack.
func (s Source) Snapshot(ctx context.Context, w io.Writer) (notes []string, err error) {
	root, err := s.Connect("")
	if err != nil {
		return nil, err
	}
	s.Progress.start("Reading the source's entries")
	err = download(ctx, root, w, func(entry) error {
		s.Progress.done.Add(1)
		return nil
	})
	if !isRefusal(err) {
		return nil, err
	}
	c := crawler{Source: s, root: root}
	if client.Code(err).Status() == http.StatusForbidden {
		c.note("The source refused its export, so only the subjects that these credentials can read are copied.")
	}
	err = c.crawl(ctx, w)
	return c.notes, err
}

// isRefusal reports whether the registry answered that it does not do what was asked.
func isRefusal(err error) bool {
	status := client.Code(err).Status()
	return status/100 == 4 && !errors.Is(err, client.ErrUnavailable) || status == http.StatusNotImplemented
}

func isNotFound(err error) bool { return client.Code(err).Status() == http.StatusNotFound }

// crawler reads a registry through Confluent's API. It asks for each version by itself, because
// some registries leave metadata and deletes out of GET /schemas, or page it in no fixed order.
type crawler struct {
	Source
	root  *client.Client
	notes []string

	marks    []api.ContextMark
	settings []api.Setting
	versions *spool
}

func (c *crawler) note(format string, args ...any) {
	c.notes = append(c.notes, fmt.Sprintf(format, args...))
}

func (c *crawler) crawl(ctx context.Context, w io.Writer) (err error) {
	if c.versions, err = newSpool(); err != nil {
		return err
	}
	defer c.versions.close()
	contexts, err := c.root.Contexts(ctx)
	if err != nil && !isNotFound(err) { // older registries have no contexts
		return fmt.Errorf("listing the contexts: %w", err)
	}
	contexts = append(contexts, subject.DefaultContext)
	slices.Sort(contexts)
	for _, name := range slices.Compact(contexts) {
		if name == subject.GlobalContext {
			continue
		}
		if err := c.crawlContext(ctx, name); err != nil {
			return err
		}
	}
	global, err := readSetting(ctx, c.root, subject.Join(subject.GlobalContext, ""))
	if err != nil && !isRefusal(err) { // older registries take the name for an invalid subject
		return err
	}
	if c.UnifyMetadata {
		changed, err := c.versions.unifyMetadata()
		if err != nil {
			return err
		}
		for _, k := range changed {
			c.note("Version %d of %q gets the metadata and rules of another version with its ID.", k.number, k.name.Value())
		}
	}
	return c.versions.export(w, c.marks, append(c.settings, global))
}

// listed is a subject, or an alias that has no versions.
type listed struct {
	setting   api.Setting
	all, live []int
}

func (c *crawler) crawlContext(ctx context.Context, name string) (err error) {
	registry := c.root
	if name != subject.DefaultContext {
		// Some registries list a context only under its path.
		if registry, err = c.Connect("/contexts/" + url.PathEscape(name)); err != nil {
			return err
		}
		defer registry.Close()
	}
	subjects, err := c.listSubjects(ctx, registry, name)
	if err != nil {
		return err
	}
	var wanted []wantedVersion
	for _, s := range subjects {
		c.settings = append(c.settings, s.setting)
		for _, number := range s.all {
			_, live := slices.BinarySearch(s.live, number)
			wanted = append(wanted, wantedVersion{api.SubjectVersion{Subject: s.setting.Subject, Version: number}, !live})
		}
	}
	c.Progress.start("Reading the source's versions")
	err = c.each(ctx, len(wanted), func(ctx context.Context, i int) error {
		v, err := wanted[i].read(ctx, registry)
		if err != nil {
			return fmt.Errorf("reading version %d of %q: %w", wanted[i].Version, wanted[i].Subject, err)
		}
		return c.versions.add(v)
	})
	if err != nil {
		return err
	}
	if err := c.readMark(ctx, registry, name); err != nil {
		return err
	}
	// A context may inherit a level that the source was started with, so the one in force is copied.
	setting, err := readSetting(ctx, c.root, subject.Join(name, ""), client.DefaultToGlobal)
	c.settings = append(c.settings, setting)
	return err
}

func (c *crawler) listSubjects(ctx context.Context, registry *client.Client, scope string) ([]listed, error) {
	names, err := registry.Subjects(ctx, client.Deleted)
	if err != nil {
		return nil, fmt.Errorf("listing the subjects of context %s: %w", scope, err)
	}
	aliases, err := listAliases(ctx, registry)
	if err != nil {
		return nil, fmt.Errorf("listing the aliases of context %s: %w", scope, err)
	}
	own := map[string]bool{}
	for _, name := range append(names, aliases...) {
		if name = subject.In(scope, name); subject.Context(name) == scope {
			own[name] = true
		}
	}
	names = slices.Sorted(maps.Keys(own))
	if i := slices.IndexFunc(names, func(name string) bool { return strings.Contains(name, "%2F") }); i >= 0 {
		c.note("The source lists subjects with an escaped slash, such as %q, and they are copied under those names. "+
			"Clients that send a slash reach them here only through an alias.", names[i])
	}
	subjects := make([]listed, len(names))
	c.Progress.start("Reading the source's subjects")
	return subjects, c.each(ctx, len(names), func(ctx context.Context, i int) (err error) {
		if subjects[i], err = c.readSubject(ctx, registry, names[i]); err != nil {
			return fmt.Errorf("reading the subject %q: %w", names[i], err)
		}
		return nil
	})
}

// listAliases finds the aliases, which no list of subjects shows.
func listAliases(ctx context.Context, registry *client.Client) (aliases []string, err error) {
	seen := map[string]bool{}
	for v, err := range registry.Schemas(ctx, client.LatestOnly, client.Param{Name: "aliases", Value: "true"}) {
		if isRefusal(err) || seen[v.Subject] { // a registry that does not page starts over
			break
		} else if err != nil {
			return nil, err
		}
		seen[v.Subject] = true
		aliases = append(aliases, v.Aliases...)
	}
	return aliases, nil
}

func (c *crawler) readSubject(ctx context.Context, registry *client.Client, name string) (s listed, err error) {
	if s.setting, err = readSetting(ctx, registry, name); err != nil {
		return s, err
	}
	if s.setting.Config != nil && s.setting.Config.Alias != "" {
		return s, c.readBehindAlias(ctx, registry, name)
	}
	// In this order, a version that is registered in between is not taken for a deleted one.
	if s.all, err = registry.Versions(ctx, name, client.Deleted); err != nil {
		return s, err
	}
	if s.live, err = registry.Versions(ctx, name); err != nil && !isNotFound(err) {
		return s, err
	}
	slices.Sort(s.live)
	return s, nil
}

// readSetting returns a scope's config and mode, as far as it has them.
func readSetting(ctx context.Context, registry *client.Client, scope string, params ...client.Param) (api.Setting, error) {
	setting := api.Setting{Subject: scope}
	if config, err := registry.Config(ctx, scope, params...); err == nil {
		setting.Config = &config
	} else if !isNotFound(err) {
		return setting, fmt.Errorf("reading the config of %q: %w", scope, err)
	}
	mode, err := registry.Mode(ctx, scope)
	if err != nil && !isNotFound(err) {
		return setting, fmt.Errorf("reading the mode of %q: %w", scope, err)
	}
	setting.Mode = mode
	return setting, nil
}

// readMark finds the highest ID that a context has given, which may be that of a schema deleted for good.
func (c *crawler) readMark(ctx context.Context, registry *client.Client, name string) error {
	mark := api.ContextMark{Name: name, MaxID: c.versions.highestID(name)}
	var reply api.Version
	if mark.MaxID > 0 {
		var err error
		if reply, err = registry.SchemaByID(ctx, mark.MaxID, client.Param{Name: "fetchMaxId", Value: "true"}); err != nil {
			return fmt.Errorf("reading the highest ID of context %s: %w", name, err)
		}
	}
	if reply.MaxID == 0 {
		c.note("The source does not tell the highest ID that context %s has given. "+
			"If it has deleted schemas above %d for good, keep their IDs from being used again with `registryd reserve-ids`.", name, mark.MaxID)
	}
	mark.MaxID = max(mark.MaxID, reply.MaxID)
	c.marks = append(c.marks, mark)
	return nil
}

// each runs n tasks, a few at a time, and waits out a rate limit.
func (c *crawler) each(ctx context.Context, n int, task func(context.Context, int) error) error {
	const patience = 20
	group, running := errgroup.WithContext(ctx)
	group.SetLimit(c.Concurrency)
	for i := 0; i < n && running.Err() == nil; i++ {
		group.Go(func() error {
			defer c.Progress.done.Add(1)
			for try := 1; ; try++ {
				if err := task(running, i); client.Code(err).Status() != http.StatusTooManyRequests || try == patience {
					return err
				}
				select {
				case <-time.After(time.Second):
				case <-running.Done():
				}
			}
		})
	}
	return cmp.Or(group.Wait(), ctx.Err())
}
