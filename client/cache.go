package client

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"
	"time"

	"golang.org/x/sync/singleflight"

	"github.com/registryd/registryd/api"
)

const (
	// entryOverhead is charged for each cached schema on top of its text.
	entryOverhead = 512
	maxMisses     = 4096
)

// schemaKey names a schema in the whole registry: each context has its own IDs.
type schemaKey struct {
	scope string
	frame Frame
}

// schemaCache remembers what IDs mean, which never changes, and briefly that an ID is unknown.
// Misses have their own bound, so a flood of bad records cannot push out a known schema.
type schemaCache struct {
	fetches singleflight.Group

	mu     sync.Mutex
	known  map[schemaKey]cachedSchema
	bytes  int
	misses map[schemaKey]miss
}

type cachedSchema struct {
	definition *Definition
	bytes      int
}

type miss struct {
	err     error
	expires time.Time
}

// lookup returns nil and no error if the cache has no answer.
func (s *schemaCache) lookup(key schemaKey) (*Definition, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if cached, ok := s.known[key]; ok {
		return cached.definition, nil
	}
	if m, ok := s.misses[key]; ok && time.Now().Before(m.expires) {
		return nil, m.err
	}
	return nil, nil
}

// add stores a schema, dropping arbitrary others to stay under limit.
func (s *schemaCache) add(key schemaKey, cached cachedSchema, limit int) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.known == nil {
		s.known = map[schemaKey]cachedSchema{}
	}
	s.bytes += cached.bytes - s.known[key].bytes
	delete(s.known, key)
	for victim, old := range s.known {
		if s.bytes <= limit {
			break
		}
		s.bytes -= old.bytes
		delete(s.known, victim)
	}
	s.known[key] = cached
}

func (s *schemaCache) addMiss(key schemaKey, m miss) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.misses == nil || len(s.misses) == maxMisses {
		s.misses = map[schemaKey]miss{}
	}
	s.misses[key] = m
}

// Definition returns the schema that a frame names, from the cache if it can. Concurrent calls for
// one schema share one fetch. An ID is looked up in the context of subject, which may be "".
// It fails with [ErrUnknownID] or [ErrUnavailable].
func (c *Client) Definition(ctx context.Context, subject string, frame Frame) (*Definition, error) {
	key := schemaKey{contextOf(subject), frame}
	if d, err := c.schemas.lookup(key); d != nil || err != nil {
		c.counters.stripe().hits.Add(1)
		return d, err
	}
	// The fetch outlives a caller that gives up, as others may be waiting for it.
	detached := context.WithoutCancel(ctx)
	fetched := c.schemas.fetches.DoChan(key.scope+frame.String(), func() (any, error) {
		if d, err := c.schemas.lookup(key); d != nil || err != nil {
			return d, err
		}
		return c.fetch(detached, key)
	})
	select {
	case result := <-fetched:
		return result.Val.(*Definition), result.Err
	case <-ctx.Done():
		return nil, fmt.Errorf("fetching schema %v: %w: %w", frame, ErrUnavailable, ctx.Err())
	}
}

func (c *Client) fetch(ctx context.Context, key schemaKey) (*Definition, error) {
	c.counters.fetches.Add(1)
	v, err := c.schemaByKey(ctx, key)
	if Code(err) == api.SchemaNotFound {
		err = fmt.Errorf("%w %v: %w", ErrUnknownID, key.frame, err)
		c.schemas.addMiss(key, miss{err, time.Now().Add(c.missTTL)})
		return nil, err
	}
	scope := key.scope
	if err == nil && key.frame.byGUID() && len(v.References) > 0 {
		scope, err = c.contextOfGUID(ctx, key)
	}
	var d *Definition
	if err == nil {
		d, err = c.newResolver().resolve(ctx, v, scope)
	}
	if err != nil {
		// An expired token or a wrong URL says nothing about the record, so a consumer must not skip it.
		if !errors.Is(err, ErrUnavailable) {
			err = fmt.Errorf("%w: %w", ErrUnavailable, err)
		}
		return nil, fmt.Errorf("fetching schema %v: %w", key.frame, err)
	}
	c.remember(key, d)
	return d, nil
}

// contextOfGUID finds where a GUID's references resolve. A GUID is found from any context, but it
// covers only the names of its references, and each context has other schemas under those.
func (c *Client) contextOfGUID(ctx context.Context, key schemaKey) (string, error) {
	ids, err := call[[]api.ContextID](ctx, c, get(nil, "schemas", "guids", key.frame.GUID.String(), "ids"))
	if errors.Is(err, ErrUnavailable) {
		return "", err
	}
	// A registry that will not tell leaves no IDs, and so the caller's context.
	var holders []string
	for _, id := range ids {
		if id.Context == "." {
			holders = append(holders, "")
		} else {
			holders = append(holders, ":"+id.Context+":")
		}
	}
	switch holders = slices.Compact(holders); {
	case len(holders) == 0 || slices.Contains(holders, key.scope):
		return key.scope, nil
	case len(holders) == 1:
		return holders[0], nil
	default:
		return "", fmt.Errorf("it has references and is in the contexts %q: choose one with the option InContext", holders)
	}
}

func (c *Client) remember(key schemaKey, d *Definition) {
	c.schemas.add(key, cachedSchema{d, d.size(map[*Definition]bool{})}, c.cacheBytes)
}

func (d *Definition) size(counted map[*Definition]bool) int {
	if counted[d] {
		return 0
	}
	counted[d] = true
	size := entryOverhead + len(d.Text)
	for _, imported := range d.Imports {
		size += imported.size(counted)
	}
	return size
}

func (c *Client) schemaByKey(ctx context.Context, key schemaKey) (api.Version, error) {
	switch {
	case key.frame.byGUID() && key.scope != "":
		return c.SchemaByGUID(ctx, key.frame.GUID, Under(key.scope))
	case key.frame.byGUID():
		return c.SchemaByGUID(ctx, key.frame.GUID)
	case key.scope != "":
		return c.SchemaByID(ctx, key.frame.ID, Under(key.scope))
	default:
		return c.SchemaByID(ctx, key.frame.ID)
	}
}
