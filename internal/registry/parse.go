package registry

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode"

	"github.com/registryd/registryd/api"
	"github.com/registryd/registryd/internal/access"
	"github.com/registryd/registryd/internal/registry/catalog"
	"github.com/registryd/registryd/internal/subject"
	"github.com/registryd/registryd/schema"
)

// schemaError is a 42201 that keeps the parser's error, for its line and column.
type schemaError struct {
	// what is "schema", or says which of two.
	what  string
	cause error
}

func invalidSchema(cause error) error { return &schemaError{"schema", cause} }

func (e *schemaError) Error() string { return fmt.Sprintf("Invalid %s: %v", e.what, e.cause) }

func (e *schemaError) Unwrap() []error {
	return []error{&api.Error{Code: api.InvalidSchema, Message: e.Error()}, e.cause}
}

// links are a schema's references, resolved.
type links struct {
	// references have concrete version numbers.
	references []api.Reference
	targets    []*catalog.Entry
	basis      int64
	// deleted is the first reference to a soft-deleted version, if there is one.
	deleted api.Reference
}

// link resolves references that are written in a context.
func (v *View) link(context string, references []api.Reference) (links, error) {
	if limit := v.registry.options.MaxReferences; len(references) > limit {
		return links{}, invalidSchema(fmt.Errorf("it has %d references, over the reference limit of %d", len(references), limit))
	}
	l := links{references: slices.Clone(references)}
	for i := range l.references {
		ref := &l.references[i]
		if err := validateReference(*ref); err != nil {
			return links{}, invalidSchema(err)
		}
		name := subject.In(context, ref.Subject)
		if err := v.require(access.Read, name); err != nil {
			return links{}, err
		}
		target := v.catalog.Subject(name).Version(ref.Version)
		if ref.Version == api.Latest {
			target = v.catalog.Subject(name).Latest()
		}
		if target == nil {
			return links{}, invalidSchema(danglingReference(*ref))
		}
		if ref.Version = int(target.Number); target.Deleted && l.deleted.Name == "" {
			l.deleted = *ref
		}
		l.targets = append(l.targets, target.Entry)
	}
	l.basis = basisOf(l.targets)
	return l, nil
}

func validateReference(ref api.Reference) error {
	if ref.Name == "" || ref.Subject == "" || ref.Version == 0 || strings.ContainsFunc(ref.Name+ref.Subject, unicode.IsControl) {
		return errors.New("a reference needs a name, a subject and a version, without control characters")
	}
	return nil
}

func danglingReference(ref api.Reference) error {
	return fmt.Errorf("the reference %q points at version %d of subject %q, which does not exist", ref.Name, ref.Version, ref.Subject)
}

// parse reads a submitted text. If only a stored schema would get away with it, flaw says why.
func (v *View) parse(t schema.Type, text string, l links) (s schema.Schema, flaw, err error) {
	imported, err := v.parseStored(l.targets)
	if err != nil {
		return nil, nil, err
	}
	options, err := v.parseOptions(t, l.references, imported)
	if err != nil {
		return nil, nil, invalidSchema(err)
	}
	if s, err = v.parseInTurn(t, text, options); err == nil {
		return s, nil, nil
	}
	flaw, options.Lenient = invalidSchema(err), true
	if s, err = v.parseInTurn(t, text, options); err != nil {
		return nil, nil, flaw
	}
	return s, flaw, nil
}

func (v *View) parseOptions(t schema.Type, references []api.Reference, imported []parsed) (schema.Options, error) {
	options := schema.Options{MaxDepth: v.registry.options.MaxDepth}
	for i, ref := range references {
		switch p := imported[i]; {
		case p.err != nil:
			return options, fmt.Errorf("the reference %q points at a version that cannot be read", ref.Name)
		case p.schema.Type() != t:
			return options, fmt.Errorf("the reference %q points at a %s schema, not a %s one", ref.Name, p.schema.Type(), t)
		default:
			options.Imports = append(options.Imports, schema.Import{Name: ref.Name, Schema: p.schema})
		}
	}
	return options, nil
}

// parseStored returns the parsed form of each entry. Whatever is not cached, with all that it
// refers to, is fetched together. A parsed form shows its imports, so the caller must be able to read those.
func (v *View) parseStored(entries []*catalog.Entry) ([]parsed, error) {
	if !v.caller.CanEverywhere(access.Read) {
		if err := v.requireImports(entries, map[*catalog.Entry]bool{}); err != nil {
			return nil, err
		}
	}
	results := make([]parsed, len(entries))
	for i, e := range entries {
		var ok bool
		if results[i], ok = v.registry.caches.parsedForm(e); !ok {
			return results, v.parseMissing(entries[i:], results[i:])
		}
	}
	return results, nil
}

func (c caches) parsedForm(e *catalog.Entry) (parsed, bool) {
	if unsaved := e.Unsaved.Load(); unsaved != nil && unsaved.Parsed != nil {
		return parsed{schema: unsaved.Parsed}, true
	}
	return c.parsed.GetIfPresent(e)
}

func (v *View) requireImports(entries []*catalog.Entry, seen map[*catalog.Entry]bool) error {
	for _, e := range entries {
		for _, ref := range e.References {
			name, target := v.catalog.Target(e.Context, ref)
			if !v.visible(name) {
				return fail(api.Forbidden, "This token lacks the read right on a subject that the schema refers to.")
			}
			if target == nil || seen[target.Entry] {
				continue
			}
			seen[target.Entry] = true
			if err := v.requireImports([]*catalog.Entry{target.Entry}, seen); err != nil {
				return err
			}
		}
	}
	return nil
}

var errReferenceCycle = errors.New("its references form a cycle")

func (v *View) parseMissing(entries []*catalog.Entry, results []parsed) error {
	var (
		known = map[*catalog.Entry]parsed{}
		order []*catalog.Entry // imports before their importers
		visit func(*catalog.Entry)
	)
	visit = func(e *catalog.Entry) {
		if _, seen := known[e]; seen {
			return
		}
		if p, ok := v.registry.caches.parsedForm(e); ok {
			known[e] = p
			return
		}
		known[e] = parsed{err: errReferenceCycle}
		for _, ref := range e.References {
			if _, target := v.catalog.Target(e.Context, ref); target != nil {
				visit(target.Entry)
			}
		}
		order = append(order, e)
	}
	for _, e := range entries {
		visit(e)
	}
	contents, err := v.contents(order)
	if err != nil {
		return err
	}
	for i, e := range order {
		p := parsed{size: len(contents[i].Text)}
		p.schema, p.err = v.parseEntry(e, contents[i].Text, known)
		// An import may still bring a missing reference, so such a failure is not kept.
		if known[e] = p; p.err == nil || len(e.References) == 0 {
			v.registry.caches.parsed.Set(e, p)
		}
	}
	for i, e := range entries {
		results[i] = known[e]
	}
	return nil
}

func (v *View) parseEntry(e *catalog.Entry, text string, known map[*catalog.Entry]parsed) (schema.Schema, error) {
	imported := make([]parsed, len(e.References))
	for i, ref := range e.References {
		_, target := v.catalog.Target(e.Context, ref)
		if target == nil {
			return nil, danglingReference(ref)
		}
		imported[i] = known[target.Entry]
	}
	options, err := v.parseOptions(e.Type, e.References, imported)
	if err != nil {
		return nil, err
	}
	options.Lenient = true
	return v.parseInTurn(e.Type, text, options)
}

// Parse returns a record's schema with its references resolved.
func (v *View) Parse(r Record) (schema.Schema, error) {
	results, err := v.parseStored([]*catalog.Entry{r.entry})
	if err != nil {
		return nil, err
	}
	if results[0].err != nil {
		return nil, invalidSchema(results[0].err)
	}
	return results[0].schema, nil
}

func entriesOf(versions []*catalog.Version) []*catalog.Entry {
	entries := make([]*catalog.Entry, len(versions))
	for i, version := range versions {
		entries[i] = version.Entry
	}
	return entries
}
